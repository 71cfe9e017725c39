/** What this tab keeps over a reload. A browser may refuse, or be full: then it lasts as long as the page. */
const memory = new Map<string, unknown>();

export function kept<T>(key: string): T | undefined {
  if (memory.has(key)) return memory.get(key) as T | undefined;
  try {
    return JSON.parse(sessionStorage.getItem(`replan ${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: unknown): void {
  memory.set(key, value);
  try {
    sessionStorage.removeItem(`replan ${key}`); // so that a failed write leaves nothing stale
    if (value !== undefined) sessionStorage.setItem(`replan ${key}`, JSON.stringify(value));
  } catch {}
}

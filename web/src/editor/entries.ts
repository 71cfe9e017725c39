/** A plan as text, and as the entries that the chart edits. */
export type Entry = Record<string, unknown>;

export function planText(entries: unknown[]): string {
  return entries.length ? `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]` : "[]";
}

/** Null unless the text is a list of objects: the chart could not edit anything else without loss. */
export function readEntries(text: string): Entry[] | null {
  try {
    const value = JSON.parse(text);
    const plan = value?.plan && Object.keys(value).length === 1 ? value.plan : value;
    return Array.isArray(plan) && plan.every((entry) => entry?.constructor === Object) ? plan : null;
  } catch {
    return null;
  }
}

/** An entry a line, if the text is on one line now. Any other is left, as a rewrite could hide a fault. */
export function tidied(text: string): string {
  const entries = readEntries(text);
  return entries && JSON.stringify(entries) === text ? planText(entries) : text;
}

/** The entries with `entry` in place of the first that `matches`, or else after them. Null removes it. */
export function withEntry(
  entries: Entry[],
  matches: (entry: Entry) => boolean,
  entry: Entry | null,
): Entry[] {
  const at = entries.findIndex(matches);
  return entries.toSpliced(at < 0 ? entries.length : at, 1, ...(entry ? [entry] : []));
}

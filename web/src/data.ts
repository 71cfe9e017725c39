/** All that the page reads. URLs are relative, so a folder of files can stand in for the server. */
import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { SiteInfo } from "./generated/api";

export interface Loading<T> {
  data?: T;
  error?: string;
}

export const SiteContext = createContext<SiteInfo>({
  worlds: [],
  free: false,
  watch: false,
  board: false,
  map: false,
});

export function useSite(): SiteInfo {
  return useContext(SiteContext);
}

export function apiPath(...parts: string[]): string {
  return parts.map(encodeURIComponent).join("/");
}

/** How many answers are late. None is given up on, since a proof or a solver may rightly take long. */
export const overdue = signal(0);

/** Count an answer as late after so many seconds, until the function that this gives is called. */
export function awaitAnswer(seconds = 5): () => void {
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    overdue.value += 1;
  }, 1000 * seconds);
  return () => {
    clearTimeout(timer);
    if (late) overdue.value -= 1;
  };
}

async function getText(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(`api/${path}`, { cache: "no-store", ...init }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response.text();
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The server answered ${response.status} ${response.statusText}.`);
}

export async function getJson<T>(path: string, init?: RequestInit, seconds?: number): Promise<T> {
  return JSON.parse(await getText(path, init).finally(awaitAnswer(seconds)));
}

const POLL_MS = 1000;

/** The document at `path`, unless that is null. It is read again every second for as long as `poll` says. */
export function useJson<T>(path: string | null, poll?: (data: T) => boolean): Loading<T> {
  const [state, setState] = useState<Loading<T> & { path?: string }>({});
  useEffect(() => {
    if (path === null) return;
    let wanted = true;
    let last: { text: string; data: T } | undefined;
    const read = async () => {
      if (!wanted) return;
      try {
        const text = await getText(path).finally(awaitAnswer());
        // The same object while nothing changes, so that nothing is drawn anew.
        if (text !== last?.text) last = { text, data: JSON.parse(text) };
        if (wanted) setState({ path, data: last.data });
      } catch (error) {
        if (wanted) setState({ path, data: last?.data, error: (error as Error).message });
      }
      if (last && poll?.(last.data)) setTimeout(read, POLL_MS);
    };
    read();
    return () => {
      wanted = false;
    };
  }, [path]);
  return state.path === path ? state : {};
}

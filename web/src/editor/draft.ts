/** The plan being edited. Its text is what counts: the chart rewrites it, and the server reads it. */
import { useEffect, useMemo, useReducer } from "preact/hooks";

export type Entry = Record<string, unknown>;

export interface Draft {
  text: string;
  /** Null while the text is not a list of objects, when the chart could not edit it without loss. */
  entries: Entry[] | null;
  write(text: string, gesture?: unknown): void;
  undo?: () => void;
  redo?: () => void;
}

export function planText(entries: unknown[]): string {
  return entries.length ? `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]` : "[]";
}

export function readEntries(text: string): Entry[] | null {
  try {
    const value = JSON.parse(text);
    const plan = value?.plan && Object.keys(value).length === 1 ? value.plan : value;
    return Array.isArray(plan) && plan.every((entry) => entry?.constructor === Object) ? plan : null;
  } catch {
    return null;
  }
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

interface History {
  texts: string[];
  at: number;
  gesture?: unknown;
}

type Action = { text: string; gesture?: unknown } | { step: 1 | -1 };

const MOST_UNDONE = 500;

function next(history: History, action: Action): History {
  const { texts, at } = history;
  if ("step" in action) return at + action.step in texts ? { texts, at: at + action.step } : history;
  if (action.text === texts[at]) return history;
  const continues = action.gesture !== undefined && action.gesture === history.gesture;
  const kept = texts.slice(0, continues ? at : at + 1).slice(-MOST_UNDONE);
  return { texts: [...kept, action.text], at: kept.length, gesture: action.gesture };
}

export function useDraft(first: string): Draft {
  const [{ texts, at }, dispatch] = useReducer(next, { texts: [first], at: 0 });
  const text = texts[at] ?? first;

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      if (key !== "z" && key !== "y") return;
      event.preventDefault();
      dispatch({ step: key === "y" || event.shiftKey ? 1 : -1 });
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return {
    text,
    entries: useMemo(() => readEntries(text), [text]),
    write: (text, gesture) => dispatch({ text, gesture }),
    undo: at > 0 ? () => dispatch({ step: -1 }) : undefined,
    redo: at < texts.length - 1 ? () => dispatch({ step: 1 }) : undefined,
  };
}

/**
 * The one owner of drafts. Each task has one, with its undo history, whichever page shows it, for as long as
 * the tab is open. Its text is what counts: the chart rewrites it, and the server reads it.
 */
import { type Signal, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { keep, kept } from "../kept";
import { currentRoute, useRemembered } from "../route";
import { tidied } from "./entries";

export interface Draft {
  text: string;
  /** Writes with the same `gesture`, one after another, are undone together. */
  write(text: string, gesture?: unknown): void;
  undo?: () => void;
  redo?: () => void;
}

interface History {
  texts: string[];
  at: number;
  gesture?: unknown;
}

const MOST_UNDONE = 500;
const MOST_KEPT = 20; // steps either way that outlast a reload
const MOST_LINKED = 100_000; // characters. An address is written at each pan, and browsers limit its length

const histories = new Map<string, Signal<History>>();

/** The draft of this name. If it is `shared`, the address carries it. */
export function useDraft(name: string, first: string, shared: boolean): Draft {
  useMemo(() => shared && open(name, first), [name]);
  const draft = draftOf(name, first);
  const linked = shared && draft.text !== first && draft.text.length <= MOST_LINKED;
  useRemembered({ plan: linked ? draft.text : null });
  return draft;
}

/** Begin a draft anew, with nothing to undo. */
export function startDraft(name: string, text: string): void {
  store(name, { texts: [text], at: 0 });
}

/** A plan in a link becomes the next step of the draft. One in an address that is come back to is older. */
function open(name: string, first: string): void {
  const { query, returned } = currentRoute();
  const linked = query.get("plan");
  if (linked !== null && !(returned && kept(`draft ${name}`))) draftOf(name, first).write(tidied(linked));
}

function historyOf(name: string, first = ""): Signal<History> {
  const history = histories.get(name) ?? signal(kept<History>(`draft ${name}`) ?? { texts: [first], at: 0 });
  histories.set(name, history);
  return history;
}

function store(name: string, next: History): void {
  const from = Math.max(next.at - MOST_KEPT, 0);
  keep(`draft ${name}`, { texts: next.texts.slice(from, next.at + MOST_KEPT), at: next.at - from });
  historyOf(name).value = next;
}

function draftOf(name: string, first: string): Draft {
  const history = historyOf(name, first);
  const { texts, at } = history.value;
  const step = (to: number) => (to in texts ? () => store(name, { texts, at: to }) : undefined);
  return {
    text: texts[at] ?? first,
    write: (text, gesture) => store(name, written(history.peek(), text, gesture)),
    undo: step(at - 1),
    redo: step(at + 1),
  };
}

function written(history: History, text: string, gesture: unknown): History {
  const { texts, at } = history;
  if (text === texts[at]) return history;
  const continues = gesture !== undefined && gesture === history.gesture;
  const before = texts.slice(0, continues ? at : at + 1).slice(-MOST_UNDONE);
  return { texts: [...before, text], at: before.length, gesture };
}

/** What the viewer needs from a world. Its module, `worlds/NAME/index.ts`, exports one `WorldView` as `view`. */
import type { ComponentType } from "preact";
import type { Span, Stage } from "../chart/stage";
import type { Entry } from "../editor/entries";
import type { Replay, ReplayOptions } from "../replay/types";

/** The part of a verdict that every world has. */
export interface Verdict {
  violations: Violation[];
  problems: string[];
  cost: number;
  items: { subject: string; term: string; amount: number }[];
}

export interface Violation {
  rule: string;
  first: number;
  last: number;
  text: string;
}

export interface Editing {
  entries: Entry[];
  /** Edits with the same `gesture`, one after another, are undone together. */
  change(entries: Entry[], gesture?: unknown): void;
  /** Whether these entries are unchanged since the verdict, which so says how the simulator read them. */
  isRead(matches: (entry: Entry) => boolean): boolean;
}

/** How much cheaper a plan gets when one subject is planned anew, by its id. */
export type Regrets = Map<string, number>;

export interface ChartProps<T, V> {
  task: T;
  verdict: V | null;
  stage: Stage;
  editing?: Editing;
  regrets?: Regrets;
}

/** A subject is one of the things that a task plans, such as a train or a ship. */
export interface WorldView<T = unknown, V extends Verdict = Verdict> {
  /** What a good plan achieves, in a sentence or two for a newcomer. */
  goal?: string;
  /** The draft that the editor opens with. */
  firstDraft(task: T): Entry[];
  /** A subject's name, and what becomes of it. */
  describe(task: T, verdict: V, id: string): { label: string; note: string };
  /** The ids of the subjects that a violation blames. Picking the violation picks the first. */
  blamed(violation: V["violations"][number]): string[];
  /** News is written for a model. This puts it in words for a person. */
  plainNews?(text: string): string;
  picture?: Picture<T, V>;
}

export interface Picture<T = unknown, V extends Verdict = Verdict> {
  title(task: T): string;
  /** The stretch of time in which things happen. */
  span(task: T, verdict: V | null, editing?: Editing): Span;
  /** The time before which nothing can be changed, once a live episode has a past. */
  now(task: T): number | undefined;
  clock(task: T, time: number): string;
  /** Speeds of the replay, in units of time a second. The second is the usual one. */
  speeds: { label: string; rate: number }[];
  Chart: ComponentType<ChartProps<T, V>>;
  Legend: ComponentType;
  /** A subject's numbers. */
  About: ComponentType<ChartProps<T, V> & { id: string }>;
  /** The controls for whatever is selected. They take the same room whatever that is, so the chart stays put. */
  Tools: ComponentType<ChartProps<T, V>>;
  /** How to edit with a pointer, and what each key does to the selected subject. */
  help: { pointer: string; keys: [string, string][] };
  loadReplay?(): Promise<{ mount(element: HTMLElement, options: ReplayOptions<T, V>): Replay<V> }>;
}

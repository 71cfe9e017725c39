/** What the viewer needs from a world. Its module, `worlds/NAME/index.ts`, exports one `WorldView` as `view`. */
import type { FeatureCollection } from "geojson";
import type { ComponentType } from "preact";
import type { Span, Stage } from "../chart/stage";
import type { Entry } from "../editor/draft";
import type { Replay } from "../replay/types";

/** The part of a verdict that every world has. */
export interface Verdict {
  violations: Violation[];
  problems: string[];
  cost: number;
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
  /** The verdict is of an earlier draft, and only a check will bring a new one. */
  unchecked: boolean;
}

export interface ChartProps<T, V> {
  task: T;
  verdict: V | null;
  stage: Stage;
  editing?: Editing;
}

/** One of the things that a task plans, and what it costs. */
export interface Cost {
  id: string;
  label: string;
  cost: number;
  note: string;
}

export interface Timing<T, V> {
  /** The stretch of time in which things happen. */
  span(task: T, verdict: V | null): Span;
  clock(task: T, time: number): string;
  /** Speeds of the replay, in units of time a second. The second is the usual one. */
  speeds: { label: string; rate: number }[];
}

export interface WorldView<T = unknown, V extends Verdict = Verdict> {
  /** The draft that the editor opens with. */
  firstDraft(task: T): Entry[];
  costs(task: T, verdict: V): Cost[];
  costParts(verdict: V): { label: string; cost: number }[];
  /** The id of the first thing that a violation blames. */
  blamed(violation: V["violations"][number]): string | undefined;
  picture?: Picture<T, V>;
}

export interface Picture<T = unknown, V extends Verdict = Verdict> extends Timing<T, V> {
  title(task: T): string;
  Chart: ComponentType<ChartProps<T, V>>;
  Legend: ComponentType;
  /** The controls for whatever is selected. */
  Tools: ComponentType<ChartProps<T, V> & { editing: Editing }>;
  loadReplay?(): Promise<{ mount(element: HTMLElement, options: ReplayOptions<T, V>): Replay<V> }>;
}

interface ReplayOptions<T, V> {
  task: T;
  verdict: V;
  map: FeatureCollection | null;
  onFollow(id: string | null): void;
}

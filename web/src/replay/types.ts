import type { GeoJSON } from "geojson";

/** The camera's choice: a view by its index, or a subject to follow. */
export type Choice = { view: number } | { follows: string };

export interface ReplayOptions<T, V> {
  task: T;
  verdict: V;
  /** Real outlines. A map that does not cover the task is ignored. */
  map?: GeoJSON | null;
  /** The visitor asks for another camera. It moves once `show` is given that choice. */
  onChoose(choice: Choice): void;
}

/** What to show. The page owns all of it. */
export interface Shot {
  /** In the world's unit of time. Fractions are welcome. */
  time: number;
  choice: Choice;
  /** The subject and the violation that are picked, whose words come before any others. */
  id: string | null;
  violation?: { text: string; blamed: string[] };
}

/** A mounted replay. Each call returns at once, and the picture changes on the next frame. */
export interface Replay<V> {
  show(shot: Shot): void;
  setVerdict(verdict: V): void;
  dispose(): void;
}

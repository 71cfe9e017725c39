import type { GeoJSON } from "geojson";

export interface ReplayOptions<T, V> {
  task: T;
  verdict: V;
  /** Real outlines. A map that does not cover the task is ignored. */
  map?: GeoJSON | null;
  /** Called when the visitor picks something to follow, or stops following. */
  onFollow?: (id: string | null) => void;
}

/** A mounted replay. Each call returns at once, and the picture changes on the next frame. */
export interface Replay<V> {
  /** In the world's unit of time. Fractions are welcome. */
  setTime(time: number): void;
  setVerdict(verdict: V): void;
  /** `null` goes back to the overview. */
  follow(id: string | null): void;
  dispose(): void;
}

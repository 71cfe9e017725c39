export { pairs } from "d3-array";
export { clamp, lerp } from "three/src/math/MathUtils.js";

import { smoothstep } from "three/src/math/MathUtils.js";

/** A point on the ground. Seen from above, x runs right and z down. */
export interface Spot {
  x: number;
  z: number;
}

export const distance = (a: Spot, b: Spot) => Math.hypot(a.x - b.x, a.z - b.z);

/** The turn about the vertical that points a model's x axis from `a` to `b`. */
export const yaw = (a: Spot, b: Spot) => Math.atan2(a.z - b.z, b.x - a.x);

/** 0 up to `from`, 1 from `to`, and smooth between. */
export const ease = (from: number, to: number, value: number) => smoothstep(value, from, to);

/** The distance covered from rest, when gathering a speed of 1 takes `lag`. */
export function runUp(time: number, lag: number): number {
  if (time <= 0) return 0;
  return time < lag ? (time * time) / (2 * lag) : time - lag / 2;
}

export const range = (count: number) => Array.from({ length: Math.max(0, count) }, (_, index) => index);

/** `items[index]`, where the index is known to be good. */
export function nth<T>(items: readonly T[], index: number): T {
  const item = items.at(index);
  if (item === undefined) throw new RangeError(`No item ${index} among ${items.length}`);
  return item;
}

import { bisectRight, cumsum, least } from "d3-array";
import { clamp, distance, lerp, nth, pairs, type Spot } from "./math";

const CHORD = 4; // directions are taken over this much either way, which hides the corners

/** A line on the ground, measured along its length. It carries on straight beyond both ends. */
export class Path {
  readonly length: number;
  private readonly spots: Spot[];
  private readonly marks: number[];

  constructor(spots: readonly Spot[]) {
    this.spots = spots.filter((spot, index) => index === 0 || distance(spot, nth(spots, index - 1)) > 1e-9);
    this.marks = [0, ...cumsum(pairs(this.spots), ([a, b]) => distance(a, b))];
    this.length = nth(this.marks, -1);
  }

  /** The spot `along` the path and `right` of it. */
  at(along: number, right = 0): Spot {
    const spot = this.on(along);
    if (right === 0) return spot;
    const [behind, ahead] = [this.on(along - CHORD), this.on(along + CHORD)];
    const scale = right / (distance(behind, ahead) || 1);
    return { x: spot.x - (ahead.z - behind.z) * scale, z: spot.z + (ahead.x - behind.x) * scale };
  }

  /** Where the path comes nearest to a spot, and how near. */
  nearest(spot: Spot): { along: number; away: number } {
    const feet = pairs(this.spots).map(([a, b], index) => {
      const span = distance(a, b);
      const reach = ((spot.x - a.x) * (b.x - a.x) + (spot.z - a.z) * (b.z - a.z)) / span;
      const foot = between(a, b, clamp(reach / span, 0, 1));
      return { along: nth(this.marks, index) + clamp(reach, 0, span), away: distance(spot, foot) };
    });
    return least(feet, (foot) => foot.away) ?? { along: 0, away: Infinity };
  }

  private on(along: number): Spot {
    const index = clamp(bisectRight(this.marks, along) - 1, 0, this.spots.length - 2);
    const [from, to] = [nth(this.marks, index), nth(this.marks, index + 1)];
    return between(nth(this.spots, index), nth(this.spots, index + 1), (along - from) / (to - from));
  }
}

export const between = (a: Spot, b: Spot, share: number): Spot => ({
  x: lerp(a.x, b.x, share),
  z: lerp(a.z, b.z, share),
});

/** The same line with its corners cut, `times` over. Its ends stay where they are. */
export function rounded(spots: readonly Spot[], times: number): Spot[] {
  if (times === 0) return [...spots];
  const cut = pairs(spots).flatMap(([a, b]) => [between(a, b, 0.25), between(a, b, 0.75)]);
  return rounded([nth(spots, 0), ...cut, nth(spots, -1)], times - 1);
}

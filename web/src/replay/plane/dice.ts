import { lerp, nth } from "./math";

/** Seeded chance, so that the same task always has the same scenery. */
export class Dice {
  private state = 1;

  constructor(seed: string) {
    for (const letter of seed) this.state = Math.imul(this.state, 31) + letter.charCodeAt(0);
  }

  between(low: number, high: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d);
    return lerp(low, high, ((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32);
  }

  chance(share: number): boolean {
    return this.between(0, 1) < share;
  }

  pick<T>(items: readonly T[]): T {
    return nth(items, Math.floor(this.between(0, items.length)));
  }
}

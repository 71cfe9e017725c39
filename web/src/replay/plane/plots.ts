import type { Spot } from "./math";

const CELL = 64;

interface Disc extends Spot {
  radius: number;
}

/** Which ground is taken, as discs filed by the grid cells that they touch. */
export class Plots {
  private readonly cells = new Map<number, Disc[]>();

  take({ x, z }: Spot, radius: number): void {
    for (const key of cellsUnder({ x, z, radius }))
      this.cells.set(key, [...(this.cells.get(key) ?? []), { x, z, radius }]);
  }

  isFree({ x, z }: Spot, radius: number): boolean {
    const clear = (disc: Disc) => (disc.x - x) ** 2 + (disc.z - z) ** 2 > (disc.radius + radius) ** 2;
    return cellsUnder({ x, z, radius }).every((key) => this.cells.get(key)?.every(clear) ?? true);
  }
}

function cellsUnder({ x, z, radius }: Disc): number[] {
  const keys = [];
  for (let column = Math.floor((x - radius) / CELL); column * CELL <= x + radius; column++)
    for (let row = Math.floor((z - radius) / CELL); row * CELL <= z + radius; row++)
      keys.push(column * 4096 + row);
  return keys;
}

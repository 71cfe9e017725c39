// Land and water on a grid, for finding the way to sea and for placing scenery.

import { least } from "d3-array";
import { clamp, distance, nth, pairs, range, type Spot } from "../plane/math";
import { between } from "../plane/path";

const CELL = 50;
const SIDE = 321;
/** How far the grid reaches from the middle of the quay, in metres. */
export const REACH = (CELL * (SIDE - 1)) / 2;
const STEPS = [1, -1, SIDE, -SIDE, SIDE + 1, SIDE - 1, 1 - SIDE, -1 - SIDE];

/** An outer ring and then its holes. */
export type Polygon = Spot[][];

const line = (metres: number) => clamp(Math.round((metres + REACH) / CELL), 0, SIDE - 1);
const cellOf = ({ x, z }: Spot) => line(z) * SIDE + line(x);
const spotOf = (cell: number) => ({
  x: (cell % SIDE) * CELL - REACH,
  z: Math.floor(cell / SIDE) * CELL - REACH,
});

export class Coast {
  private readonly toLand: Float32Array;
  private readonly toWater: Float32Array;

  constructor(readonly land: Polygon[]) {
    const dry = new Uint8Array(SIDE * SIDE);
    for (const polygon of land) fill(dry, polygon);
    this.toLand = distances(dry, 1);
    this.toWater = distances(dry, 0);
  }

  /** Metres to the shore: positive on the water, negative on land. */
  offshore(spot: Spot): number {
    const cell = cellOf(spot);
    return (this.toLand[cell] ?? 0) - (this.toWater[cell] ?? 0);
  }

  /** Whether a straight course keeps `room` from the shore. */
  isClear(from: Spot, to: Spot, room: number): boolean {
    return stepsBetween(from, to).every((spot) => this.offshore(spot) >= room);
  }

  /** The turning points of a short way, with `room` on both sides, to water `open` metres from any shore. */
  wayOut(from: Spot, room: number, open: number, barred: (spot: Spot) => boolean): Spot[] | undefined {
    const cameFrom = new Map([[cellOf(from), -1]]);
    for (const cell of cameFrom.keys()) {
      if (this.offshore(spotOf(cell)) >= open) return this.straightened(trail(cameFrom, cell), room);
      for (const next of STEPS.map((step) => cell + step)) {
        const spot = spotOf(next);
        if (cameFrom.has(next) || Math.max(Math.abs(spot.x), Math.abs(spot.z)) >= REACH) continue;
        if (this.offshore(spot) >= room && !barred(spot)) cameFrom.set(next, cell);
      }
    }
    return undefined;
  }

  /** The spot `far` away that has the most open water around it. */
  seaward(from: Spot, far: number): Spot {
    const around = range(24).map((step) => ({
      x: from.x + far * Math.cos((step * Math.PI) / 12),
      z: from.z + far * Math.sin((step * Math.PI) / 12),
    }));
    return (
      least(
        around.filter((spot) => this.isClear(from, spot, CELL)),
        (spot) => -this.offshore(spot),
      ) ?? from
    );
  }

  private straightened(spots: Spot[], room: number): Spot[] {
    const first = nth(spots, 0);
    if (spots.length === 1) return [first];
    const farthest = spots.findLastIndex((spot) => this.isClear(first, spot, room));
    return [first, ...this.straightened(spots.slice(Math.max(1, farthest)), room)];
  }
}

function stepsBetween(from: Spot, to: Spot): Spot[] {
  const steps = Math.ceil((2 * distance(from, to)) / CELL) || 1;
  return range(steps + 1).map((step) => between(from, to, step / steps));
}

function trail(cameFrom: Map<number, number>, end: number): Spot[] {
  const spots = [];
  for (let cell = end; cell >= 0; cell = cameFrom.get(cell) ?? -1) spots.unshift(spotOf(cell));
  return spots;
}

function fill(dry: Uint8Array, polygon: Polygon): void {
  const edges = polygon.flatMap((ring) => pairs([...ring, ...ring.slice(0, 1)]));
  // The edges count too, or a breakwater thinner than a cell would be missed.
  for (const spot of edges.flatMap(([a, b]) => stepsBetween(a, b)))
    if (Math.max(Math.abs(spot.x), Math.abs(spot.z)) < REACH) dry[cellOf(spot)] = 1;
  for (const row of range(SIDE)) {
    const z = row * CELL - REACH;
    const crossings = edges
      .filter(([a, b]) => a.z > z !== b.z > z)
      .map(([a, b]) =>
        clamp(Math.ceil((a.x + ((z - a.z) / (b.z - a.z)) * (b.x - a.x) + REACH) / CELL), 0, SIDE),
      )
      .sort((a, b) => a - b);
    for (let index = 0; index < crossings.length; index += 2)
      dry.fill(1, row * SIDE + nth(crossings, index), row * SIDE + nth(crossings, index + 1));
  }
}

/** For each cell, roughly how far it is to one that holds `value`: one sweep down the grid and one back. */
function distances(cells: Uint8Array, value: number): Float32Array {
  const found = Float32Array.from(cells, (cell) => (cell === value ? 0 : 4 * REACH));
  for (const way of [1, -1]) {
    for (let step = 0; step < found.length; step++) {
      const cell = way === 1 ? step : found.length - 1 - step;
      const via = (back: number, cost: number) => (found[cell - way * back] ?? Infinity) + cost * CELL;
      const behind = step % SIDE > 0 ? Math.min(via(1, 1), via(SIDE + 1, Math.SQRT2)) : Infinity;
      const ahead = step % SIDE < SIDE - 1 ? via(SIDE - 1, Math.SQRT2) : Infinity;
      found[cell] = Math.min(via(0, 0), via(SIDE, 1), behind, ahead);
    }
  }
  return found;
}

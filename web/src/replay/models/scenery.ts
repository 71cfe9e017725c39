// Trees and buildings, for any world. Sizes are roughly metres.

import type { Dice } from "../plane/dice";
import { range, type Spot } from "../plane/math";
import { type Paint, Shapes, shade, WINDOW } from "./shapes";

const LEAVES = [0x3f7a3a, 0x4f8a3c, 0x356b3c, 0x649a42, 0x2f6238];
const BRICKS = [0xa85a40, 0x96503c, 0xb87552, 0xe9e0cf, 0xc48a62];
const TILES = [0xc4552f, 0xb04a2c, 0x4a4f5a, 0xd0683a, 0x3d424c];
const PLASTER = [0xe9e2d4, 0xd9cdb8, 0xcfd4d8, 0xd7b79a, 0xf0ece4, 0xb9c2c9];
const UNLIT = 0x33424f;

/** Scenery in square tiles, so that what is out of sight is not drawn. */
export class Tiles {
  private readonly tiles = new Map<string, Shapes>();

  constructor(private readonly side: number) {}

  at(pose: Spot & { y?: number; yaw?: number }, build: (shapes: Shapes) => void): void {
    const key = `${Math.floor(pose.x / this.side)},${Math.floor(pose.z / this.side)}`;
    const shapes = this.tiles.get(key) ?? new Shapes();
    this.tiles.set(key, shapes);
    shapes.at(pose, () => build(shapes));
  }

  geometries() {
    return [...this.tiles.values()].map((shapes) => shapes.geometry());
  }
}

export function tree(shapes: Shapes, dice: Dice, height: number): void {
  const radius = height * dice.between(0.28, 0.44);
  shapes.turned(
    0x5a4634,
    [0, 0, 0],
    [
      [radius / 6, 0],
      [radius / 8, height * 0.3],
    ],
    3,
  );
  const crown: [number, number][] = [
    [radius * 0.55, height * 0.2],
    [radius, height * 0.48],
    [radius * 0.72, height * 0.82],
    [0, height],
  ];
  shapes.turned(shade(dice.pick(LEAVES), dice.between(0.85, 1.25)), [0, 0, 0], crown, 5);
}

const pane = (dice: Dice): Paint => (dice.chance(0.6) ? WINDOW : UNLIT);

export function house(shapes: Shapes, dice: Dice): void {
  const [width, height, depth] = [dice.between(6.5, 10), dice.between(3.2, 5), dice.between(5, 6)];
  const wall = dice.pick(BRICKS);
  shapes.box(wall, [width, height, depth]);
  shapes.roof(dice.pick(TILES), wall, [width + 0.4, depth * 0.55, depth + 0.9], [0, height, 0]);
  for (const side of [-1, 1])
    shapes.box(pane(dice), [1.5, 1.3, depth + 0.15], [(side * width) / 4, height - 2.2, 0]);
}

/** Flats or offices, with a band of windows on each storey. */
export function block(
  shapes: Shapes,
  dice: Dice,
  [width, height, depth]: [number, number, number],
  storey: number,
): void {
  const wall = dice.pick(PLASTER);
  shapes.box(wall, [width, height, depth], [0, 0, 0], dice.pick([0xb9b4aa, 0xb5714f, 0x9aa0a6]));
  for (const floor of range(Math.floor(height / storey - 0.3))) {
    const paint = dice.chance(0.55) ? { color: 0x6c7f8f, glow: dice.between(0.3, 0.8) } : 0x6c7f8f;
    const level = (floor + 0.45) * storey;
    shapes.box(paint, [width * 0.8, storey * 0.35, depth * 1.02], [0, level, 0]);
    shapes.box(paint, [width * 1.02, storey * 0.35, depth * 0.7], [0, level, 0]);
  }
}

export function church(shapes: Shapes): void {
  shapes.box(0x9c5b43, [16, 7, 7.5]);
  shapes.roof(0x454b57, 0x9c5b43, [16, 5.5, 8.3], [0, 7, 0]);
  for (const x of [-4, 0, 4]) shapes.box(WINDOW, [1.2, 3.4, 7.7], [x, 2.4, 0]);
  shapes.box(0x94553f, [5, 18, 5], [-10, 0, 0]);
  shapes.turned(
    0x4d6f68,
    [-10, 18, 0],
    [
      [3.3, 0],
      [1.4, 3],
      [0, 13],
    ],
  );
}

import { cross } from "d3-array";
import { Group } from "three";
import { Tiles } from "../models/scenery";
import { built, floodlit, LAMP, type Shapes } from "../models/shapes";
import { Dice } from "../plane/dice";
import { range, type Spot } from "../plane/math";
import type { Materials } from "../stage/materials";
import { BOX, BOX_COLORS, boxPaint } from "./containers";
import { QUAY_LEVEL } from "./crane";
import { type Harbour, TERMINAL_DEPTH } from "./harbour";

const APRON = 85;
const STACK = { bays: 7, rows: 7, across: 128, down: 41 };

/** The quay wall, the apron and the container yard. */
export function terminal(materials: Materials, port: Harbour, sections: number[]): Group {
  const dice = new Dice("terminal");
  const paving = built((shapes) => {
    shapes.slab(0xc9c6bd, port.length + 150, APRON, [0, QUAY_LEVEL, -APRON / 2]);
    for (const z of [-5, -35]) shapes.slab(0x6d6f72, port.length + 150, 1, [0, QUAY_LEVEL, z]);
    for (const z of [-1, -14, -26, -48, -70])
      shapes.slab(0xe9c84a, port.length + 150, 0.7, [0, QUAY_LEVEL, z]);
    for (const section of sections) shapes.slab(0xf5f3ec, 0.9, 12, [port.edge(section), QUAY_LEVEL, -7]);
    for (const { x, z } of stacks(port)) shapes.slab(0x8f9192, STACK.across, STACK.down, [x, QUAY_LEVEL, z]);
  });
  const yard = new Tiles(400);
  const masts: Spot[] = [];
  for (const { x, z, row, column } of stacks(port)) {
    yard.at({ x, y: QUAY_LEVEL, z }, (shapes) => stack(shapes, dice));
    if (row % 3 === 0 && column % 2 === row % 2)
      masts.push({ x: x + STACK.across / 2, z: z + STACK.down / 2 });
  }
  for (const spot of masts) yard.at({ ...spot, y: QUAY_LEVEL }, mast);
  for (const section of sections) {
    const x = port.edge(section);
    yard.at({ x, z: 0 }, (shapes) => shapes.box(0x1d2024, [3.5, QUAY_LEVEL, 2.4], [0, 0, 1.2]));
    if (dice.chance(0.4))
      yard.at({ x, y: QUAY_LEVEL, z: dice.pick([-54, -63]) }, (shapes) => lorry(shapes, dice));
  }
  const wall = built((shapes) =>
    shapes.box(0xa5a299, [port.length + 150, QUAY_LEVEL - 0.1, 1], [0, 0, -0.2]),
  );
  return new Group().add(
    materials.flat(paving, 3),
    materials.pools(masts, 260, QUAY_LEVEL + 0.3),
    ...[wall, ...yard.geometries()].map((geometry) => materials.solid(geometry)),
  );
}

/** The middle of each block of containers that has dry land under it. */
function stacks({ length, coast }: Harbour) {
  const columns = Math.max(1, Math.floor((length + 150) / STACK.across));
  return cross(range(columns), range(Math.floor((TERMINAL_DEPTH - APRON) / STACK.down)), (column, row) => ({
    x: (column - (columns - 1) / 2) * STACK.across,
    z: -APRON - (row + 0.5) * STACK.down,
    column,
    row,
  })).filter(({ x, z }) => [-40, 40].every((dx) => coast.offshore({ x: x + dx, z }) < -20));
}

function stack(shapes: Shapes, dice: Dice): void {
  const line = dice.pick(BOX_COLORS);
  const fullness = dice.between(0.6, 3.2);
  for (const bay of range(STACK.bays)) {
    const usual = fullness + dice.between(-1.2, 1);
    for (const row of range(STACK.rows)) {
      const height = Math.round(usual + dice.between(-0.7, 0.7));
      const pieces = row === STACK.rows - 1 ? height : Math.min(height, 1);
      const [x, z] = [
        (bay - (STACK.bays - 1) / 2) * (BOX.length + 1),
        (row - (STACK.rows - 1) / 2) * (BOX.width + 0.4),
      ];
      const tall = (height * BOX.height) / pieces;
      for (const piece of range(pieces))
        shapes.box(boxPaint(dice, line, 0.3), [BOX.length, tall - 0.2, BOX.width], [x, piece * tall, z]);
    }
  }
  if (dice.chance(0.22)) shapes.at({ x: dice.between(-45, 45), z: 0 }, () => yardCrane(shapes));
}

function yardCrane(shapes: Shapes): void {
  const steel = floodlit(0xdfe3e6, 0.2);
  for (const x of [-5, 5]) {
    for (const z of [-17, 17]) shapes.box(steel, [1.3, 22, 1.3], [x, 0, z]);
    shapes.box(steel, [1.5, 2, 36], [x, 22, 0]);
  }
  shapes.box(0xf1f1ec, [11, 2.6, 6], [0, 23, 5]);
}

function mast(shapes: Shapes): void {
  shapes.box(0xb8bcc0, [0.9, 42, 0.9]);
  shapes.box(LAMP, [4.5, 1.4, 4.5], [0, 42, 0]);
}

function lorry(shapes: Shapes, dice: Dice): void {
  shapes.box(0x2b3036, [19, 1.3, 3], [2, 0, 0]);
  shapes.box(0xf1f1ec, [3.2, 3, 3.2], [9.8, 1, 0]);
  shapes.box(boxPaint(dice, dice.pick(BOX_COLORS)), [BOX.length, BOX.height, BOX.width], [0, 1.3, 0]);
}

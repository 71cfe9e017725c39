import { Group, type Object3D } from "three";
import { built, floodlit, LAMP, type Paint, type Shapes, WINDOW, type Xyz } from "../models/shapes";
import { nth, range, yaw } from "../plane/math";
import { between } from "../plane/path";
import type { Materials } from "../stage/materials";
import { type Layout, TRAIN } from "./layout";
import { spotOn, type TrainPlace } from "./placement";
import { RAIL_TOP } from "./track";

const CARS = 3;
const CAR = TRAIN.length / CARS;
const HALF = TRAIN.width / 2;
const [WHITE, ROOF, CHASSIS, DOOR] = [floodlit(0xf6f7f5), floodlit(0xd5d9dc), 0x25292e, floodlit(0xffc933)];

/** The body's outline from sill to roof: a share of its half width, and a height. */
const OUTLINE = [
  [0.9, 0.7],
  [1, 1.2],
  [1, 2.5],
  [0.97, 3.7],
  [0.9, 4.3],
  [0.6, 4.75],
] as const;

/** A railcar with a cab at each end, whose cars follow the track one by one. */
export class Train {
  readonly root = new Group();
  private readonly cars: Object3D[];

  constructor(materials: Materials, color: number) {
    const cab = built((shapes) => car(shapes, floodlit(color), true));
    const middle = built((shapes) => car(shapes, floodlit(color), false));
    this.cars = [cab, middle, cab].map((geometry) => materials.solid(geometry));
    this.root.add(...this.cars);
  }

  moveTo(layout: Layout, place: TrainPlace): void {
    for (const [index, body] of this.cars.entries()) {
      const ahead = (index - (CARS - 1) / 2) * CAR;
      const [back, front] = [spotOn(layout, place, ahead - CAR / 2), spotOn(layout, place, ahead + CAR / 2)];
      const { x, z } = between(back, front, 0.5);
      body.position.set(x, RAIL_TOP, z);
      body.rotation.y = index === 0 ? yaw(front, back) : yaw(back, front);
    }
  }
}

function section(x: number, width: number, height: number, rake = 0): Xyz[] {
  const side = (sign: number) =>
    OUTLINE.map(
      ([share, y]): Xyz => [
        x - rake * Math.max(0, y - 1.6),
        0.7 + (y - 0.7) * height,
        sign * share * HALF * width,
      ],
    );
  return [...side(1), ...side(-1).reverse()];
}

function car(shapes: Shapes, livery: Paint, hasCab: boolean): void {
  const [back, front] = [0.25 - CAR / 2, hasCab ? CAR / 2 - 3 : CAR / 2 - 0.25];
  const sides = [CHASSIS, livery, livery, WHITE, WHITE, livery, ROOF, livery, WHITE, WHITE, livery, livery];
  shapes.loft([section(back, 1, 1), section(front, 1, 1)], (side) => nth(sides, side), CHASSIS, CHASSIS);
  shapes.box(CHASSIS, [1, 3.5, TRAIN.width * 0.8], [-CAR / 2, 0.8, 0]);
  const bays = hasCab ? 5 : 7;
  for (const bay of range(bays)) {
    const x = back + ((bay + 0.5) * (front - back)) / bays;
    if (bay === Math.floor(bays / 2)) {
      shapes.box(DOOR, [1.5, 2.9, TRAIN.width + 0.08], [x, 1, 0]);
      shapes.box(WINDOW, [0.9, 1.2, TRAIN.width + 0.16], [x, 2.4, 0]);
    } else shapes.box(WINDOW, [1.55, 1.15, TRAIN.width + 0.06], [x, 2.5, 0]);
  }
  for (const x of [-CAR * 0.3, CAR * 0.27]) shapes.box(CHASSIS, [3, 0.9, TRAIN.width * 0.82], [x, 0, 0]);
  shapes.box(0x8d959c, [hasCab ? 3 : 6, 0.45, 2], [hasCab ? -2 : 0, 4.75, 0]);
  if (hasCab) cab(shapes, livery, front);
}

function cab(shapes: Shapes, livery: Paint, from: number): void {
  const nose = [
    section(from, 1, 1),
    section(from + 2.2, 0.94, 0.97, 0.42),
    section(from + 3, 0.66, 0.86, 0.55),
  ];
  const glass = (side: number, span: number) =>
    span === 1 ? side >= 4 && side <= 8 : side === 3 || side === 9;
  shapes.loft(nose, (side, span) => (glass(side, span) ? 0x1d2833 : livery), livery);
  const screen = [-1, 1].map((z): Xyz[] => [
    [from + 2.68, 2.35, z * 1.2],
    [from + 1.72, 4.1, z * 1.1],
    [from + 1.5, 2.35, z * 1.2],
  ]);
  shapes.loft(screen, () => 0x1d2833);
  for (const z of [-0.9, 0.9]) shapes.box(LAMP, [0.3, 0.4, 0.6], [from + 2.9, 1.35, z]);
}

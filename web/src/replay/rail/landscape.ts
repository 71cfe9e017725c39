// Made-up country around the line: strips of pasture, ditches, lakes, farms, and a town at each stop.

import { cross, extent, least } from "d3-array";
import { Group } from "three";
import { block, church, house, Tiles, tree } from "../models/scenery";
import { Shapes, shade } from "../models/shapes";
import { Dice } from "../plane/dice";
import { distance, lerp, nth, range, type Spot, yaw } from "../plane/math";
import { between, Path, rounded } from "../plane/path";
import { Plots } from "../plane/plots";
import type { Materials } from "../stage/materials";
import type { Layout } from "./layout";

const PLOT = 200;
const MARGIN = 4600; // fields reach this far from the line, and trees and farms a part of it
const WOODED = 900;
const PASTURE = [0x7fae4f, 0x8cb857, 0x74a44c, 0x98bd5c, 0x6c9c4c, 0x86b25a, 0xa6c266];
const CROPS = [0xd8c46c, 0xc9b872, 0xa68c62, 0xe0cd5a, 0xb9c46a];

export class Landscape {
  private readonly dice = new Dice("landscape");
  private readonly ground = new Shapes();
  private readonly water = new Shapes();
  private readonly streets = new Shapes();
  private readonly things = new Tiles(500);
  private readonly line: Spot[];
  private readonly taken = new Plots();
  private readonly greens: Spot[][] = [];

  constructor(private readonly layout: Layout) {
    const every = (gap: number) =>
      range(Math.ceil(layout.length / gap) + 1).map((step) => layout.path.at(gap * step));
    this.line = every(120);
    for (const spot of every(10)) this.taken.take(spot, 15);
    const { points, sections } = layout.task.network;
    for (const [index, { tracks }] of points.entries()) {
      const radius = 26 + 4 * (tracks ?? 6);
      for (const ahead of [-18, 18]) this.taken.take(layout.path.at(layout.mark(index) + ahead, -4), radius);
    }
    for (const section of sections.keys()) this.waters(section);
    for (const [index, { kind }] of points.entries())
      if (kind !== "junction") this.town(index, kind === "terminal");
    this.fields();
    for (const green of this.greens) this.ground.patch(0x7ba653, green);
    this.hedges();
    for (const step of range(Math.floor(layout.length / 130)))
      if (step % 11 > 4)
        this.plant(layout.path.at(step * 130, -520 - 14 * (step % 11)), 6, turbine(this.dice));
  }

  model(materials: Materials): Group {
    return new Group().add(
      materials.flat(this.ground.geometry(), 0),
      materials.flat(this.water.geometry(), 1, materials.water(0x2f6f96, 90)),
      materials.flat(this.streets.geometry(), 2),
      ...this.things.geometries().map((geometry) => materials.solid(geometry)),
    );
  }

  private fromLine(spot: Spot): number {
    return distance(spot, least(this.line, ({ x, z }) => (x - spot.x) ** 2 + (z - spot.z) ** 2) ?? spot);
  }

  /** Builds at a spot if there is room, and keeps later things off it. */
  private plant(pose: Spot & { yaw?: number }, radius: number, build: (shapes: Shapes) => void): void {
    if (!this.taken.isFree(pose, radius)) return;
    this.things.at(pose, build);
    this.taken.take(pose, radius);
  }

  private tree(spot: Spot): void {
    const { dice } = this;
    if (this.taken.isFree(spot, 2))
      this.things.at({ ...spot, yaw: dice.between(0, 6) }, (shapes) =>
        tree(shapes, dice, dice.between(7, 13)),
      );
  }

  /** A lake beside a section, and under the longer ones a canal. */
  private waters(section: number): void {
    const { dice, layout } = this;
    const [from, to] = [layout.mark(section), layout.mark(section + 1)];
    const radius = dice.between(80, 210);
    const middle = layout.path.at(
      (from + to) / 2,
      (section % 3 === 1 ? 1 : -1) * (1.4 * radius + dice.between(130, 520)),
    );
    const shore = range(11).map((step) => {
      const reach = radius * dice.between(0.55, 1.2);
      return { x: middle.x + reach * Math.cos(step * 0.571), z: middle.z + reach * Math.sin(step * 0.571) };
    });
    const smooth = rounded([...shore, ...shore.slice(0, 2)], 3).slice(7, -7);
    if (this.fromLine(middle) > 1.4 * radius) {
      this.water.band(
        0,
        smooth,
        smooth.map(() => middle),
      );
      this.taken.take(middle, 1.05 * radius);
    }
    if (to - from < 500 || section % 2 === 0) return;
    const { x, z, yaw: turn } = layout.pose((from + to) / 2);
    const bends = range(15).map((step) => {
      const [out, sway] = [(step - 7) * 560, Math.abs(step - 7) > 0 ? dice.between(-110, 110) : 0];
      return {
        x: x + out * Math.sin(turn) + sway * Math.cos(turn),
        z: z + out * Math.cos(turn) - sway * Math.sin(turn),
      };
    });
    this.way(this.water, 0, new Path(rounded(bends, 3)), 20);
  }

  private way(shapes: Shapes, color: number, path: Path, width: number): void {
    const marks = range(Math.ceil(path.length / 14) + 1).map((step) => Math.min(step * 14, path.length));
    const edge = (right: number) => marks.map((along) => path.at(along, right));
    shapes.band(color, edge(-width / 2), edge(width / 2));
    for (const spot of edge(0)) this.taken.take(spot, width / 2);
  }

  private town(point: number, city: boolean): void {
    const { dice, layout } = this;
    const radius = city ? 210 : dice.between(85, 120);
    const { yaw: turn, ...middle } = layout.pose(layout.mark(point));
    const at = (ahead: number, right: number) => ({
      x: middle.x + ahead * Math.cos(turn) + right * Math.sin(turn),
      z: middle.z - ahead * Math.sin(turn) + right * Math.cos(turn),
      yaw: turn,
    });
    this.greens.push(
      range(14).map((step) =>
        at(1.1 * radius * Math.cos(step * 0.449), radius * Math.sin(step * 0.449) - 40),
      ),
    );
    this.plant(at(dice.between(-30, 30), city ? -107 : -73), 11, church);
    // Most of it lies behind the station, so that it does not hide the trains.
    for (const right of range(Math.floor(radius / 34))
      .map((row) => -56 - row * 34)
      .concat(city ? [84, 118] : [])) {
      const half = Math.sqrt(Math.max(0, radius ** 2 - (right + 40) ** 2)) * dice.between(0.65, 1);
      const street = [at(-half, right), at(half, right)] as const;
      if (half < 20 || street.some((end) => !this.taken.isFree(end, 3))) continue;
      this.way(this.streets, 0xb0aca3, new Path(street), 5);
      for (const [step, side] of cross(range(Math.floor(half / 6.5)), [-9, 9])) {
        const pose = at(6 - half + step * 13, right + side);
        const tall = city && right < -70 && dice.chance(0.9 - distance(pose, at(0, -120)) / 130);
        if (tall) this.plant(pose, 6, (shapes) => block(shapes, dice, [11, dice.between(10, 30), 10], 3.6));
        else if (dice.chance(0.78)) this.plant(pose, 4.5, (shapes) => house(shapes, dice));
        else this.tree(pose);
      }
    }
    this.way(this.streets, 0xb0aca3, new Path([at(39, -22), at(39, -radius - 20)]), 5);
  }

  /** Trees behind the line and bushes before it, which give a sense of speed when a train is followed. */
  private hedges(): void {
    const { dice, layout } = this;
    for (const along of range(Math.floor(layout.length / 7)).map((step) => step * 7)) {
      if (Math.sin(along / 47) > 0.2 && dice.chance(0.6))
        this.tree(layout.path.at(along, -dice.between(18, 30)));
      if (Math.sin(along / 31) > 0.3 && dice.chance(0.6))
        this.plant(layout.path.at(along, dice.between(18, 46)), 1.5, (shapes) =>
          tree(shapes, dice, dice.between(3, 6)),
        );
    }
  }

  private fields(): void {
    const [[west = 0, east = 0], [north = 0, south = 0]] = [
      extent(this.line, ({ x }) => x),
      extent(this.line, ({ z }) => z),
    ];
    const corner = (column: number, row: number) => {
      const [x, z] = [west - MARGIN + column * PLOT, north - MARGIN + row * PLOT];
      return {
        x: x + 110 * Math.sin(z / 430) + 28 * Math.sin(x / 97),
        z: z + 130 * Math.sin(x / 560) + 28 * Math.sin(z / 83),
      };
    };
    const side = 60_000 + 4 * this.layout.length;
    this.ground.slab(0x86ad58, side, side, [(west + east) / 2, 0, (north + south) / 2]);
    const count = (span: number) => range(Math.ceil((span + 2 * MARGIN) / PLOT));
    for (const [column, row] of cross(count(east - west), count(south - north))) {
      const corners = [
        corner(column, row),
        corner(column + 1, row),
        corner(column + 1, row + 1),
        corner(column, row + 1),
      ];
      this.plot(this.dice.chance(0.6) ? corners : [...corners.slice(1), nth(corners, 0)]);
    }
  }

  /** A block of land, cut into strips by ditches. */
  private plot(corners: Spot[]): void {
    const { dice } = this;
    const at = (across: number, down: number) =>
      between(
        between(nth(corners, 0), nth(corners, 1), across),
        between(nth(corners, 3), nth(corners, 2), across),
        down,
      );
    const away = this.fromLine(at(0.5, 0.5));
    if (away > MARGIN) return;
    const strips = dice.pick([2, 3, 3, 4, 5]);
    this.ground.patch(0x557f55, corners);
    for (const strip of range(strips)) {
      const [left, right] = [strip / strips + 0.004, (strip + 1) / strips - 0.004];
      const color = dice.pick(dice.chance(0.2) ? CROPS : PASTURE);
      const part = (from: number, to: number) => [
        at(from, 0.006),
        at(to, 0.006),
        at(to, 0.994),
        at(from, 0.994),
      ];
      this.ground.patch(color, part(left, right));
      if (away > 450 || dice.chance(0.45)) continue;
      for (const row of range(6))
        this.ground.patch(
          shade(color, 0.9),
          part(lerp(left, right, (row + 0.25) / 6), lerp(left, right, (row + 0.75) / 6)),
        );
    }
    // A long line gets no more trees and farms in all than a short one.
    if (away > WOODED * Math.min(1, 4000 / this.layout.length) * dice.between(0.6, 1.8)) return;
    if (dice.chance(0.28)) this.plant({ ...at(0.3, 0.2), yaw: yaw(at(0, 0), at(0, 1)) }, 14, farm(dice));
    if (dice.chance(0.5))
      for (const step of range(13))
        if (dice.chance(0.8)) this.tree(at(0, (step + dice.between(0, 0.5)) / 16));
    if (dice.chance(0.14))
      for (const _ of range(26)) this.tree(at(dice.between(0.5, 0.9), dice.between(0.4, 0.8)));
    else if (away < 260 && dice.chance(0.5))
      for (const _ of range(7))
        this.plant(
          { ...at(dice.between(0.5, 0.8), dice.between(0.1, 0.4)), yaw: dice.between(0, 6) },
          1,
          cow,
        );
  }
}

const farm = (dice: Dice) => (shapes: Shapes) => {
  shapes.box(0x96503c, [19, 3, 12]);
  shapes.roof(dice.pick([0xc4552f, 0x55504a]), 0x2f4a3c, [19.5, 7, 13], [0, 3, 0]);
  shapes.at({ x: 13, z: 2 }, () => house(shapes, dice));
  for (const x of [-12, -3, 8]) shapes.at({ x, z: -13 }, () => tree(shapes, dice, dice.between(10, 14)));
};

function cow(shapes: Shapes): void {
  shapes.box(0xf2f0ea, [2.2, 1.4, 0.9]);
  shapes.box(0x24211f, [0.8, 1.45, 0.95], [-0.3, 0, 0]);
  shapes.box(0x24211f, [0.7, 0.6, 0.55], [1.4, 0.5, 0]);
}

const turbine = (dice: Dice) => (shapes: Shapes) => {
  const hub = 58;
  shapes.turned(
    0xf4f6f7,
    [0, 0, 0],
    [
      [1.6, 0],
      [0.8, hub],
    ],
    6,
  );
  shapes.box(0xf4f6f7, [2.2, 2.2, 5], [0, hub - 1, 0]);
  const phase = dice.between(0, 2);
  for (const angle of range(3).map((blade) => phase + (blade * 2 * Math.PI) / 3))
    shapes.strut(0xf4f6f7, [0, hub, 2.8], [27 * Math.cos(angle), hub + 27 * Math.sin(angle), 2.8], 1);
};

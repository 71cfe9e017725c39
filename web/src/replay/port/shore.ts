// The sea and the land behind the terminal. Only the outline is ever real: what stands on it is made up.

import { cross } from "d3-array";
import { Color, Float32BufferAttribute, Group, PlaneGeometry, ShapeUtils, Vector2 } from "three";
import { ImprovedNoise } from "three/addons/math/ImprovedNoise.js";
import { block, Tiles, tree } from "../models/scenery";
import { built, LAMP, type Shapes } from "../models/shapes";
import { Dice } from "../plane/dice";
import { ease, nth, pairs, range, type Spot } from "../plane/math";
import type { Materials } from "../stage/materials";
import { type Polygon, REACH } from "./coast";
import { QUAY_LEVEL } from "./crane";
import { type Harbour, TERMINAL_DEPTH } from "./harbour";

const PLAIN = 1500; // how far inland the hills begin
const LOT = 85;
const GROUND = 0xb7b39c;
const noise = new ImprovedNoise();

export function shore(materials: Materials, port: Harbour): Group {
  const sea = new PlaneGeometry(20 * REACH, 20 * REACH, 16, 16).rotateX(-Math.PI / 2);
  const land = built((shapes) => {
    for (const polygon of port.coast.land) island(shapes, polygon);
  });
  return new Group().add(
    materials.flat(sea, 0, materials.water(0x0f6485, 260)),
    materials.flat(land, 1),
    Object.assign(materials.solid(hills(port)), { castShadow: false }),
    ...town(port).map((geometry) => materials.solid(geometry)),
  );
}

/** Its walls first, so that the top is painted over the ones that face away. */
function island(shapes: Shapes, polygon: Polygon): void {
  for (const [a, b] of polygon.flatMap((ring) => pairs([...ring, ...ring.slice(0, 1)]))) {
    const end = ({ x, z }: Spot) => [
      [x, 0, z] as const,
      [x, QUAY_LEVEL, z] as const,
      [x + 0.3, 0, z + 0.2] as const,
    ];
    shapes.loft([end(a), end(b)], () => 0x8f8b80);
  }
  const [outer = [], ...holes] = polygon.map((ring) => ring.map(({ x, z }) => new Vector2(x, z)));
  const triangles = ShapeUtils.triangulateShape(outer, holes);
  const corners = [outer, ...holes].flat().map(({ x, y }) => ({ x, z: y }));
  for (const triangle of triangles)
    shapes.patch(
      GROUND,
      triangle.map((index) => nth(corners, index)),
      QUAY_LEVEL,
    );
}

function height(port: Harbour, { x, z }: Spot): number {
  const ridges = range(4).reduce(
    (sum, octave) => sum + noise.noise((x * 2 ** octave) / 2300, (z * 2 ** octave) / 2300, 4.3) / 2 ** octave,
    0,
  );
  const inside = 1 - ease(0.8 * REACH, REACH, Math.max(Math.abs(x), Math.abs(z)));
  return ease(PLAIN, 2.4 * PLAIN, -port.coast.offshore({ x, z })) * inside * Math.max(30, 250 + 300 * ridges);
}

function hills(port: Harbour) {
  const geometry = new PlaneGeometry(2 * REACH, 2 * REACH, 110, 110)
    .rotateX(-Math.PI / 2)
    .deleteAttribute("uv");
  const position = geometry.getAttribute("position");
  const colors = range(position.count).flatMap((index) => {
    const [x, z] = [position.getX(index), position.getZ(index)];
    const y = height(port, { x, z });
    position.setY(index, QUAY_LEVEL + y);
    const green = new Color(0x4f7a48).lerp(new Color(0x8d9860), 0.4 + noise.noise(x / 500, z / 500, 0.5));
    return new Color(GROUND).lerp(green, ease(0, 25, y)).toArray();
  });
  const corners = [...(geometry.index?.array ?? [])];
  const raised = (start: number) =>
    corners.slice(start, start + 3).some((corner) => position.getY(corner) > QUAY_LEVEL);
  geometry.setIndex(corners.filter((_, at) => raised(at - (at % 3))));
  geometry.setAttribute("color", new Float32BufferAttribute(colors, 3));
  geometry.setAttribute("glow", new Float32BufferAttribute(position.count, 1));
  geometry.computeVertexNormals();
  return geometry;
}

/** Sheds and tanks by the water, and then streets of flats up to the hills. */
function town(port: Harbour) {
  const dice = new Dice("town");
  const tiles = new Tiles(1200);
  const lots = range(100).map((step) => (step - 50) * LOT);
  for (const [x, z] of cross(lots, lots)) {
    const inland = -port.coast.offshore({ x, z });
    const inTerminal = Math.abs(x) < port.length / 2 + 130 && z > -TERMINAL_DEPTH - 50 && z < 50;
    if (inTerminal || inland < 90 || inland > PLAIN + 200 || !dice.chance(1.25 - Math.hypot(x, z) / 4200))
      continue;
    const district = noise.noise(x / 520, z / 520, 7.7);
    tiles.at({ x, y: QUAY_LEVEL, z }, (shapes) => {
      if (district < -0.12 || dice.chance(0.12)) park(shapes, dice);
      else if (inland > 560) flats(shapes, dice, district);
      else if (district > 0.3 && dice.chance(0.3)) tanks(shapes, dice);
      else shed(shapes, dice);
    });
  }
  if (!port.mapped) tiles.at({ x: port.length / 2 + 70, y: QUAY_LEVEL, z: -110 }, lighthouse);
  return tiles.geometries();
}

function park(shapes: Shapes, dice: Dice): void {
  shapes.box(0x7f9e58, [LOT, 0.8, LOT]);
  for (const _ of range(5))
    shapes.at({ x: dice.between(-36, 36), z: dice.between(-36, 36) }, () =>
      tree(shapes, dice, dice.between(18, 30)),
    );
}

function flats(shapes: Shapes, dice: Dice, district: number): void {
  const tower = dice.chance(0.4 * district - 0.06);
  const size: [number, number, number] = tower
    ? [34, dice.between(60, 130), 34]
    : [dice.between(44, 68), dice.between(16, 36), dice.between(36, 66)];
  block(shapes, dice, size, tower ? 14 : 9);
}

function tanks(shapes: Shapes, dice: Dice): void {
  const tall = dice.between(14, 22);
  for (const [x, z] of cross([-20, 20], [-20, 20]))
    shapes.turned(
      0xeceae4,
      [x, 0, z],
      [
        [16, 0],
        [16, tall],
        [0, tall + 3],
      ],
      12,
    );
}

function shed(shapes: Shapes, dice: Dice): void {
  const depth = dice.between(36, 60);
  shapes.box(0xdedbd2, [72, 11, depth]);
  shapes.box({ color: 0x55606b, glow: 0.5 }, [56, 3, depth + 0.6], [0, 2, 0]);
  shapes.roof(dice.pick([0x8fa0ad, 0xb9bec2, 0x6f8ba3, 0xb5714f]), 0xdedbd2, [73, 4, depth + 2], [0, 11, 0]);
}

function lighthouse(shapes: Shapes): void {
  for (const band of range(4))
    shapes.turned(
      band % 2 ? 0x2f8466 : 0xf3f2ec,
      [0, band * 9, 0],
      [
        [5.5 - band * 0.6, 0],
        [4.9 - band * 0.6, 9],
      ],
      10,
    );
  shapes.turned(
    LAMP,
    [0, 36, 0],
    [
      [2.6, 0],
      [2.6, 4],
    ],
  );
  shapes.turned(
    0x2b3036,
    [0, 40, 0],
    [
      [3.6, 0],
      [0, 3.5],
    ],
  );
}

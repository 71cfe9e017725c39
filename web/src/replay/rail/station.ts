import type { Point } from "../../generated/rail";
import { LAMP, type Shapes, WINDOW } from "../models/shapes";
import { nth, range } from "../plane/math";
import { HALF_STATION, PLATFORM_WIDTH, TRACK_GAP, trackOffsets } from "./layout";

const LENGTH = 2 * HALF_STATION - 4;
const DECK = 1.2;
const COATS = [0x2d4a7a, 0xc9563c, 0x30343a, 0xe0b040, 0x3f7a5a];
const [BRICK, STONE, SLATE, STEEL] = [0xa65c41, 0xe8dfcc, 0x505966, 0x39434f];

/** How far right of the centre line the middle of each platform is. */
export function platformOffsets(tracks: number): number[] {
  const offsets = trackOffsets(tracks);
  const beside = (TRACK_GAP + PLATFORM_WIDTH - 1) / 2;
  return [
    nth(offsets, 0) - beside,
    ...offsets.filter((_, track) => track % 2 === 1).map((offset) => offset + beside),
  ];
}

/** A point's buildings, with x along the line. They stand on the left, behind the trains as the cameras see them. */
export function station(shapes: Shapes, point: Point, tracks: number): void {
  if (point.kind === "junction") {
    shapes.box(BRICK, [5, 3, 3.5], [0, 0, -11]);
    shapes.roof(SLATE, BRICK, [5.6, 1.4, 4.2], [0, 3, -11]);
    return;
  }
  const platforms = platformOffsets(tracks);
  for (const [index, z] of platforms.entries()) shapes.at({ x: 0, z }, () => platform(shapes, index === 0));
  const front = nth(platforms, 0) - PLATFORM_WIDTH / 2;
  if (point.kind === "terminal") shapes.at({ x: 0, z: front - 6 }, () => hall(shapes));
  else if (point.kind === "station") shapes.at({ x: 0, z: front - 4.5 }, () => wing(shapes, 18, 6.5, 8));
}

function platform(shapes: Shapes, roofed: boolean): void {
  shapes.box(0x8b8880, [LENGTH, DECK, PLATFORM_WIDTH + 1], [0, 0, 0], 0xf1e9cf);
  shapes.box(0xc4bdb2, [LENGTH, 0.06, PLATFORM_WIDTH - 0.2], [0, DECK, 0]);
  for (const x of [-20, 20]) {
    shapes.box(STEEL, [0.25, 6, 0.25], [x, DECK, 0]);
    shapes.box(LAMP, [0.7, 0.35, 2], [x, DECK + 6, 0]);
  }
  for (const x of [-14, 14]) shapes.box(0x7a5236, [2.6, 0.7, 0.8], [x, DECK, 0]);
  for (const [index, x] of [-17, -8, -6.8, 5, 11, 17.5].entries())
    traveller(shapes, x, index + Number(roofed));
  if (roofed) {
    for (const x of [-10, -3.3, 3.3, 10]) shapes.box(STEEL, [0.35, 4.6, 0.35], [x, DECK, 0]);
    shapes.box(STONE, [24, 0.4, PLATFORM_WIDTH - 0.6], [0, DECK + 4.6, 0], 0x6f8796);
    return;
  }
  shapes.box({ color: 0x9fc0cf, glow: 0.5 }, [5, 2.3, 1.5], [0, DECK, 0]);
  shapes.box(STEEL, [5.8, 0.25, 2.3], [0, DECK + 2.3, 0]);
}

function traveller(shapes: Shapes, x: number, look: number): void {
  const z = 1.5 * Math.sin(look * 2.4);
  shapes.box(nth(COATS, look % COATS.length), [0.7, 1.6, 0.5], [x, DECK, z]);
  shapes.box(0xd9a784, [0.42, 0.45, 0.42], [x, DECK + 1.6, z]);
}

function wing(shapes: Shapes, width: number, height: number, depth: number): void {
  shapes.box(BRICK, [width, height, depth]);
  shapes.box(STONE, [width + 0.3, 0.5, depth + 0.3], [0, height - 0.5, 0]);
  shapes.roof(SLATE, BRICK, [width + 0.6, depth * 0.42, depth + 1], [0, height, 0]);
  const bays = Math.round(width / 3.6);
  for (const bay of range(bays))
    shapes.box(
      WINDOW,
      [1.5, height * 0.45, depth + 0.15],
      [((bay + 0.5) / bays - 0.5) * width, height * 0.3, 0],
    );
  shapes.box(WINDOW, [width + 0.15, height * 0.45, depth * 0.3], [0, height * 0.3, 0]);
}

function hall(shapes: Shapes): void {
  wing(shapes, 50, 9, 10);
  shapes.at({ x: 0, z: -1, yaw: Math.PI / 2 }, () => wing(shapes, 15, 14, 13));
  shapes.box(BRICK, [5, 23, 5], [21, 0, 0]);
  shapes.box(LAMP, [2.4, 2.4, 5.2], [21, 19, 0]);
  shapes.box(LAMP, [5.2, 2.4, 2.4], [21, 19, 0]);
  shapes.turned(
    0x5d9484,
    [21, 23, 0],
    [
      [3.9, 0],
      [1.6, 2.5],
      [0, 8],
    ],
  );
}

export function bufferStop(shapes: Shapes): void {
  shapes.box(STEEL, [1.4, 1.3, 3]);
  shapes.box(0xd23b30, [1.6, 0.7, 3.6], [0, 1.3, 0]);
}

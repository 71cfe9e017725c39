// The tracks, as on a model railway: the course is to scale, while trains and stations are enlarged.

import { max } from "d3-array";
import type { Point, RailTask } from "../../generated/rail";
import { clamp, ease, lerp, nth, pairs, range, type Spot, yaw } from "../plane/math";
import { Path, rounded } from "../plane/path";
import type { Course } from "./course";

export const TRAIN = { length: 40, width: 4.2 };
export const TRACK_GAP = 7;
export const PLATFORM_WIDTH = 6;
/** From the middle of a point to the end of its straight tracks. */
export const HALF_STATION = 25;
const THROAT = 30; // where a point's tracks join a section's
const LENGTH_PER_SECTION = { least: 400, most: 600 };

/** 1 is towards the line's last point. */
export type Heading = 1 | -1;

/** Each way has a track of its own there, so no crossover is needed. */
export function keepsRight(task: RailTask, point: Point): boolean {
  if (point.kind === "junction") return true;
  const outage = task.closures.some(({ kind, where }) => kind === "track" && where[0] === point.code);
  const reverses = point.turn || task.runs.some(({ route }) => [route[0], route.at(-1)].includes(point.code));
  return point.directional && point.tracks === 2 && !reverses && !outage;
}

/** How far right of the centre line each track is. They come in pairs, with a platform between pairs. */
export function trackOffsets(count: number): number[] {
  const offsets = range(count).map(
    (track) => track * TRACK_GAP + Math.floor(track / 2) * (PLATFORM_WIDTH - 1),
  );
  return offsets.map((offset) => offset - nth(offsets, -1) / 2);
}

/** One way through a section, by its offsets: at the lower point, in the open, and at the higher point. */
export interface Road {
  section: number;
  low: number;
  lane: number;
  high: number;
}

export class Layout {
  readonly path: Path;
  /** How far along the path each point is. */
  readonly marks: number[];
  readonly length: number;

  constructor(
    readonly task: RailTask,
    course: Course,
  ) {
    const { sections } = task.network;
    const gaps = pairs(course.marks).map(([a, b]) => Math.max(b - a, 1));
    const needs = sections.map((_, index) => this.reach(index, index) + this.reach(index + 1, index));
    const span = gaps.reduce((sum, gap) => sum + gap);
    const fitting = max(needs, (need, index) => need / nth(gaps, index)) ?? 1;
    const perSection = sections.length / span;
    const scale = clamp(fitting, LENGTH_PER_SECTION.least * perSection, LENGTH_PER_SECTION.most * perSection);
    // Points too close to draw at any sensible scale are moved apart along the line.
    this.marks = [0];
    for (const [index, gap] of gaps.entries())
      this.marks.push(nth(this.marks, -1) + Math.max(gap * scale, nth(needs, index)));
    this.length = nth(this.marks, -1);
    const steps = Math.ceil(this.length / 30);
    const spots = range(steps + 1).map((step) =>
      course.path.at(nth(course.marks, 0) + (this.length * step) / steps / scale),
    );
    this.path = new Path(
      rounded(
        spots.map(({ x, z }) => ({ x: x * scale, z: z * scale })),
        2,
      ),
    );
  }

  mark(point: number): number {
    return nth(this.marks, point);
  }

  /** The offset of the track that trains with this heading use in a section. */
  lane(section: number, heading: Heading): number {
    return nth(this.task.network.sections, section).single ? 0 : (heading * TRACK_GAP) / 2;
  }

  /** How far a point's tracks reach into a section beside it. */
  reach(point: number, section: number): number {
    const { points, sections } = this.task.network;
    const place = nth(points, point);
    const straight = nth(sections, section).single
      ? place.tracks === 1 && place.kind !== "junction"
      : keepsRight(this.task, place);
    if (straight) return HALF_STATION;
    return HALF_STATION + (place.kind !== "junction" && (place.tracks ?? 4) > 2 ? 1.7 * THROAT : THROAT);
  }

  offset({ section, low, lane, high }: Road, along: number): number {
    const leaving = ease(HALF_STATION, this.reach(section, section), along - this.mark(section));
    const nearing = ease(HALF_STATION, this.reach(section + 1, section), this.mark(section + 1) - along);
    return lerp(low, lane, leaving) + lerp(high - lane, 0, nearing);
  }

  /** A spot beside the line, facing along it. */
  pose(along: number, right = 0): Spot & { yaw: number } {
    return { ...this.path.at(along, right), yaw: yaw(this.path.at(along - 8), this.path.at(along + 8)) };
  }
}

import { cross } from "d3-array";
import type { Shapes } from "../models/shapes";
import { lerp, nth, range, type Spot } from "../plane/math";
import { HALF_STATION, keepsRight, type Layout, trackOffsets } from "./layout";

export const RAIL_TOP = 0.3;
const GAUGE = 2.5;

/** A length of one track: its offset from the centre line, all the way along. */
export interface Stretch {
  from: number;
  to: number;
  offset(along: number): number;
}

/** Every track: through the points, in the open, and each way of getting from the one to the other. */
export function stretches(layout: Layout, tracks: number[]): Stretch[] {
  const { points, sections } = layout.task.network;
  const straight = tracks.flatMap((count, point) =>
    trackOffsets(count).map((offset) => stationTrack(layout, point, offset)),
  );
  const joining = sections.flatMap((_, section) => {
    const lanes = [...new Set([layout.lane(section, -1), layout.lane(section, 1)])];
    const joins = (point: number) =>
      cross(lanes, trackOffsets(nth(tracks, point))).filter(
        ([lane, offset]) => lane * offset >= 0 || !keepsRight(layout.task, nth(points, point)),
      );
    const [start, end] = [layout.mark(section), layout.mark(section + 1)];
    const [open, shut] = [start + layout.reach(section, section), end - layout.reach(section + 1, section)];
    const way = (from: number, to: number, lane: number, offset: number): Stretch => ({
      from,
      to,
      offset: (along) => layout.offset({ section, low: offset, lane, high: offset }, along),
    });
    return [
      ...joins(section).map(([lane, offset]) => way(start + HALF_STATION, open, lane, offset)),
      ...lanes.map((lane) => way(open, shut, lane, lane)),
      ...joins(section + 1).map(([lane, offset]) => way(shut, end - HALF_STATION, lane, offset)),
    ];
  });
  return [...straight, ...joining].filter(({ from, to }) => to > from);
}

export function stationTrack(layout: Layout, point: number, offset: number): Stretch {
  return {
    from: layout.mark(point) - HALF_STATION,
    to: layout.mark(point) + HALF_STATION,
    offset: () => offset,
  };
}

const steps = ({ from, to }: Stretch, step: number) => {
  const count = Math.max(1, Math.round((to - from) / step));
  return range(count + 1).map((index) => lerp(from, to, index / count));
};

export function spotsOf(layout: Layout, stretch: Stretch, step: number, right = 0): Spot[] {
  return steps(stretch, step).map((along) => layout.path.at(along, stretch.offset(along) + right));
}

/** A flat band that follows a stretch. */
export function ribbon(
  shapes: Shapes,
  layout: Layout,
  stretch: Stretch,
  style: { color: number; width: number; aside?: number; level?: number },
): void {
  const { color, width, aside = 0, level = 0 } = style;
  const edge = (right: number) => spotsOf(layout, stretch, 5, right);
  shapes.band(color, edge(aside - width / 2), edge(aside + width / 2), level);
}

/** Layer by layer, so that where tracks cross, no ballast covers a rail. */
export function layTrack(shapes: Shapes, layout: Layout, all: Stretch[]): void {
  for (const stretch of all) ribbon(shapes, layout, stretch, { color: 0x6f8a48, width: 14 });
  for (const stretch of all) ribbon(shapes, layout, stretch, { color: 0xb3aa9b, width: 7.2 });
  for (const stretch of all) ribbon(shapes, layout, stretch, { color: 0x8d8478, width: 5 });
  for (const stretch of all)
    for (const along of steps(stretch, 1.7))
      shapes.at(layout.pose(along, stretch.offset(along)), () => shapes.slab(0x5d5045, 0.65, 3.9, [0, 0, 0]));
  for (const [stretch, side] of cross(all, [-1, 1]))
    ribbon(shapes, layout, stretch, { color: 0xd9dde0, width: 0.34, aside: (side * GAUGE) / 2 });
}

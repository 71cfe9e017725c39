// Closures and violations, marked on the track where and while they apply.

import { extent } from "d3-array";
import { Group, Vector3 } from "three";
import { worded } from "../../format";
import type { Closure, RailViolation } from "../../generated/rail";
import { built, floodlit, type Shapes } from "../models/shapes";
import { nth, range } from "../plane/math";
import { ALARM, CAUTION, type Materials } from "../stage/materials";
import type { Label, Mark } from "../stage/scene";
import { trace } from "../stage/trace";
import { HALF_STATION, type Layout, trackOffsets } from "./layout";
import type { Traffic } from "./placement";
import { ribbon, type Stretch, spotsOf, stationTrack } from "./track";

/** The line between two points' platforms, or one point's own length. */
function stretchOf(layout: Layout, codes: string[]): Stretch {
  const indexes = codes.map((code) => layout.task.network.points.findIndex((point) => point.code === code));
  const [low = 0, high = 0] = extent(indexes);
  if (low === high) return stationTrack(layout, low, 0);
  return { from: layout.mark(low) + HALF_STATION, to: layout.mark(high) - HALF_STATION, offset: () => 0 };
}

function beside(layout: Layout, { from, to, offset }: Stretch): Vector3 {
  const { x, z } = layout.path.at((from + to) / 2, offset(from) + 8);
  return new Vector3(x, 0, z);
}

export function violationMark(materials: Materials, layout: Layout, { rule, place }: RailViolation): Mark {
  const stretch = stretchOf(layout, place);
  const width = place.length === 1 ? 34 : 20;
  const band = built((shapes) => ribbon(shapes, layout, stretch, { color: ALARM, width, level: 0.5 }));
  const label: Label = {
    key: `${rule} ${place}`,
    at: beside(layout, stretch),
    text: worded(rule),
    kind: "alarm",
    hangs: true,
  };
  return {
    root: new Group().add(
      materials.tint(band, ALARM, 0.42),
      trace(spotsOf(layout, stretch, 20), ALARM, 8, 3),
    ),
    label,
  };
}

const CLOSURE_NAMES = { closed: "Closed", slow: "Slow running", track: "Track out of use" };

export function closureMark(materials: Materials, layout: Layout, moving: Traffic, closure: Closure): Mark {
  const outage = moving.outages.find((each) => each.closure === closure)?.visit;
  const stretch = outage
    ? stationTrack(layout, outage.point, nth(trackOffsets(nth(moving.tracks, outage.point)), outage.track))
    : stretchOf(layout, closure.where);
  const width = outage ? 6 : 17;
  const bands = outage ? [{ width }] : [-1, 1].map((side) => ({ width: 2.6, aside: (side * width) / 2 }));
  const stripes = built((shapes) => {
    for (const from of range(Math.ceil((stretch.to - stretch.from) / 12)).map(
      (step) => stretch.from + 12 * step,
    )) {
      const to = Math.min(from + (closure.kind === "slow" ? 3 : 7), stretch.to);
      for (const band of bands)
        ribbon(shapes, layout, { ...stretch, from, to }, { color: CAUTION, level: 0.4, ...band });
    }
  });
  const boards = built((shapes) => {
    for (const along of closure.kind === "slow" ? [] : [stretch.from + 3, stretch.to - 3])
      shapes.at(layout.pose(along, stretch.offset(along)), () => barrier(shapes, width - 1));
  });
  const text = CLOSURE_NAMES[closure.kind];
  const detail = closure.kind === "slow" ? `+${closure.extra} min` : undefined;
  return {
    root: new Group().add(
      materials.tint(stripes, CAUTION, 0.85),
      materials.solid(boards),
      trace(spotsOf(layout, stretch, 20), CAUTION, 5, 2),
    ),
    label: {
      key: `${text} ${closure.where} ${closure.start}`,
      at: beside(layout, stretch),
      text,
      detail,
      kind: "caution",
      hangs: true,
    },
  };
}

function barrier(shapes: Shapes, width: number): void {
  const count = 2 * Math.round(width / 4) + 1;
  for (const part of range(count)) {
    const paint = floodlit(part % 2 ? 0xffffff : 0xe02a2a);
    shapes.box(paint, [0.5, 1.5, width / count], [0, 2, ((part + 0.5) / count - 0.5) * width]);
  }
  for (const side of [-1, 1]) shapes.box(0x39434f, [0.6, 2, 0.6], [0, 0, side * (width / 2 - 0.5)]);
}

export function closureNote({ kind, where, cause }: Closure): string {
  return `${CLOSURE_NAMES[kind]}: ${where.join("–")}${cause ? `, ${cause}` : ""}`;
}

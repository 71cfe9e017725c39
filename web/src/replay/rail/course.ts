// Where the line runs, in metres: on a map's track, else through its points' positions, else by kilometres.

import { least, max } from "d3-array";
import { scaleLinear } from "d3-scale";
import type { GeoJSON, Position } from "geojson";
import { CatmullRomCurve3, Vector3 } from "three";
import type { Point } from "../../generated/rail";
import { type Outlines, outlines, projection } from "../plane/geo";
import { distance, nth, pairs, range, type Spot } from "../plane/math";
import { Path } from "../plane/path";

const MOST_OFF_TRACK = 1000; // metres between a station and a map's line that serves it

export interface Course {
  path: Path;
  /** How far along the path each point is. */
  marks: number[];
  source: "map" | "positions" | "kilometres";
}

interface Known {
  index: number;
  spot: Spot;
}

export function course(points: readonly Point[], map?: GeoJSON | null): Course {
  const drawn = outlines(map);
  const placed = points.flatMap((point, index) => {
    const position = positionOf(point, drawn);
    return position ? [{ index, position }] : [];
  });
  const project = projection(placed[0]?.position ?? []);
  const known = placed
    .map(({ index, position }) => ({ index, spot: project(position) }))
    .filter(({ spot }, at, all) => all.slice(0, at).every((other) => distance(other.spot, spot) > 1));
  if (known.length < 2) return byKilometres(points);
  const lines = drawn.lines.map((line) => line.positions.map(project));
  const mapped = trackThrough(known, lines);
  const path = mapped ?? curveThrough(known.map(({ spot }) => spot));
  const metres = chainage(points);
  const along = scaleLinear(
    known.map(({ index }) => nth(metres, index)),
    known.map(({ spot }) => path.nearest(spot).along),
  );
  return { path, marks: metres.map((at) => along(at)), source: mapped ? "map" : "positions" };
}

function positionOf(point: Point, drawn: Outlines): Position | undefined {
  if (point.lon != null && point.lat != null) return [point.lon, point.lat];
  return drawn.points.find(({ properties }) => properties?.code === point.code)?.position;
}

/** Metres from the first point, always rising, whichever way the kilometres are counted. */
function chainage(points: readonly Point[]): number[] {
  const metres = [0];
  for (const [a, b] of pairs(points))
    metres.push(nth(metres, -1) + Math.max(1, Math.abs(b.km - a.km) * 1000));
  return metres;
}

/** The map's line that passes every known point, turned to run from the first to the last. */
function trackThrough(known: Known[], lines: Spot[][]): Path | undefined {
  const fits = lines.map((spots) => {
    const path = new Path(spots);
    const feet = known.map(({ spot }) => path.nearest(spot));
    return {
      spots,
      off: max(feet, (foot) => foot.away) ?? 0,
      backwards: nth(feet, 0).along > nth(feet, -1).along,
    };
  });
  const best = least(fits, (fit) => fit.off);
  if (!best || best.off > MOST_OFF_TRACK) return undefined;
  return new Path(best.backwards ? best.spots.toReversed() : best.spots);
}

function curveThrough(spots: Spot[]): Path {
  const curve = new CatmullRomCurve3(spots.map(({ x, z }) => new Vector3(x, 0, z)));
  return new Path(curve.getPoints(24 * (spots.length - 1)));
}

function byKilometres(points: readonly Point[]): Course {
  const marks = chainage(points);
  const length = nth(marks, -1);
  const sweep = range(7).map((step) => ({
    x: (length * step) / 6,
    z: -0.045 * length * Math.sin(step * 0.9),
  }));
  const path = curveThrough(sweep);
  return { path, marks: marks.map((mark) => (mark * path.length) / length), source: "kilometres" };
}

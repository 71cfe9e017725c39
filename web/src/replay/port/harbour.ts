// The harbour, in metres. The quay's edge is the x axis, with its middle at 0 and the water where z is positive.

import { least } from "d3-array";
import type { GeoJSON } from "geojson";
import type { PortTask } from "../../generated/port";
import { type Outlines, outlines, type Projection, projection } from "../plane/geo";
import { distance, nth, range, type Spot } from "../plane/math";
import { Path, rounded } from "../plane/path";
import { Coast, type Polygon, REACH } from "./coast";

/** How far off the quay ships pass along it. */
export const LANE = { outbound: 112, inbound: 190 };
export const TERMINAL_DEPTH = 340;
const OPEN_WATER = 900;
const ROOM = 100; // between the fairway and any shore

export interface Harbour {
  length: number;
  coast: Coast;
  mapped: boolean;
  /** The sign of x at the end of the quay that ships come in by. */
  seaward: 1 | -1;
  /** Whether they can carry on past the other end. If not, they leave astern. */
  through: boolean;
  /** The way to sea, from the other end of the quay along the inbound lane. */
  fairway: Path;
  /** How far along the fairway the anchorage begins. */
  roads: number;
  /** The x at which a section begins. */
  edge(section: number): number;
}

export function harbour(task: PortTask, map?: GeoJSON | null): Harbour {
  const length = (task.last_section - task.first_section + 1) * task.section_m;
  const edge = (section: number) => (section - task.first_section) * task.section_m - length / 2;
  const real = mappedCoast(task, outlines(map));
  const coast = real ?? new Coast(drawnLand(length));
  const way = (real && wayToSea(real, length)) ?? straightOut(length);
  const beyond = (metres: number) => ({ x: -way.seaward * (length / 2 + metres), z: LANE.outbound });
  const through = !real || real.isClear(beyond(0), beyond(1200), 50);
  return { length, edge, coast, mapped: real !== undefined, through, ...way };
}

type Way = Pick<Harbour, "seaward" | "fairway" | "roads">;

function straightOut(length: number): Way {
  const fairway = new Path([-1, 1].map((end) => ({ x: (end * length) / 2, z: LANE.inbound })));
  return { seaward: 1, fairway, roads: length + 500 };
}

function wayToSea(coast: Coast, length: number): Way | undefined {
  const ways = ([1, -1] as const).flatMap((seaward): Way[] => {
    const inLane = (x: number) => ({ x: seaward * x, z: LANE.inbound });
    const offQuay = ({ x, z }: Spot) =>
      seaward * x < length / 2 + 150 && x * seaward > -length && Math.abs(z) < 700;
    const turns = coast.wayOut(inLane(length / 2 + 250), ROOM, OPEN_WATER, offQuay);
    if (!turns) return [];
    const open = nth(turns, -1);
    const coarse = new Path([
      inLane(length / 2),
      inLane(length / 2 + 250),
      ...turns.slice(1),
      coast.seaward(open, 2000),
    ]);
    // Even steps keep the rounding of a corner close to it.
    const spots = range(Math.floor(coarse.length / 250) + 1).map((step) => coarse.at(step * 250));
    const fairway = new Path([inLane(-length / 2), ...rounded(spots, 3)]);
    return [{ seaward, fairway, roads: fairway.nearest(open).along + 100 }];
  });
  return least(ways, ({ roads }) => roads);
}

function mappedCoast(task: PortTask, drawn: Outlines): Coast | undefined {
  const project = quayFrame(task, drawn);
  if (!project || drawn.polygons.length === 0) return undefined;
  const land = drawn.polygons
    .map((rings) => rings.map((ring) => thinned(ring.map(project))))
    .filter(([outer = []]) => outer.length > 2);
  const coast = new Coast(land.map((rings) => rings.filter((ring) => ring.length > 2)));
  const fits = coast.offshore({ x: 0, z: -100 }) < 0 && coast.offshore({ x: 0, z: LANE.inbound }) > 0;
  return fits ? coast : undefined;
}

/** Leaves out detail too fine to see from the quay, so that a large map costs little. */
function thinned(ring: Spot[]): Spot[] {
  const kept = ring.slice(0, 1);
  for (const spot of ring)
    if (distance(spot, nth(kept, -1)) > Math.max(4, Math.hypot(spot.x, spot.z) / 300)) kept.push(spot);
  return kept;
}

/** The map's line with the quay's code says where the quay is. Without one, the task's site does. */
function quayFrame({ quay, site }: PortTask, drawn: Outlines): Projection | undefined {
  const line = drawn.lines.find(({ properties }) => properties?.code === quay)?.positions;
  if (line) {
    const [from, to] = [nth(line, 0), nth(line, -1)];
    const { x, z } = projection(from)(to);
    const middle = range(2).map((axis) => (nth(from, axis) + nth(to, axis)) / 2);
    return projection(middle, (Math.atan2(x, -z) * 180) / Math.PI);
  }
  if (site?.lon == null || site.lat == null || site.bearing == null) return undefined;
  return projection([site.lon, site.lat], site.bearing);
}

/** A terminal built out from a bay. */
function drawnLand(length: number): Polygon[] {
  const end = length / 2 + 90;
  const far = 4 * REACH;
  const shore = (side: number, ...bends: [number, number][]) =>
    rounded(
      bends.map(([x, z]) => ({ x: side * (end + x), z })),
      3,
    );
  const right = shore(
    1,
    [0, -620],
    [350, -900],
    [1300, -1150],
    [2600, -1000],
    [3600, -1500],
    [5200, -1100],
    [far, -2500],
  );
  const left = shore(-1, [0, -480], [500, -520], [1200, -800], [2600, -500], [4200, -900], [far, -600]);
  const quay = [-end, end].map((x) => ({ x, z: 0 }));
  const inland = [far + end, -far - end].map((x) => ({ x, z: -far }));
  return [[[...left.reverse(), ...quay, ...right, ...inland]]];
}

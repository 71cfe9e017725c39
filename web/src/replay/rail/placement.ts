// Which train is on which track, and where. Every time comes from the verdict; only the tracks are chosen here.

import { group, max } from "d3-array";
import type { Closure, Journey, RailTask, RailVerdict, Run } from "../../generated/rail";
import { clamp, ease, lerp, nth, range, runUp, type Spot } from "../plane/math";
import {
  HALF_STATION,
  type Heading,
  keepsRight,
  type Layout,
  type Road,
  TRAIN,
  trackOffsets,
} from "./layout";

const RUN_UP = 0.3; // minutes to reach full speed
const LEAST_OPEN_TRACKS = 4; // drawn at a point whose tracks are not limited

/** A track at a point, taken for whole minutes from `first` to `last`. */
interface Visit {
  point: number;
  first: number;
  last: number;
  heading: Heading;
  track: number;
  /** How many were on that track already. Never above 0 in a legal plan. */
  crowd: number;
}

/** A set at a point, as one train, and then its way to the next point if it runs on. */
interface Call {
  train: string;
  first: number;
  last: number;
  held: boolean;
  stops: boolean;
  visit: Visit;
  next?: Call;
  /** The minutes for which a closure stops it on the way. */
  halt?: { from: number; to: number };
}

export interface Traffic {
  /** By set, in order of time. */
  calls: Map<string, Call[]>;
  /** How many tracks each point has. */
  tracks: number[];
  outages: { closure: Closure; visit: Visit }[];
}

export interface TrainPlace {
  unit: string;
  train: string;
  along: number;
  heading: Heading;
  held: boolean;
  at: { point: number; track: number; offset: number } | Road;
}

export function traffic(task: RailTask, verdict: RailVerdict): Traffic {
  const calls = new Map(task.units.map(({ id }) => [id, callsOf(id, task, verdict)]));
  const outages = task.closures
    .filter(({ kind }) => kind === "track")
    .map((closure) => {
      const point = task.network.points.findIndex(({ code }) => code === closure.where[0]);
      return { closure, visit: visitOf(point, closure.start, closure.end - 1, -1) };
    });
  const visits = new Set([...outages, ...[...calls.values()].flat()].map(({ visit }) => visit));
  const byPoint = group(visits, ({ point }) => point);
  const tracks = task.network.points.map((point, index) => {
    const here = (byPoint.get(index) ?? []).sort((a, b) => a.first - b.first);
    const count =
      point.kind === "junction" ? 2 : (point.tracks ?? Math.max(LEAST_OPEN_TRACKS, busiest(here)));
    assignTracks(here, count, keepsRight(task, point));
    return count;
  });
  return { calls, tracks, outages };
}

function visitOf(point: number, first: number, last: number, heading: Heading): Visit {
  return { point, first, last, heading, track: 0, crowd: 0 };
}

function callsOf(unit: string, task: RailTask, verdict: RailVerdict): Call[] {
  const stays = verdict.stays
    .filter((stay) => stay.unit === unit)
    .map(({ train, point, first, last }): Call => {
      const visit = visitOf(point, first, last ?? Infinity, 1);
      return { train, first, last: visit.last, held: false, stops: true, visit };
    });
  const running = verdict.journeys.flatMap((journey, index) =>
    journey.unit === unit ? journeyCalls(journey, nth(task.runs, index), task) : [],
  );
  const calls = [...stays, ...running].sort((a, b) => a.first - b.first || Math.sign(a.last - b.last) || 0);
  // A set that arrives, waits and leaves again stays on one track.
  for (const [index, call] of calls.entries()) {
    const before = calls[index - 1]?.visit;
    if (before?.point !== call.visit.point) continue;
    before.last = Math.max(before.last, call.last);
    call.visit = before;
  }
  return calls;
}

function journeyCalls({ train, points, arr, dep, held }: Journey, run: Run, task: RailTask): Call[] {
  const heading = (points[1] ?? Infinity) > (points[0] ?? 0) ? 1 : -1;
  const calls = points.map((point, index): Call => {
    // A run that enters its section as the task starts is in it by then, and takes no track behind it.
    const latest = index === 0 && run.fixed_from !== null && points.length > 1 ? task.start - 0.5 : Infinity;
    const [first, last] = [Math.min(nth(arr, index), latest), Math.min(nth(dep, index), latest)];
    const scheduled = run.stops[run.route.indexOf(nth(task.network.points, point).code)] === true;
    const stops = scheduled || last > first || index === 0 || index === points.length - 1;
    return {
      train,
      first,
      last,
      held: held.includes(point),
      stops,
      visit: visitOf(point, first, last, heading),
    };
  });
  for (const [index, call] of calls.entries()) call.next = calls[index + 1];
  const [behind, ahead] = calls;
  if (run.stuck && run.fixed_from !== null && behind && ahead) {
    const done = clamp(task.start - behind.last, 0, ahead.first - behind.last);
    const toGo = Math.max(1, nth(run.seg, run.fixed_to - 1) - done);
    behind.halt = { from: behind.last + done, to: Math.max(behind.last + done, ahead.first - toGo) };
  }
  return calls;
}

const overlapping = (visits: Visit[], minute: number) =>
  visits.filter(({ first, last }) => first <= minute && minute <= last);

const busiest = (visits: Visit[]) => max(visits, ({ first }) => overlapping(visits, first).length) ?? 0;

/** Taken in order of arrival, any free track will do: none runs short unless the point is over-full. */
function assignTracks(visits: Visit[], count: number, keepRight: boolean): void {
  const freed = range(count).map(() => -Infinity);
  for (const [index, visit] of visits.entries()) {
    const fromRight = visit.heading === 1 ? range(count).reverse() : range(count);
    const choices = keepRight ? fromRight.slice(0, 1) : fromRight;
    visit.track = choices.find((track) => nth(freed, track) < visit.first) ?? nth(choices, 0);
    visit.crowd = overlapping(visits.slice(0, index), visit.first).filter(
      (v) => v.track === visit.track,
    ).length;
    freed[visit.track] = Math.max(nth(freed, visit.track), visit.last);
  }
}

/** Where every set is at a time. */
export function trainsAt(layout: Layout, { calls, tracks }: Traffic, time: number): TrainPlace[] {
  const offsetOf = ({ point, track }: Visit) => nth(trackOffsets(nth(tracks, point)), track);
  // A train with no track of its own stops short, so that the one that it runs into still shows.
  const alongOf = ({ point, heading, crowd }: Visit) =>
    layout.mark(point) - heading * Math.min(crowd, 2) * 0.45 * TRAIN.length;
  return [...calls].flatMap(([unit, all]): TrainPlace[] => {
    const call = all.findLast(({ first }) => first <= time) ?? all[0];
    if (!call) return [];
    const { train, visit, next } = call;
    if (time <= call.last || !next) {
      const at = { point: visit.point, track: visit.track, offset: offsetOf(visit) };
      return [{ unit, train, along: alongOf(visit), heading: visit.heading, held: call.held, at }];
    }
    const heading = next.visit.point > visit.point ? 1 : -1;
    const [low, high] = heading === 1 ? [visit, next.visit] : [next.visit, visit];
    const at = {
      section: low.point,
      low: offsetOf(low),
      lane: layout.lane(low.point, heading),
      high: offsetOf(high),
    };
    const length = Math.abs(alongOf(next.visit) - alongOf(visit));
    const clear = ({ point }: Visit) => {
      const reach = layout.reach(point, low.point);
      return reach > HALF_STATION ? (reach + TRAIN.length / 2) / length : 0;
    };
    const along = lerp(
      alongOf(visit),
      alongOf(next.visit),
      progress(call, next, time, clear(visit), clear(next.visit)),
    );
    return [{ unit, train, along, heading, held: false, at }];
  });
}

/**
 * The share of a section that is behind a train, which slows only for the ends at which it stops.
 *
 * The rules let one train leave a point a minute before another arrives, and switches are drawn far too long.
 * So a train hurries over the shares `behind` and `ahead` at the two ends, to take half a minute over each.
 */
function progress(call: Call, next: Call, time: number, behind: number, ahead: number): number {
  const { from, to } = call.halt ?? { from: time, to: time };
  const elapsed = time - call.last - (clamp(time, from, to) - from);
  const total = next.first - call.last - (to - from);
  const lag = Math.min(RUN_UP, total / 2);
  const covered = (minutes: number) =>
    (call.stops ? runUp(minutes, lag) : minutes) - (next.stops ? runUp(minutes - total + lag, lag) : 0);
  const steady = (minutes: number) => covered(minutes) / covered(total);
  const burst = (minutes: number) => ease(0, 0.6, minutes);
  const extra = (share: number, usual: number) => clamp((share - usual) / (burst(0.5) - 2 * usual), 0, 0.48);
  const [out, back] = [
    extra(behind, Math.min(steady(0.5), 0.4)),
    extra(ahead, Math.min(1 - steady(total - 0.5), 0.4)),
  ];
  return out * burst(elapsed) + back * (1 - burst(total - elapsed)) + (1 - out - back) * steady(elapsed);
}

/** The spot on a train's track that is `ahead` of its middle, measured along the line. */
export function spotOn(layout: Layout, { along, at }: TrainPlace, ahead = 0): Spot {
  return layout.path.at(along + ahead, "point" in at ? at.offset : layout.offset(at, along + ahead));
}

/** Whether a train is about to enter a section from a point, or is just doing so. */
export function isLeaving({ calls }: Traffic, point: number, heading: Heading, time: number): boolean {
  const leaves = ({ visit, next, last }: Call) =>
    visit.point === point && next?.visit.point === point + heading && Math.abs(time - last) <= 1;
  return [...calls.values()].some((all) => all.some(leaves));
}

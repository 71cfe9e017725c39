// Which quay crane stands where. They share one pair of rails, so none may pass another.

import { bisectRight, leastIndex } from "d3-array";
import type { PortTask, PortVerdict } from "../../generated/port";
import { clamp, ease, lerp, nth, range } from "../plane/math";
import type { Harbour } from "./harbour";
import type { Voyage } from "./placement";

export const CRANE_WIDTH = 24;
const SHIFT = 0.4; // the hours that cranes take to move over and lower their booms

export interface CranePlace {
  x: number;
  /** The ship that it works. */
  ship?: Voyage;
  out: boolean;
  /** 0 with the boom up, 1 with it down. */
  lowered: number;
}

/** The cranes from each hour at which something changes. The first shift has no beginning. */
export type Roster = { from: number; cranes: CranePlace[] }[];

interface Job {
  x: number;
  ship: Voyage;
}

export function roster(task: PortTask, verdict: PortVerdict, port: Harbour, all: Voyage[]): Roster {
  const pool = task.rules.crane_pool;
  const changes = [
    ...all.flatMap(({ berth, work }) => (berth && work ? [berth.from, work.until] : [])),
    ...verdict.crane_use.flatMap(({ start, end }) => [start, end]),
  ];
  const parked = range(pool).map(
    (index) => ((index + 0.5) / pool - 0.5) * Math.max(port.length, pool * CRANE_WIDTH),
  );
  const shifts: Roster = [{ from: -Infinity, cranes: parked.map((x) => ({ x, out: false, lowered: 0 })) }];
  for (const from of [...new Set(changes)].sort((a, b) => a - b)) {
    const inService = verdict.crane_use.find(({ start, end }) => start <= from && from < end)?.pool ?? pool;
    // An illegal plan may ask for more cranes than there are, and some ship goes short.
    const jobs = all.flatMap((ship) => jobsOn(ship, from)).slice(0, inService);
    const before = nth(shifts, -1).cranes;
    const cranes = deploy(
      before,
      jobs.sort((a, b) => a.x - b.x),
      port.length / 2 + 70,
    );
    const idle = cranes.filter(({ ship }) => !ship);
    const wasOut = (crane: CranePlace) => Number(nth(before, cranes.indexOf(crane)).out);
    for (const crane of idle.sort((a, b) => wasOut(b) - wasOut(a)).slice(0, pool - inService))
      crane.out = true;
    shifts.push({ from, cranes });
  }
  return shifts;
}

function jobsOn(ship: Voyage, hour: number): Job[] {
  const { berth, work, length } = ship;
  if (!berth || !work || hour < berth.from || hour >= work.until) return [];
  const spacing = clamp((0.8 * length) / work.cranes, CRANE_WIDTH + 2, 62);
  return range(work.cranes).map((index) => ({
    ship,
    x: berth.x + (index - (work.cranes - 1) / 2) * spacing,
  }));
}

/** Gives the jobs to cranes in order, with the least travel that leaves the idle ones room to stand. */
function deploy(before: CranePlace[], jobs: Job[], railEnd: number): CranePlace[] {
  const squeeze = (gap: number, places: number) => 1000 * Math.max(0, places * CRANE_WIDTH - gap);
  let ways = [{ cost: 0, x: -railEnd, chosen: [] as number[] }];
  const bestBefore = (x: number, crane: number) => {
    const costs = ways.map((way) => {
      const places = crane - (way.chosen.at(-1) ?? -1);
      return places > 0 ? way.cost + squeeze(x - way.x, places) : Infinity;
    });
    const best = leastIndex(costs) ?? 0;
    return { cost: nth(costs, best), chosen: nth(ways, best).chosen };
  };
  for (const { x } of jobs) {
    ways = before.map((crane, index) => {
      const { cost, chosen } = bestBefore(x, index);
      return { cost: cost + Math.abs(crane.x - x), x, chosen: [...chosen, index] };
    });
  }
  const { chosen } = bestBefore(railEnd, before.length);
  const cranes = before.map(({ x }, index): CranePlace => {
    const job = jobs[chosen.indexOf(index)];
    return { x, ...job, out: false, lowered: job ? 1 : 0 };
  });
  makeRoom(cranes);
  return cranes;
}

/** Pushes the idle cranes out of the working ones' way. */
function makeRoom(cranes: CranePlace[]): void {
  for (const way of [1, -1]) {
    let limit = -Infinity;
    for (const crane of way === 1 ? cranes : cranes.toReversed()) {
      if (!crane.ship) crane.x = way * Math.max(way * crane.x, limit);
      limit = way * crane.x + CRANE_WIDTH;
    }
  }
}

export function cranesAt(shifts: Roster, time: number): CranePlace[] {
  const index =
    bisectRight(
      shifts.map(({ from }) => from),
      time,
    ) - 1;
  const { cranes } = nth(shifts, index);
  const next = shifts[index + 1];
  if (!next) return cranes;
  const share = ease(next.from - SHIFT, next.from, time);
  return cranes.map((crane, at) => {
    const { x, lowered } = nth(next.cranes, at);
    return { ...crane, x: lerp(crane.x, x, share), lowered: lerp(crane.lowered, lowered, share) };
  });
}

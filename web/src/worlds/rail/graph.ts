/** Where things go on the train graph. */
import { cumsum, pairs } from "d3-array";
import { AXIS_HEIGHT } from "../../chart/axis";
import { type Box, between } from "../../chart/marks";
import { clamp } from "../../format";
import type { Journey, Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { Editing } from "../view";
import { isFor, noOrder, orderOf, type WrittenOrder } from "./orders";

const MARGIN = 18;
const LEAST_GAP = 20;

export interface Distances {
  y(code: string): number;
  height: number;
}

/** Points lie by their kilometres, but never so close that their names would touch. */
export function distances({ network: { points } }: RailTask): Distances {
  const lengths = pairs(points, (a, b) => Math.abs(b.km - a.km));
  const scale = clamp(32 * lengths.length, 240, 330) / (lengths.reduce((a, b) => a + b, 0) || 1);
  const ys = cumsum([
    AXIS_HEIGHT + MARGIN - 4,
    ...lengths.map((km) => Math.round(Math.max(km * scale, LEAST_GAP))),
  ]);
  const byCode = new Map(points.map((point, index) => [point.code, ys[index]]));
  return { y: (code) => byCode.get(code) ?? 0, height: (ys.at(-1) ?? 0) + MARGIN };
}

/** A train at a point. */
export interface Call {
  code: string;
  arr: number;
  dep: number;
  held: boolean;
}

export interface Train {
  run: Run;
  colour: string;
  order: WrittenOrder;
  /** What the simulator carried out. Until it has read the entry, all that is ordered. */
  drawn: Order;
  /** Its entry cannot be drawn or edited until the simulator has read it. */
  unread: boolean;
  /** Only if its entry is as it was simulated. */
  journey?: Journey;
  timetable: Call[];
  /** As simulated. Empty if it is cancelled, and the timetable if nothing has been simulated. */
  calls: Call[];
}

export function colourOf(task: RailTask, unit: string): string {
  return `var(--series-${task.units.findIndex(({ id }) => id === unit) % 8})`;
}

export function trainOf(task: RailTask, run: Run, verdict: RailVerdict | null, editing?: Editing): Train {
  const journey = verdict?.journeys.find(({ train }) => train === run.id);
  const timetable = run.route.map((code, i) => {
    const arr = run.arr[i] ?? run.dep[i] ?? 0;
    return { code, arr, dep: run.dep[i] ?? arr, held: false };
  });
  const calls = journey?.points.map((point, i) => ({
    code: task.network.points[point]?.code ?? "",
    arr: journey.arr[i] ?? 0,
    dep: journey.dep[i] ?? 0,
    held: journey.held.includes(point),
  }));
  const order = orderOf(task, run, verdict, editing);
  const simulated = editing?.isRead(isFor(run)) ?? true;
  return {
    run,
    colour: colourOf(task, run.unit),
    order: order ?? noOrder(run),
    drawn: order && calls && simulated ? carriedOut(run, order, calls) : (order ?? noOrder(run)),
    unread: !order,
    journey: simulated ? journey : undefined,
    timetable,
    calls: calls ?? timetable,
  };
}

/** The simulator ignores whatever in an order breaks a rule, so this goes by where the train ran. */
function carriedOut(run: Run, order: Order, calls: Call[]): Order {
  const [first, last] = [calls[0]?.code ?? null, calls.at(-1)?.code ?? null];
  const holds = calls.filter(({ code, dep, held }) => held && order.hold[code] === dep);
  return {
    train: run.id,
    cancel: !calls.length,
    origin: run.fixed_arr === null && first !== run.route[0] ? first : null,
    to: last === run.route.at(-1) ? null : last,
    hold: Object.fromEntries(holds.map(({ code, dep }) => [code, dep])),
  };
}

export interface Scales {
  x(minute: number): number;
  y(code: string): number;
}

export function pathOf(calls: Call[], { x, y }: Scales): string {
  return calls
    .map(({ code, arr, dep }, i) => `${i ? "L" : "M"}${x(arr).toFixed(1)} ${y(code)}H${x(dep).toFixed(1)}`)
    .join("");
}

export function boxOf({ calls, timetable }: Train, { x, y }: Scales): Box | undefined {
  const drawn = calls.length ? calls : timetable;
  const [first, last] = [drawn[0], drawn.at(-1)];
  return first && last && between(x(first.dep), y(first.code), x(last.arr), y(last.code));
}

/** One train's order: as the simulator read it, or as the chart has written it since. */
import { type Entry, withEntry } from "../../editor/entries";
import type { Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { Editing } from "../view";
import { clock } from "./words";

const isFor = (run: Run) => (entry: Entry) => String(entry.train).trim() === run.id;

export function noOrder(run: Run): Order {
  return { train: run.id, cancel: false, origin: null, to: null, hold: {} };
}

/** Undefined for an entry that is typed in some other form and not yet checked: the page does not guess. */
export function orderOf(
  task: RailTask,
  run: Run,
  verdict: RailVerdict | null,
  editing?: Editing,
): Order | undefined {
  if (editing && !editing.isRead(isFor(run)))
    return asWritten(task, run, editing.entries.find(isFor(run)) ?? {});
  return verdict?.orders.find((order) => order.train === run.id) ?? noOrder(run);
}

/** The order of an entry in just the form that `giveOrder` writes. */
function asWritten(task: RailTask, run: Run, entry: Entry): Order | undefined {
  const { train: _, cancel = false, from = null, to = null, hold = {}, ...others } = entry;
  const onRoute = (code: unknown): code is string | null =>
    code === null || run.route.includes(code as string);
  const holds = Object.entries(hold ?? {}).map(([code, time]): [string, number] => {
    const [, hours, minutes] = /^(\d\d):([0-5]\d)$/.exec(String(time)) ?? [];
    return [code, Number(hours) * 60 + Number(minutes)];
  });
  const earliest = Math.min(task.start, run.dep[0] ?? task.start);
  const plain = !Object.keys(others).length && holds.every(([code, at]) => onRoute(code) && at >= earliest);
  if (!plain || typeof cancel !== "boolean" || !onRoute(from) || !onRoute(to)) return undefined;
  return { train: run.id, cancel, origin: from, to, hold: Object.fromEntries(holds) };
}

/** The first and last positions on its route that an order asks a run to cover. */
export function stretch(run: Run, order: Order): [number, number] {
  const position = (code: string | null) => (code === null ? undefined : run.route.indexOf(code));
  return [Math.max(position(order.origin) ?? 0, run.fixed_to), position(order.to) ?? run.route.length - 1];
}

/** What no order can change: that a run has started or is over, and the positions before `ahead`. */
export function fixed(task: RailTask, run: Run): { started: boolean; over: boolean; ahead: number } {
  const done = task.past?.runs.find(({ train }) => train === run.id);
  const left = done?.left.at(-1);
  return {
    started: run.fixed_arr !== null || left !== undefined,
    over: Boolean(done?.cancelled || done?.ended),
    ahead: left ? run.route.indexOf(left.point) + 1 : run.fixed_to,
  };
}

/** Write an order. A cancelled run keeps the rest of it, but holds at points that it no longer leaves go. */
export function giveOrder(editing: Editing, run: Run, order: Order, gesture?: unknown): void {
  const holds = run.route.slice(...stretch(run, order)).flatMap((code) => {
    const minute = order.hold[code];
    return minute === undefined ? [] : [[code, clock(minute)]];
  });
  const fields = {
    ...(order.cancel && { cancel: true }),
    ...(order.origin && order.origin !== run.route[0] && { from: order.origin }),
    ...(order.to && order.to !== run.route.at(-1) && { to: order.to }),
    ...(holds.length > 0 && { hold: Object.fromEntries(holds) }),
  };
  const entry = Object.keys(fields).length ? { train: run.id, ...fields } : null;
  editing.change(withEntry(editing.entries, isFor(run), entry), gesture);
}

/** The order with a hold at one position. A hold no later than the timetable is none. */
export function withHold(run: Run, order: Order, position: number, minute: number): Order {
  const code = run.route[position] ?? "";
  const { [code]: _, ...others } = order.hold;
  return { ...order, hold: minute > (run.dep[position] ?? 0) ? { ...others, [code]: minute } : others };
}

/** One train's order: as the simulator read it, or as the chart has written it since. */
import { type Entry, withEntry } from "../../editor/entries";
import type { Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { Editing } from "../view";
import { clock } from "./words";

export const isFor = (run: Run) => (entry: Entry) => String(entry.train).trim() === run.id;

export interface WrittenOrder extends Order {
  /** Only if the simulator left the entry out: the fields that could not be read, which an edit keeps. */
  rest?: Entry;
}

export function noOrder(run: Run): Order {
  return { train: run.id, cancel: false, origin: null, to: null, hold: {} };
}

/** Undefined for an entry that is typed in some other form and not yet checked: the page does not guess. */
export function orderOf(
  task: RailTask,
  run: Run,
  verdict: RailVerdict | null,
  editing?: Editing,
): WrittenOrder | undefined {
  const entry = editing?.entries.find(isFor(run));
  if (editing && !editing.isRead(isFor(run))) {
    const { rest, ...order } = asWritten(task, run, entry ?? {});
    return Object.keys(rest).length ? undefined : order;
  }
  const read = verdict?.orders.find((order) => order.train === run.id);
  return read ?? (entry ? asWritten(task, run, entry) : noOrder(run));
}

/** The fields of an entry that are in just the form that `giveOrder` writes, and the rest. */
function asWritten(task: RailTask, run: Run, entry: Entry): Required<WrittenOrder> {
  const { train: _, cancel = false, from = null, to = null, hold = null, ...rest } = entry;
  const order = noOrder(run);
  const onRoute = (code: unknown): code is string | null =>
    code === null || run.route.includes(code as string);
  if (typeof cancel === "boolean") order.cancel = cancel;
  else rest.cancel = cancel;
  if (onRoute(from)) order.origin = from;
  else rest.from = from;
  if (onRoute(to)) order.to = to;
  else rest.to = to;
  if (hold !== null && hold?.constructor !== Object) rest.hold = hold;
  const earliest = Math.min(task.start, run.dep[0] ?? task.start);
  for (const [code, time] of Object.entries(fieldsOf(hold))) {
    const [, hours, minutes] = /^(\d\d):([0-5]\d)$/.exec(String(time)) ?? [];
    const minute = Number(hours) * 60 + Number(minutes);
    if (onRoute(code) && minute >= earliest) order.hold[code] = minute;
    else rest.hold = { ...fieldsOf(rest.hold), [code]: time };
  }
  return { ...order, rest };
}

function fieldsOf(value: unknown): Entry {
  return value?.constructor === Object ? (value as Entry) : {};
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
export function giveOrder(editing: Editing, run: Run, order: WrittenOrder, gesture?: unknown): void {
  const holds = run.route.slice(...stretch(run, order)).flatMap((code) => {
    const minute = order.hold[code];
    return minute === undefined ? [] : [[code, clock(minute)]];
  });
  const fields = {
    ...order.rest,
    ...(order.cancel && { cancel: true }),
    ...(order.origin && order.origin !== run.route[0] && { from: order.origin }),
    ...(order.to && order.to !== run.route.at(-1) && { to: order.to }),
    ...(holds.length > 0 && { hold: { ...fieldsOf(order.rest?.hold), ...Object.fromEntries(holds) } }),
  };
  const entry = Object.keys(fields).length ? { train: run.id, ...fields } : null;
  editing.change(withEntry(editing.entries, isFor(run), entry), gesture);
}

/** The order with a hold at one position. A hold no later than the timetable is none. */
export function withHold(run: Run, order: WrittenOrder, position: number, minute: number): WrittenOrder {
  const code = run.route[position] ?? "";
  const { [code]: _, ...others } = order.hold;
  return { ...order, hold: minute > (run.dep[position] ?? 0) ? { ...others, [code]: minute } : others };
}

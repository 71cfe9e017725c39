/** Reading and rewriting one train's entry in the draft. Whether it is a good order is for the server to say. */
import { type Entry, withEntry } from "../../editor/draft";
import type { Order, RailTask, RailVerdict, Run } from "../../generated/rail";
import type { Editing } from "../view";
import { clock } from "./words";

const DAY = 24 * 60;

const isFor = (run: Run) => (entry: Entry) => String(entry.train).trim() === run.id;

/** The run's order in the draft if there is one, or else in the verdict. */
export function orderOf(task: RailTask, run: Run, verdict: RailVerdict | null, editing?: Editing): Order {
  if (editing) return readOrder(task, run, editing.entries.find(isFor(run)) ?? {});
  return verdict?.orders.find((order) => order.train === run.id) ?? readOrder(task, run, {});
}

function readOrder(task: RailTask, run: Run, entry: Entry): Order {
  const code = (value: unknown) => {
    const said = String(value).trim().toLowerCase();
    const point = task.network.points.find((p) =>
      [p.code, p.name].some((name) => name.toLowerCase() === said),
    );
    return point && run.route.includes(point.code) ? point.code : null;
  };
  const holds = Object.entries(entry.hold ?? {}).flatMap(([point, time]) => {
    const [, hours, minutes] = /^\s*(\d+):(\d\d)/.exec(String(time)) ?? [];
    const minute = Number(hours) * 60 + Number(minutes);
    return code(point) && hours ? [[code(point), minute < task.start - DAY / 2 ? minute + DAY : minute]] : [];
  });
  return {
    train: run.id,
    cancel: String(entry.cancel).toLowerCase() === "true",
    origin: entry.from ? code(entry.from) : null,
    to: entry.to ? code(entry.to) : null,
    hold: Object.fromEntries(holds),
  };
}

/** The first and last positions on its route that an order asks a run to cover. */
export function stretch(run: Run, order: Order): [number, number] {
  const position = (code: string | null) => (code === null ? undefined : run.route.indexOf(code));
  return [position(order.origin) ?? run.fixed_to, position(order.to) ?? run.route.length - 1];
}

/** Write an order. Holds at points that the run no longer leaves from go with it. */
export function giveOrder(editing: Editing, run: Run, order: Order, gesture?: unknown): void {
  const holds = run.route.slice(...stretch(run, order)).flatMap((code) => {
    const minute = order.hold[code];
    return minute === undefined ? [] : [[code, clock(minute)]];
  });
  const fields = order.cancel
    ? { cancel: true }
    : {
        ...(order.origin && { from: order.origin }),
        ...(order.to && { to: order.to }),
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

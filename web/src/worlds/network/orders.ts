/** One train's entry: reading it as an order, changing that, and writing it back. */
import { pairs } from "d3-array";
import { type Entry, withEntry } from "../../editor/entries";
import type { Editing } from "../view";
import { leadingTo, type Operation, type Order, onward, routeThrough, type Train } from "./fleet";

const nameOf = (given: unknown) => (typeof given === "object" ? undefined : String(given).trim());

export const isFor = (train: Train) => (entry: Entry) => nameOf(entry.train) === train.name;

/** A DISPLIB solution has no entries to edit, even when it stands in a list. */
export function ofEntries(editing?: Editing): Editing | undefined {
  return editing?.entries.some((entry) => "events" in entry) ? undefined : editing;
}

/** Undefined for an entry with a fault, which the chart could not rewrite without loss. */
export function orderOf(train: Train, entries: Entry[]): Order | undefined {
  const given = Object.entries(entries.find(isFor(train)) ?? {}).filter(([, it]) => it !== null && it !== "");
  const { train: _, tracks = [], hold = {}, ...others } = Object.fromEntries(given);
  if (Object.keys(others).length || !Array.isArray(tracks) || hold?.constructor !== Object) return undefined;
  const named = (name: unknown) => train.operations.find((it) => it.name === nameOf(name));
  const holds = new Map<Operation, number>();
  for (const [name, time] of Object.entries(hold).filter(([, time]) => time !== null)) {
    const operation = named(name);
    if (!operation || !/^-?\d{1,15}$/.test(nameOf(time) ?? "")) return undefined;
    holds.set(operation, Number(time));
  }
  const through = tracks.map(named);
  const route = through.every((it) => it !== undefined) && routeThrough(train, [...through, ...holds.keys()]);
  return route ? { route, holds } : undefined;
}

/** With no `until`, the train is not held for this operation, but still takes it. */
export function withHold({ route, holds }: Order, operation: Operation, until?: number): Order {
  const others = [...holds].filter(([held]) => held !== operation);
  return { route, holds: new Map(until === undefined ? others : [...others, [operation, until]]) };
}

/** The train takes `other` in place of `taken`, with its hold, and is back on its route as soon as it can be. */
export function withTrack(train: Train, { route, holds }: Order, taken: Operation, other: Operation): Order {
  const reached = new Set([other]);
  for (const it of reached) for (const next of it.successors) reached.add(next);
  const kept = route.filter((it) => it.number < taken.number || (it !== taken && reached.has(it)));
  const changed = routeThrough(train, [...kept, other]) ?? route;
  const moved = [...holds].map(([held, until]) => [held === taken ? other : held, until] as const);
  return { route: changed, holds: new Map(moved.filter(([held]) => changed.includes(held))) };
}

/** Each operation of the route that the train need not take, with one that it could take instead. */
export function alternatives({ route }: Order): { taken: Operation; other: Operation }[] {
  return pairs(route).flatMap(([before, taken]) =>
    before.successors.filter((other) => other !== taken).map((other) => ({ taken, other })),
  );
}

/** Write an order, with only the tracks that it takes to get its route. */
export function giveOrder(editing: Editing, train: Train, order: Order, gesture?: unknown): void {
  const tracks = tracksOf(train, order).map(({ name }) => name);
  const holds = order.route.filter((it) => order.holds.has(it)).map((it) => [it.name, order.holds.get(it)]);
  const fields = {
    ...(tracks.length > 0 && { tracks }),
    ...(holds.length > 0 && { hold: Object.fromEntries(holds) }),
  };
  const entry = Object.keys(fields).length ? { train: train.name, ...fields } : null;
  editing.change(withEntry(editing.entries, isFor(train), entry), gesture);
}

function tracksOf(train: Train, { route, holds }: Order): Operation[] {
  const tracks: Operation[] = [];
  let goal: Operation | undefined;
  for (const [before, taken] of pairs(route).reverse()) {
    if (!goal || holds.has(taken)) goal = taken;
    if (before.successors.length > 1 && onward(before, goal, leadingTo(train, goal, before)) !== taken) {
      goal = taken;
      tracks.unshift(taken);
    }
  }
  return tracks;
}

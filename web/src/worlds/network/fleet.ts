/** A task's trains with every default filled in, and the way that one takes when it is left alone. */
import { group, pairs, sort } from "d3-array";
import type { ComponentJson, Journey, NetworkTask, ResourceJson } from "../../generated/network";

export interface Operation {
  number: number;
  name: string;
  earliest: number;
  latest: number;
  duration: number;
  resources: ResourceJson[];
  successors: Operation[];
}

export interface Train {
  number: number;
  name: string;
  colour: string;
  operations: Operation[];
  deadlines: ComponentJson[];
}

/** The operations that a train takes, and the times before which it does not start some of them. */
export interface Order {
  route: Operation[];
  holds: Map<Operation, number>;
}

export function fleetOf({ trains, objective, names }: NetworkTask): Train[] {
  const deadlines = group(objective, ({ train }) => train);
  return trains.map((given, train) => {
    const operations = given.map(
      (it, number): Operation => ({
        number,
        name: names?.operations[train]?.[number] ?? String(number),
        earliest: it.start_lb ?? 0,
        latest: it.start_ub ?? Infinity,
        duration: it.min_duration ?? 0,
        resources: it.resources ?? [],
        successors: [],
      }),
    );
    for (const it of operations)
      it.successors = given[it.number]?.successors.flatMap((next) => operations[next] ?? []) ?? [];
    return {
      number: train,
      name: names?.trains[train] ?? String(train),
      colour: `var(--series-${train % 8})`,
      operations,
      deadlines: deadlines.get(train) ?? [],
    };
  });
}

/** What the simulator will make of an order. An episode must show that without spending a check. */
export function journeyOf(train: Train, { route, holds }: Order): Journey {
  let ready = 0;
  const starts = route.map((operation) => {
    const start = Math.max(ready, operation.earliest, holds.get(operation) ?? 0);
    ready = start + operation.duration;
    return start;
  });
  return { train: train.number, route: route.map(({ number }) => number), starts };
}

/** The route that uses all of `through`, if there is one. */
export function routeThrough(train: Train, through: Operation[]): Operation[] | undefined {
  const route = train.operations.slice(0, 1);
  const goals = sort(new Set([...route, ...through, ...train.operations.slice(-1)]), (it) => it.number);
  for (const [start, goal] of pairs(goals)) {
    const leading = leadingTo(train, goal, start);
    for (let here: Operation | undefined = start; here !== goal; route.push(here)) {
      here = onward(here, goal, leading);
      if (!here) return undefined;
    }
  }
  return route;
}

/** The next named operation if it can follow at once, or else the first successor that leads to it. */
export function onward(here: Operation, goal: Operation, leading: Set<Operation>): Operation | undefined {
  return here.successors.includes(goal) ? goal : here.successors.find((next) => leading.has(next));
}

/** The operations from `start` on that have a way to `goal`. */
export function leadingTo(train: Train, goal: Operation, start: Operation): Set<Operation> {
  const leading = new Set([goal]);
  for (const it of train.operations.slice(start.number, goal.number).reverse())
    if (it.successors.some((next) => leading.has(next))) leading.add(it);
  return leading;
}

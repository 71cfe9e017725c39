import { describe, expect, it } from "vitest";
import type { Entry } from "../../editor/entries";
import type { NetworkTask, NetworkVerdict } from "../../generated/network";
import { cases } from "../../replay/testing";
import { journeyOf, type Order, type Train } from "./fleet";
import { networkOf } from "./network";
import { alternatives, giveOrder, orderOf, withTrack } from "./orders";

const { packed, tiny } = cases<NetworkTask, NetworkVerdict>("network");
const ordered = [...packed, ...tiny].flatMap(({ task, plans, verdicts }) =>
  plans.flatMap((plan, at) =>
    networkOf(task).fleet.map((train) => ({ train, order: orderOf(train, plan), verdict: verdicts[at] })),
  ),
);

function rewritten(train: Train, order: Order): Order | undefined {
  let entries: Entry[] = [];
  const change = (changed: Entry[]) => {
    entries = changed;
  };
  giveOrder({ entries, change, isRead: () => false }, train, order);
  return orderOf(train, entries);
}

describe("an entry", () => {
  it("is drawn as the simulator runs it, and one that it leaves out is not read", () => {
    expect(ordered.filter(({ order }) => !order).length).toBeGreaterThan(0);
    for (const { train, order, verdict } of ordered)
      if (order) expect(journeyOf(train, order)).toEqual(verdict?.journeys[train.number]);
      else expect(verdict?.problems).not.toEqual([]);
  });

  it("takes any other track, keeps the way there, and is written so", () => {
    const changes = ordered.flatMap(({ train, order }) =>
      order ? alternatives(order).map((choice) => ({ train, order, ...choice })) : [],
    );
    const numbers = (order?: Order) => order?.route.map(({ number }) => number) ?? [];
    expect(changes.length).toBeGreaterThan(500);
    for (const { train, order, taken, other } of changes) {
      const changed = withTrack(train, order, taken, other);
      const at = order.route.indexOf(taken);
      expect(numbers(changed).slice(0, at + 1)).toEqual([...numbers(order).slice(0, at), other.number]);
      expect(journeyOf(train, rewritten(train, changed) ?? order)).toEqual(journeyOf(train, changed));
    }
  });
});

it("gives each resource one row, and only an invented network a layout", () => {
  for (const { task } of [...packed, ...tiny]) {
    const { rows, layout } = networkOf(task);
    const used = task.trains.flat().flatMap((it) => it.resources?.map(({ resource }) => resource) ?? []);
    expect([...rows.keys()].toSorted()).toEqual([...new Set(used)].toSorted());
    expect(Boolean(layout)).toBe(Boolean(task.names));
  }
});

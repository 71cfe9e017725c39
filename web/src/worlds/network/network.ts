/** What the pictures need of a task, and of a plan for it. A large one is worked out only once. */
import { extent, max, median, min, sort } from "d3-array";
import type { Span } from "../../chart/stage";
import type { Journey, NetworkTask, NetworkVerdict } from "../../generated/network";
import type { Editing } from "../view";
import { fleetOf, journeyOf, type Operation, routeThrough, type Train } from "./fleet";
import { type Layout, layoutOf, type Part, type Track } from "./layout";
import { isFor, ofEntries, orderOf } from "./orders";

// Past this many times the span of the empty plan, a plan is only absurd.
const MOST_OVERRUN = 50;

export interface Network {
  fleet: Train[];
  /** Only an invented network has one. */
  layout?: Layout;
  /** Each resource's row on the chart, in their order. */
  rows: Map<string, number>;
  /** How long an operation typically takes. */
  stepTime: number;
  /** What the trains do with no orders. */
  unordered: Run[];
}

export interface Step {
  operation: Operation;
  /** When it could start, were the train not held. */
  free: number;
  start: number;
  /** The last step has no end. */
  end: number;
  /** Of the resource that it runs onto. One with no resource borrows its neighbour's. */
  row: number;
}

/** A train as it is drawn. */
export interface Run {
  train: Train;
  steps: Step[];
  /** From when it could first move. A real train may be outside the network for hours. */
  times: Span;
  /** When it has let go of every resource, which may be never. */
  gone: number;
  rows: Span;
}

const networks = new WeakMap<NetworkTask, Network>();

export function networkOf(task: NetworkTask): Network {
  const known = networks.get(task);
  if (known) return known;
  const fleet = fleetOf(task);
  const layout = task.names ? layoutOf(fleet) : undefined;
  const names = layout ? alongLines(layout) : alongRoutes(fleet);
  const rows = new Map(names.map((name, row) => [name, row]));
  const unordered = fleet.map((train) =>
    runOf(train, journeyOf(train, { route: routeThrough(train, []) ?? [], holds: new Map() }), rows),
  );
  const steps = unordered.flatMap((run) => run.steps);
  const stepTime = median(steps, ({ operation }) => operation.duration || null) ?? 1;
  const network = { fleet, layout, rows, stepTime, unordered };
  networks.set(task, network);
  return network;
}

/** The tracks from west to east, and each crossing on its side of the hub. */
function alongLines({ hub, west, east }: Layout): string[] {
  const tracksOf = (parts: Part[]) => parts.flatMap(({ tracks }) => tracks);
  const [inward, outward] = [tracksOf(west.flatMap((line) => line.toReversed())), tracksOf(east.flat())];
  const own = (tracks: Track[]) => tracks.filter((it) => it.resources.has(it.name)).map(({ name }) => name);
  const all = new Set(own([...inward, ...hub.tracks, ...outward]));
  const crossings = (tracks: Track[]) =>
    sort(tracks.flatMap(({ resources }) => [...resources].filter((name) => !all.has(name))));
  const order = [own(inward), crossings(inward), own(hub.tracks), crossings([...hub.tracks, ...outward])];
  return [...new Set([...order.flat(), ...own(outward)])];
}

/** Along the longest train's way. Each other way, turned to run alike, adds its own where it parts. */
function alongRoutes(fleet: Train[]): string[] {
  let rows = new Map<string, number>();
  for (const { operations } of sort(fleet, (train) => -train.operations.length)) {
    const names = [...new Set(operations.flatMap((it) => it.resources.map(({ resource }) => resource)))];
    const known = names.flatMap((name) => rows.get(name) ?? []);
    if (known.length === names.length) continue;
    if ((known[0] ?? 0) > (known.at(-1) ?? 0)) names.reverse();
    let after = (min(known) ?? rows.size) - 1;
    for (const name of names) {
      after = Math.max(after, rows.get(name) ?? after);
      if (!rows.has(name)) rows.set(name, after + 0.5);
    }
    rows = new Map(sort(rows, ([, row]) => row).map(([name], row) => [name, row]));
  }
  return [...rows.keys()];
}

/** The row of the first resource that an operation has and `other` has not. */
export function newRow(rows: Network["rows"], operation: Operation, other?: Operation): number | undefined {
  const taken = operation.resources.find(
    (it) => !other?.resources.some((had) => had.resource === it.resource),
  );
  return taken && rows.get(taken.resource);
}

function runOf(train: Train, { route, starts }: Journey, rows: Network["rows"]): Run {
  const operations = route.flatMap((number) => train.operations[number] ?? []);
  const entered = operations.map((operation, at) => newRow(rows, operation, operations[at - 1]));
  let row = entered.find((row) => row !== undefined) ?? 0;
  let ready = 0;
  const steps = operations.map((operation, at) => {
    const [free, start] = [Math.max(ready, operation.earliest), starts[at] ?? 0];
    ready = start + operation.duration;
    row = entered[at] ?? row;
    return { operation, free, start, end: starts[at + 1] ?? Infinity, row };
  });
  const first = steps.find(({ operation }) => operation.resources.length) ?? steps[0];
  const uses = steps.flatMap(({ operation, end }) => operation.resources.map((use) => ({ use, end })));
  const [top = 0, bottom = 0] = extent(uses, ({ use }) => rows.get(use.resource));
  const gone = max(uses, ({ use, end }) => end + (use.release_time ?? 0)) ?? Infinity;
  const from = Math.min(first?.free ?? 0, first?.start ?? 0);
  return { train, steps, times: [from, max(starts) ?? from], gone, rows: [top, bottom] };
}

const drawn = new WeakMap<object, { verdict: NetworkVerdict | null; runs: Run[] }>();

/** As simulated, but for entries that have changed since. A train whose events make no route is left out. */
export function runsOf(task: NetworkTask, verdict: NetworkVerdict | null, editing?: Editing): Run[] {
  const key = editing ?? verdict ?? task;
  const known = drawn.get(key);
  if (known?.verdict === verdict) return known.runs;
  const { rows, unordered } = networkOf(task);
  const simulated = new Map(verdict?.journeys.map((journey) => [journey.train, journey]));
  const draft = ofEntries(editing);
  const runs = unordered.flatMap((alone) => {
    const { train } = alone;
    if (verdict && (!draft || draft.isRead(isFor(train)))) {
      const journey = simulated.get(train.number);
      return journey ? runOf(train, journey, rows) : [];
    }
    const order = draft?.entries.some(isFor(train)) && orderOf(train, draft.entries);
    return order ? runOf(train, journeyOf(train, order), rows) : alone;
  });
  drawn.set(key, { verdict, runs });
  return runs;
}

export function firstMove(task: NetworkTask): number {
  return min(networkOf(task).unordered, ({ times }) => times[0]) ?? 0;
}

export function span(task: NetworkTask, verdict: NetworkVerdict | null, editing?: Editing): Span {
  const { unordered } = networkOf(task);
  const first = firstMove(task);
  const due = (max(unordered, ({ times }) => times[1]) ?? first) + 1;
  const end = max(runsOf(task, verdict, editing), ({ times }) => times[1]) ?? due;
  // In whole steps, so that most edits leave the scale as it is.
  const step = Math.ceil((due - first) / 8);
  const steps = Math.ceil(
    (Math.min(Math.max(end, due), due + MOST_OVERRUN * (due - first)) - first) / step + 0.3,
  );
  return [first - Math.ceil((steps * step) / 50), first + steps * step];
}

export function stepAt({ steps }: Run, time: number): Step | undefined {
  return steps.findLast(({ start }) => start <= time) ?? steps[0];
}

import "./rail.css";
import { sum } from "d3-array";
import type { Journey, RailTask, RailVerdict } from "../../generated/rail";
import type { WorldView } from "../view";
import { Chart } from "./Chart";
import { Legend } from "./Legend";
import { Tools } from "./Tools";
import { clock, outcome } from "./words";

// Past this, a plan is only absurd, and the chart would shrink to nothing for it.
const MOST_OVERRUN = 240;

function span(task: RailTask, verdict: RailVerdict | null): [number, number] {
  const due = Math.max(task.end, ...task.runs.map((run) => run.arr.at(-1) ?? 0));
  const ends = [
    ...(verdict?.journeys.map((journey) => journey.arr.at(-1) ?? 0) ?? []),
    ...(verdict?.violations.map((violation) => violation.first) ?? []),
  ];
  return [task.start, Math.ceil((Math.min(Math.max(due, ...ends), due + MOST_OVERRUN) + 3) / 10) * 10];
}

/** The verdict prices unserved stops as a whole, and each run gets its share. */
function cost(verdict: RailVerdict, journey: Journey): number {
  const unserved = sum(verdict.journeys, ({ unserved }) => unserved);
  return (
    journey.delay + journey.handed_on + (unserved && (verdict.unserved_cost * journey.unserved) / unserved)
  );
}

export const view: WorldView<RailTask, RailVerdict> = {
  firstDraft: () => [],
  costs: (_, verdict) =>
    verdict.journeys.map((journey) => ({
      id: journey.train,
      label: journey.train,
      cost: cost(verdict, journey),
      note: outcome(journey),
    })),
  costParts: (verdict) => [
    { label: "Delay", cost: verdict.delay_cost },
    { label: "Unserved", cost: verdict.unserved_cost },
    { label: "Handed on", cost: verdict.handed_on_cost },
  ],
  blamed: (violation) => violation.trains[0],
  picture: {
    title: ({ network, day, start, end }) =>
      `${network.name || "The line"}, ${day}, ${clock(start)}\u2060–\u2060${clock(end)}`,
    span,
    clock: (_, time) => clock(time),
    speeds: [0.25, 1, 4, 15].map((rate) => ({ rate, label: `${rate * 60}×` })),
    Chart,
    Legend,
    Tools,
    loadReplay: () => import("../../replay/rail"),
  },
};

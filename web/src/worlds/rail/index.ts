import "./rail.css";
import type { RailTask, RailVerdict } from "../../generated/rail";
import type { WorldView } from "../view";
import { About } from "./About";
import { Chart } from "./Chart";
import { Legend } from "./Legend";
import { Tools } from "./Tools";
import { blamed, clock, outcome } from "./words";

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

export const view: WorldView<RailTask, RailVerdict> = {
  goal:
    "Hold, turn or cancel trains until no rule is broken, at the least cost. " +
    "Each minute late at a stop costs, and a stop that is not served costs much more.",
  firstDraft: () => [],
  describe: (_, verdict, id) => {
    const journey = verdict.journeys.find(({ train }) => train === id);
    return { label: id, note: journey ? outcome(journey) : "" };
  },
  blamed,
  picture: {
    title: ({ network, day, start, end }) =>
      `${network.name || "The line"}, ${day}, ${clock(start)}\u2060–\u2060${clock(end)}`,
    span,
    now: (task) => task.past?.now,
    clock: (_, time) => clock(time),
    speeds: [0.25, 1, 4, 15].map((rate) => ({ rate, label: `${rate * 60}×` })),
    Chart,
    Legend,
    About,
    Tools,
    help: {
      pointer: "Drag a dot to the right to hold a train there. Pick a train to turn or cancel it.",
      keys: [
        ["Enter", "its departures"],
        ["↑ ↓", "another one"],
        ["← →", "hold (Shift: 5 min)"],
        ["Delete", "no hold"],
      ],
    },
    loadReplay: () => import("../../replay/rail"),
  },
};

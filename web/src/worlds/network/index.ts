import "./network.css";
import type { NetworkTask, NetworkVerdict } from "../../generated/network";
import type { WorldView } from "../view";
import { About, labelOf, outcome, unitOf } from "./About";
import { blamed, Chart } from "./Chart";
import { Legend } from "./Legend";
import { firstMove, networkOf, runsOf, span } from "./network";
import { Tools } from "./Tools";

export const view: WorldView<NetworkTask, NetworkVerdict> = {
  goal:
    "Hold trains, or send them over other tracks, until no two have one resource at once. " +
    "A train keeps its track while it waits, and pays for being late.",
  firstDraft: () => [],
  describe: (task, verdict, id) => {
    const run = runsOf(task, verdict).find(({ train }) => train.name === id);
    return { label: labelOf(task, id), note: run ? outcome(task, run) : "no route" };
  },
  blamed,
  picture: {
    title: (task) => {
      const { layout } = networkOf(task);
      if (!layout) return task.task_id;
      const ends = [...layout.west, ...layout.east].map((line) => line.at(-1)?.name);
      return ends.length === 2
        ? `The line from ${ends.join(" to ")}`
        : `The lines through ${layout.hub.name}`;
    },
    span,
    now: firstMove,
    clock: (task, time) => `${Math.floor(time)} ${unitOf(task)}`,
    speeds: [1, 4, 15, 60, 600].map((rate) => ({ rate, label: `${rate} a second` })),
    Chart,
    Legend,
    About,
    Tools,
    help: {
      pointer:
        "Pick a train. Drag a dot to the right to hold it there, or click an outline to take that track.",
      keys: [
        ["Enter", "its dots"],
        ["↑ ↓", "another one"],
        ["← →", "hold (Shift: more)"],
        ["T", "other track"],
        ["Delete", "no hold"],
      ],
    },
  },
};

import "./port.css";
import type { PortTask, PortVerdict } from "../../generated/port";
import type { WorldView } from "../view";
import { About } from "./About";
import { plannedEntry } from "./berths";
import { Chart } from "./Chart";
import { Legend } from "./Legend";
import { Tools } from "./Tools";
import { clock, day, now, outcome, plainNews, shipLabel } from "./words";

function span(task: PortTask, verdict: PortVerdict | null): [number, number] {
  const due = Math.max(24, ...task.ships.map((ship) => Math.max(ship.due, ship.arrival + ship.handling)));
  const last = Math.max(due, ...(verdict?.stays.map((stay) => stay.departure) ?? []));
  // Past three times the horizon a plan is only absurd, and the chart would shrink to nothing for it.
  return [0, Math.ceil((Math.min(last, 3 * due) + 2) / 12) * 12];
}

export const view: WorldView<PortTask, PortVerdict> = {
  goal:
    "Give each ship an hour, a place on the quay and cranes so that no rule is broken, at the least cost. " +
    "Each hour that a ship leaves late costs, and so does moving it from its planned place.",
  firstDraft: (task) => task.ships.map((ship) => plannedEntry(task, ship)),
  describe: (task, verdict, id) => {
    const ship = task.ships.find((ship) => String(ship.id) === id);
    const stay = verdict.stays.find((stay) => stay.ship === ship?.id);
    return ship
      ? { label: shipLabel(ship), note: outcome(ship, stay) }
      : { label: id, note: "not yet announced" };
  },
  blamed: (violation) => violation.ships.map(String),
  plainNews,
  picture: {
    title: (task) =>
      `${[`Quay ${task.quay}`, task.terminal].filter(Boolean).join(", ")}, from ${day(task, 0)}`,
    span,
    now,
    clock,
    speeds: [0.25, 1, 4, 12].map((rate) => ({ rate, label: rate < 1 ? "15 min/s" : `${rate} h/s` })),
    Chart,
    Legend,
    About,
    Tools,
    help: {
      pointer: "Drag a ship to move it. Pick one to change its cranes.",
      keys: [
        ["← →", "an hour (Shift: 6)"],
        ["↑ ↓", "a section"],
        ["+ −", "a crane"],
      ],
    },
    loadReplay: () => import("../../replay/port"),
  },
};

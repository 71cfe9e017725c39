import "./port.css";
import type { PortTask, PortVerdict } from "../../generated/port";
import type { WorldView } from "../view";
import { plannedEntry } from "./berths";
import { Chart } from "./Chart";
import { Legend } from "./Legend";
import { Tools } from "./Tools";
import { clock, day, outcome, shipLabel } from "./words";

function span(task: PortTask, verdict: PortVerdict | null): [number, number] {
  const due = Math.max(24, ...task.ships.map((ship) => Math.max(ship.due, ship.arrival + ship.handling)));
  const last = Math.max(due, ...(verdict?.stays.map((stay) => stay.departure) ?? []));
  // Past three times the horizon a plan is only absurd, and the chart would shrink to nothing for it.
  return [0, Math.ceil((Math.min(last, 3 * due) + 2) / 12) * 12];
}

export const view: WorldView<PortTask, PortVerdict> = {
  firstDraft: (task) => task.ships.map((ship) => plannedEntry(task, ship)),
  costs: (task, verdict) =>
    task.ships.map((ship) => {
      const stay = verdict.stays.find((stay) => stay.ship === ship.id);
      return {
        id: String(ship.id),
        label: shipLabel(ship),
        cost: stay?.cost ?? 0,
        note: outcome(ship, stay),
      };
    }),
  costParts: (verdict) => [
    { label: "Delay", cost: verdict.delay_cost },
    { label: "Berth changes", cost: verdict.cost - verdict.delay_cost },
  ],
  blamed: (violation) => violation.ships[0]?.toString(),
  picture: {
    title: (task) =>
      `${[`Quay ${task.quay}`, task.terminal].filter(Boolean).join(", ")}, from ${day(task, 0)}`,
    span,
    clock,
    speeds: [0.25, 1, 4, 12].map((rate) => ({ rate, label: rate < 1 ? "15 min/s" : `${rate} h/s` })),
    Chart,
    Legend,
    Tools,
    loadReplay: () => import("../../replay/port"),
  },
};

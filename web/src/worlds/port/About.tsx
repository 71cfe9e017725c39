import { count } from "../../format";
import type { PortTask, PortVerdict } from "../../generated/port";
import type { ChartProps } from "../view";
import { berthOf } from "./berths";
import { outcome, shipLabel } from "./words";

export function About({ task, verdict, editing, id }: ChartProps<PortTask, PortVerdict> & { id: string }) {
  const ship = task.ships.find((ship) => String(ship.id) === id);
  if (!ship) return null;
  const { stay, hour, section, cranes, missing, unsure, frozen } = berthOf(task, ship, verdict, editing);
  const place = `at ${hour} h on ${section}–${section + ship.sections - 1}, ${count(cranes, "crane")}`;
  return (
    <>
      <b>
        {shipLabel(ship)} <span class="muted">{Math.round(ship.length_m)} m</span>
      </b>
      <p>
        Arrives at {ship.arrival} h, due out at {ship.due} h
        {ship.berth_deadline !== null && `, to berth by ${ship.berth_deadline} h`}
        {ship.weight > 1 && `, weight ${ship.weight}`}
      </p>
      {!missing && <p>{frozen ? `Berthed ${place}, which cannot be changed` : `Berths ${place}`}</p>}
      {!missing && hour < ship.arrival && (
        <p class="error">That is {ship.arrival - hour} h before it arrives</p>
      )}
      {verdict && !unsure && <p class="muted">{`Cost ${stay?.cost ?? 0}: ${outcome(ship, stay)}`}</p>}
    </>
  );
}

import { range } from "d3-array";
import { Select } from "../../components/Select";
import type { PortTask, PortVerdict } from "../../generated/port";
import type { ChartProps, Editing } from "../view";
import { type Berth, berthOf, moveShip } from "./berths";
import { shipLabel } from "./words";

export function Tools({
  task,
  verdict,
  stage,
  editing,
}: ChartProps<PortTask, PortVerdict> & { editing: Editing }) {
  const ship = task.ships.find(({ id }) => String(id) === stage.selected.value);
  const ships = task.ships.map((ship) => ({ value: String(ship.id), label: shipLabel(ship) }));
  return (
    <>
      <Select
        bare
        label="Ship"
        value={ship ? String(ship.id) : ""}
        options={[{ value: "", label: "Pick a ship" }, ...ships]}
        onChange={(id) => {
          stage.selected.value = id || null;
        }}
      />
      {ship ? (
        <Fields berth={berthOf(task, ship, verdict, editing)} editing={editing} />
      ) : (
        <span class="hint">Drag a ship to move it. Pick one to change its cranes.</span>
      )}
    </>
  );
}

function Fields({ berth, editing }: { berth: Berth; editing: Editing }) {
  const { ship } = berth;
  const field = (label: string, key: "hour" | "section") => (
    <label class="field">
      <span>{label}</span>
      <input
        type="number"
        value={berth[key]}
        onChange={({ currentTarget: { valueAsNumber } }) =>
          Number.isInteger(valueAsNumber) && moveShip(editing, berth, { [key]: valueAsNumber })
        }
      />
    </label>
  );
  const choices = [...new Set([...range(ship.min_cranes, ship.max_cranes + 1), berth.cranes])].map(String);
  return (
    <>
      {field("Hour", "hour")}
      {field("Section", "section")}
      <Select
        label="Cranes"
        value={String(berth.cranes)}
        options={choices.map((value) => ({ value, label: value }))}
        onChange={(cranes) => moveShip(editing, berth, { cranes: Number(cranes) })}
      />
      <span class="hint">
        Arrives at {ship.arrival} h, due out at {ship.due} h
      </span>
    </>
  );
}

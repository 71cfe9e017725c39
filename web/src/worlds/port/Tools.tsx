import { range } from "d3-array";
import { useRef, useState } from "preact/hooks";
import { Picker, Select } from "../../components/Select";
import type { PortTask, PortVerdict } from "../../generated/port";
import type { ChartProps } from "../view";
import { type Berthing, berthOf, moveShip } from "./berths";
import { shipLabel } from "./words";

export function Tools({ task, verdict, stage, editing }: ChartProps<PortTask, PortVerdict>) {
  const ship = task.ships.find(({ id }) => String(id) === stage.selection.value.id);
  const ships = task.ships.map((ship) => ({ value: String(ship.id), label: shipLabel(ship) }));
  const berth = ship && berthOf(task, ship, verdict, editing);
  const open = editing && berth && !berth.frozen;
  const move = (change: Partial<Berthing>, gesture?: unknown) =>
    open && moveShip(editing, berth, change, gesture);
  const field = (label: string, name: "hour" | "section") => (
    <NumberField
      key={`${name} ${ship?.id}`}
      label={label}
      value={berth?.[name]}
      disabled={!open}
      onType={(value, gesture) => move({ [name]: value }, gesture)}
    />
  );
  const cranes = berth ? [...new Set([...range(ship.min_cranes, ship.max_cranes + 1), berth.cranes])] : [];
  return (
    <>
      <Picker label="Ship" options={ships} stage={stage} />
      {field("Hour", "hour")}
      {field("Section", "section")}
      <Select
        label="Cranes"
        value={String(berth?.cranes)}
        options={cranes.map(String).map((value) => ({ value, label: value }))}
        disabled={!open}
        onChange={(cranes) => move({ cranes: Number(cranes) })}
      />
    </>
  );
}

interface FieldProps {
  label: string;
  value?: number;
  disabled: boolean;
  onType(value: number, gesture: unknown): void;
}

/** Each key goes into the draft at once, so nothing waits for a blur that comes after another ship is picked. */
function NumberField({ label, value, disabled, onType }: FieldProps) {
  const [halfTyped, setHalfTyped] = useState<string>();
  const gesture = useRef({});
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="number"
        value={halfTyped ?? value ?? ""}
        disabled={disabled}
        onInput={({ currentTarget: { value, valueAsNumber } }) => {
          setHalfTyped(Number.isInteger(valueAsNumber) ? undefined : value);
          if (Number.isInteger(valueAsNumber)) onType(valueAsNumber, gesture.current);
        }}
        onBlur={() => {
          setHalfTyped(undefined);
          gesture.current = {};
        }}
      />
    </label>
  );
}

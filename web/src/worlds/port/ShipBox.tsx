import { drag, pickable } from "../../chart/drag";
import type { Box } from "../../chart/marks";
import type { Stage } from "../../chart/stage";
import { clamp, classes, count, fitted } from "../../format";
import type { PortTask } from "../../generated/port";
import type { Editing } from "../view";
import { type Berth, boxOf, moveShip, type Scales } from "./berths";

export const FLAG = "M0 6V-6l7 3-7 3";
const GRIP = "M0 0h0M3.5 0h0M0 3.5h0M3.5 3.5h0M0 7h0M3.5 7h0";

interface Props {
  task: PortTask;
  berth: Berth;
  scales: Scales;
  stage: Stage;
  editing?: Editing;
}

export function ShipBox(props: Props) {
  const { berth, scales, stage, editing } = props;
  const { ship, hour, worked, leaves, frozen } = berth;
  const { x } = scales;
  const id = String(ship.id);
  const from = (start: number, end: number) => boxOf(berth, scales, start, end);
  const box = from(hour, leaves);
  const middle = box.y + box.height / 2;
  const flags = {
    ship: true,
    urgent: ship.weight > 1 || ship.berth_deadline !== null,
    missing: berth.missing,
    unsure: berth.unsure,
    lit: stage.hovered.value === id,
    selected: stage.selection.value.id === id,
    movable: editing && !frozen,
    frozen,
  };
  return (
    <g
      class={classes(flags)}
      aria-label={`Ship ${id}, ${ship.name}`}
      {...pickable(stage, id)}
      {...(editing && !frozen && movable(props, editing))}
    >
      {hour !== ship.arrival && (
        <path class="wait" d={`M${x(ship.arrival)} ${middle - 4}v8m0-4H${x(hour)}`} />
      )}
      <rect class="hull" {...box} rx="3" />
      {!berth.missing && leaves > ship.due && (
        <rect class="late" {...from(Math.max(hour, ship.due), leaves)} rx="3" />
      )}
      {leaves > worked && <rect class="limited" {...from(worked, leaves)} rx="3" />}
      <rect class="edge" {...box} rx="3" />
      {flags.movable && box.width > 24 && box.height > 18 && (
        <path class="grips" d={GRIP} transform={`translate(${box.x + 4} ${box.y + 5})`} />
      )}
      <BoxLabel
        box={box}
        id={id}
        name={ship.name}
        detail={berth.missing ? "not placed" : count(berth.cranes, "crane")}
      />
    </g>
  );
}

export function Deadline({ berth: { ship, section }, scales: { x, y } }: Pick<Props, "berth" | "scales">) {
  if (ship.berth_deadline === null) return null;
  return (
    <path class="deadline" d={FLAG} transform={`translate(${x(ship.berth_deadline)} ${y(section) - 3})`} />
  );
}

function movable({ task, berth, scales: { x, y }, stage }: Props, editing: Editing) {
  const { ship } = berth;
  const shift = (hours: number, sections: number, gesture?: unknown) => {
    const section = clamp(
      berth.section + sections,
      task.first_section,
      task.last_section + 1 - ship.sections,
    );
    moveShip(editing, berth, { hour: Math.max(berth.hour + hours, task.past?.now ?? 0), section }, gesture);
  };
  const addCranes = (more: number) =>
    moveShip(editing, berth, { cranes: clamp(berth.cranes + more, ship.min_cranes, ship.max_cranes) });
  return {
    onPointerDown: (event: PointerEvent) => {
      // A finger moves only the ship that it has picked, so that a crowded chart can still be panned.
      if (event.pointerType === "touch" && stage.selection.peek().id !== String(ship.id)) return;
      drag(event, stage, (dx, dy) =>
        shift(Math.round(dx / (x(1) - x(0))), Math.round(dy / (y(1) - y(0))), event),
      );
    },
    onKeyDown: (event: KeyboardEvent) => {
      const hours = event.shiftKey ? 6 : 1;
      const action = {
        ArrowLeft: () => shift(-hours, 0),
        ArrowRight: () => shift(hours, 0),
        ArrowUp: () => shift(0, -1),
        ArrowDown: () => shift(0, 1),
        "+": () => addCranes(1),
        "=": () => addCranes(1),
        "-": () => addCranes(-1),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    },
  };
}

/** As much of a name as fits in a box. One too narrow for that shows only the id. */
export function BoxLabel({
  box,
  id = "",
  name,
  detail = "",
}: {
  box: Box;
  id?: string;
  name: string;
  detail?: string;
}) {
  const room = box.width - 8;
  const lines =
    room >= 34
      ? [id, fitted(name, room, 6.3), 5.4 * detail.length <= room ? detail : ""]
      : [box.width >= 6 * id.length ? id : ""];
  const shown = lines.filter(Boolean).slice(0, Math.floor((box.height - 2) / 12));
  return (
    <text class="label" y={box.y + box.height / 2 - 6 * shown.length - 2.5}>
      {shown.map((line, index) => (
        <tspan key={index} class={classes({ id: line === id })} x={box.x + box.width / 2} dy="12">
          {line}
        </tspan>
      ))}
    </text>
  );
}

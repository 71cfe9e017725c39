import { drag } from "../../chart/drag";
import type { Stage } from "../../chart/stage";
import type { RailTask } from "../../generated/rail";
import type { Editing } from "../view";
import type { Scales, Train } from "./graph";
import { giveOrder, stretch, withHold } from "./orders";
import { clock } from "./words";

interface Props {
  task: RailTask;
  train: Train;
  scales: Scales;
  stage: Stage;
  editing: Editing;
}

/** A handle on each departure of a train. Moving it to the right holds the train there. */
export function Handles(props: Props) {
  const { run, order } = props.train;
  if (order.cancel) return null;
  const [from, to] = stretch(run, order);
  const junctions = props.task.network.points
    .filter(({ kind }) => kind === "junction")
    .map(({ code }) => code);
  return (
    <g style={{ color: props.train.colour }}>
      {run.route.map(
        (code, position) =>
          from <= position &&
          position < to &&
          !junctions.includes(code) && <Handle key={code} {...props} code={code} position={position} />,
      )}
    </g>
  );
}

function Handle({
  train,
  scales: { x, y },
  stage,
  editing,
  code,
  position,
}: Props & { code: string; position: number }) {
  const { run, order } = train;
  const due = run.dep[position] ?? 0;
  const call = train.calls.find((call) => call.code === code);
  // While a hold is what keeps the train, the handle follows the draft and does not wait for its verdict.
  const minute = Math.max(order.hold[code] ?? due, call && !call.held ? call.dep : due);
  const hold = (until: number, gesture?: unknown) =>
    giveOrder(editing, run, withHold(run, order, position, until), gesture);

  const onPointerDown = (event: PointerEvent) => {
    stage.selected.value = run.id;
    drag(event, stage, (dx) => hold(minute + Math.round(dx / (x(1) - x(0))), event));
  };
  const onKeyDown = (event: KeyboardEvent & { currentTarget: SVGGElement }) => {
    const step = event.shiftKey ? 5 : 1;
    const { previousElementSibling, nextElementSibling } = event.currentTarget;
    const down = y(run.route[1] ?? "") > y(run.route[0] ?? "");
    const focus = (onward: boolean) =>
      ((onward ? nextElementSibling : previousElementSibling) as SVGGElement | null)?.focus();
    const action = {
      ArrowRight: () => hold(minute + step),
      ArrowLeft: () => hold(Math.min(minute, order.hold[code] ?? due) - step),
      ArrowDown: () => focus(down),
      ArrowUp: () => focus(!down),
      Delete: () => hold(due),
      Backspace: () => hold(due),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  };
  return (
    <g
      class="handle"
      role="slider"
      tabindex={-1}
      aria-label={`Departure of ${run.id} from ${code}`}
      aria-valuemin={due}
      aria-valuenow={minute}
      aria-valuetext={clock(minute)}
      transform={`translate(${x(minute)} ${y(code)})`}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    >
      <circle class="reach" r="11" />
      <circle r="4.5" />
      <text x="9" y="-7">
        {clock(minute)}
      </text>
    </g>
  );
}

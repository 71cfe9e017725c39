import { range } from "d3-array";
import { drag } from "../../chart/drag";
import type { Stage } from "../../chart/stage";
import type { RailTask } from "../../generated/rail";
import type { Editing } from "../view";
import type { Scales, Train } from "./graph";
import { fixed, giveOrder, stretch, withHold } from "./orders";
import { clock } from "./words";

interface Props {
  task: RailTask;
  train: Train;
  scales: Scales;
  stage: Stage;
  editing: Editing;
}

/** The positions on its route where a train can still be held. */
function holdable(task: RailTask, { run, order, unread }: Train): number[] {
  const { over, ahead } = fixed(task, run);
  if (order.cancel || unread || over) return [];
  const [from, to] = stretch(run, order);
  const kindAt = (position: number) =>
    task.network.points.find(({ code }) => code === run.route[position])?.kind;
  return range(Math.max(from, ahead), to).filter((position) => kindAt(position) !== "junction");
}

/** While a hold is what keeps the train, its handle follows the draft and does not wait for its verdict. */
function departure({ run, order, calls }: Train, position: number): number {
  const [code, due] = [run.route[position] ?? "", run.dep[position] ?? 0];
  const call = calls.find((call) => call.code === code);
  return Math.max(order.hold[code] ?? due, call && !call.held ? call.dep : due);
}

/** A dot wherever a handle will appear under the pointer. */
export function Grips({ task, train, scales: { x, y } }: Pick<Props, "task" | "train" | "scales">) {
  const dot = (position: number) =>
    `M${x(departure(train, position))} ${y(train.run.route[position] ?? "")}h0`;
  return <path class="grips" d={holdable(task, train).map(dot).join("")} />;
}

/** A handle on each departure of a train. Moving it to the right holds the train there. */
export function Handles(props: Props) {
  return (
    <g style={{ color: props.train.colour }}>
      {holdable(props.task, props.train).map((position) => (
        <Handle key={position} {...props} position={position} />
      ))}
    </g>
  );
}

function Handle({ task, train, scales: { x, y }, stage, editing, position }: Props & { position: number }) {
  const { run, order } = train;
  const [code, due] = [run.route[position] ?? "", run.dep[position] ?? 0];
  const now = task.past?.now ?? due;
  const minute = Math.max(departure(train, position), now);
  const hold = (until: number, gesture?: unknown) =>
    giveOrder(editing, run, withHold(run, order, position, until > now ? until : due), gesture);

  const onPointerDown = (event: PointerEvent) => {
    if (stage.selection.peek().id !== run.id) stage.select({ id: run.id });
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

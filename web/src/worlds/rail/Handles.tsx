import { least, range } from "d3-array";
import { drag } from "../../chart/drag";
import { Handle } from "../../chart/Handle";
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
function departure(task: RailTask, { run, order, calls }: Train, position: number): number {
  const [code, due] = [run.route[position] ?? "", run.dep[position] ?? 0];
  const call = calls.find((call) => call.code === code);
  return Math.max(order.hold[code] ?? due, call && !call.held ? call.dep : due, task.past?.now ?? due);
}

function dotsOf(task: RailTask, train: Train, { x, y }: Scales) {
  return holdable(task, train).map((position) => ({
    train,
    position,
    x: x(departure(task, train, position)),
    y: y(train.run.route[position] ?? ""),
  }));
}

function dotted(dots: { x: number; y: number }[]): string {
  return dots.map(({ x, y }) => `M${x} ${y}h0`).join("");
}

function holdAt({ task, train: { run, order }, editing }: Props, position: number) {
  const due = run.dep[position] ?? 0;
  return (until: number, gesture?: unknown) =>
    giveOrder(
      editing,
      run,
      withHold(run, order, position, until > (task.past?.now ?? due) ? until : due),
      gesture,
    );
}

function dragHold(props: Props, position: number, event: PointerEvent): void {
  const { task, train, scales, stage } = props;
  const [minute, pixels] = [departure(task, train, position), scales.x(1) - scales.x(0)];
  const picked = stage.selection.peek().id === train.run.id;
  if (!picked) stage.select({ id: train.run.id });
  // A finger moves only the train that it has picked, so that the chart can still be panned.
  if (picked || event.pointerType !== "touch")
    drag(event, stage, (dx) => holdAt(props, position)(minute + Math.round(dx / pixels), event));
}

/** A dot wherever a handle will appear under the pointer. */
export function Grips({ task, train, scales }: Pick<Props, "task" | "train" | "scales">) {
  return <path class="grips" d={dotted(dotsOf(task, train, scales))} />;
}

/** Takes the pointer for the nearest dot. It lies over all trains, as one often ends where the next begins. */
export function Dots({ trains, ...props }: Omit<Props, "train"> & { trains: Train[] }) {
  const { task, scales, stage } = props;
  const dots = trains.flatMap((train) => dotsOf(task, train, scales));
  const nearest = ({ clientX, clientY, currentTarget }: PointerEvent) => {
    const corner = (currentTarget as SVGElement).ownerSVGElement?.getBoundingClientRect() ?? { x: 0, y: 0 };
    return least(dots, ({ x, y }) => Math.hypot(corner.x + x - clientX, corner.y + y - clientY));
  };
  const hover = (train?: Train) => {
    if (!stage.dragging.peek()) stage.hovered.value = train?.run.id ?? null;
  };
  const press = (event: PointerEvent) => {
    const dot = nearest(event);
    if (dot) dragHold({ ...props, train: dot.train }, dot.position, event);
  };
  const hovered = trains.find(
    ({ run }) => run.id === stage.hovered.value && run.id !== stage.selection.value.id,
  );
  return (
    <g class="dots" onPointerMove={(event) => hover(nearest(event)?.train)} onPointerLeave={() => hover()}>
      <path d={dotted(dots)} onPointerDown={press} />
      {hovered && <Handles {...props} train={hovered} />}
    </g>
  );
}

/** A handle on each departure of a train. Moving it to the right holds the train there. */
export function Handles(props: Props) {
  const { task, train, scales } = props;
  const { run, order } = train;
  const down = scales.y(run.route[1] ?? "") > scales.y(run.route[0] ?? "");
  return (
    <g style={{ color: train.colour }}>
      {dotsOf(task, train, scales).map(({ position, x, y }) => {
        const [code, free] = [run.route[position] ?? "", run.dep[position] ?? 0];
        const time = departure(task, train, position);
        return (
          <Handle
            key={position}
            label={`Departure of ${run.id} from ${code}`}
            text={clock(time)}
            {...{ x, y, time, free, down }}
            stride={5}
            hold={holdAt(props, position)}
            held={Math.min(time, order.hold[code] ?? free)}
            onPointerDown={(event) => dragHold(props, position, event)}
          />
        );
      })}
    </g>
  );
}

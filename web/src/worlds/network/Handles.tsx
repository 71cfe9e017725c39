import { drag } from "../../chart/drag";
import { Handle } from "../../chart/Handle";
import { between } from "../../chart/marks";
import type { Stage } from "../../chart/stage";
import type { Scale } from "../../chart/zoom";
import type { NetworkTask } from "../../generated/network";
import type { Editing } from "../view";
import type { Order } from "./fleet";
import { networkOf, newRow, type Run, type Step } from "./network";
import { alternatives, giveOrder, orderOf, withHold, withTrack } from "./orders";
import type { RowWindow } from "./window";

interface Props {
  task: NetworkTask;
  run: Run;
  x: Scale;
  view: RowWindow;
  stage: Stage;
  editing: Editing;
}

/** An outline on each track that a train could take instead. A click sends it there. */
export function OtherTracks({ task, run: { train, steps }, x, view, stage, editing }: Props) {
  const order = orderOf(train, editing.entries);
  const half = Math.min(0.4 * view.pitch, 7);
  return (
    <g style={{ color: train.colour }}>
      {order &&
        alternatives(order).map(({ taken, other }) => {
          const step = steps.find(({ operation }) => operation === taken);
          const row = newRow(networkOf(task).rows, other, taken);
          if (!step || row === undefined || !view.shows(row)) return null;
          const [from, to] = [x(step.start) - 7, x(Math.min(step.end, stage.span[1])) + 7];
          return (
            // biome-ignore lint/a11y/useSemanticElements: a button cannot be part of a drawing
            <rect
              key={`${taken.number} ${other.number}`}
              class="other"
              role="button"
              aria-label={`Send ${train.name} over ${other.name}`}
              data-id={train.name}
              {...between(from, view.y(row) - half, to, view.y(row) + half)}
              rx="2"
              onPointerDown={(event) => event.stopPropagation()}
              onClick={() => giveOrder(editing, train, withTrack(train, order, taken, other))}
            />
          );
        })}
    </g>
  );
}

/** A dot wherever a train enters a track, unless the time of that is fixed or changes nothing. */
export function Handles(props: Props) {
  const { train, steps } = props.run;
  const order = orderOf(train, props.editing.entries);
  const holdable = ({ operation: { resources, earliest, latest }, end }: Step, at: number) =>
    at === 0 ? resources.length > 0 && latest > earliest : resources.length > 0 || end < Infinity;
  return (
    <g style={{ color: train.colour }}>
      {order &&
        steps.map((step, at) => holdable(step, at) && <Entry key={at} {...props} {...{ order, step, at }} />)}
    </g>
  );
}

/** It lies on the track before, where the train waits. Moving it to the right holds the train there. */
function Entry(props: Props & { order: Order; step: Step; at: number }) {
  const { task, run, x, view, stage, editing, order, step, at } = props;
  const { train } = run;
  const { operation, free, start } = step;
  const before = run.steps[at - 1];
  const { row } = before ?? step;
  const hold = (until: number, gesture?: unknown) =>
    giveOrder(editing, train, withHold(order, operation, until > free ? until : undefined), gesture);
  const nextTrack = () => {
    const choice = before?.operation.successors ?? [];
    const other = choice[(choice.indexOf(operation) + 1) % choice.length];
    if (other && other !== operation) giveOrder(editing, train, withTrack(train, order, operation, other));
  };

  const onPointerDown = (event: PointerEvent) => {
    if (stage.selection.peek().id !== train.name) stage.select({ id: train.name });
    drag(event, stage, (dx) => hold(Math.round(x.invert(x(start) + dx)), event));
  };
  return (
    <Handle
      label={`Entry of ${train.name} to ${operation.name}`}
      text={`${operation.name} at ${start}`}
      x={x(start)}
      y={view.y(row)}
      reach={Math.min(view.pitch / 2 + 3, 11)}
      time={start}
      stride={task.names ? 5 : 60}
      down={(run.steps.at(-1)?.row ?? 0) >= (run.steps[0]?.row ?? 0)}
      keys={{ t: nextTrack, T: nextTrack }}
      onKeyUp={() => view.reveal(start, row)}
      {...{ free, hold, onPointerDown }}
    />
  );
}

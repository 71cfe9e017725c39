import { drag } from "../../chart/drag";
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
        steps.map(
          (step, at) => holdable(step, at) && <Handle key={at} {...props} {...{ order, step, at }} />,
        )}
    </g>
  );
}

/** It lies on the track before, where the train waits. Moving it to the right holds the train there. */
function Handle(props: Props & { order: Order; step: Step; at: number }) {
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
  const onKeyDown = (event: KeyboardEvent & { currentTarget: SVGGElement }) => {
    const stride = event.shiftKey ? (task.names ? 5 : 60) : 1;
    const { previousElementSibling, nextElementSibling } = event.currentTarget;
    const down = (run.steps.at(-1)?.row ?? 0) >= (run.steps[0]?.row ?? 0);
    const focus = (onward: boolean) =>
      ((onward ? nextElementSibling : previousElementSibling) as SVGGElement | null)?.focus();
    const action = {
      ArrowRight: () => hold(start + stride),
      ArrowLeft: () => hold(start - stride),
      ArrowDown: () => focus(down),
      ArrowUp: () => focus(!down),
      Delete: () => hold(free),
      Backspace: () => hold(free),
      t: nextTrack,
      T: nextTrack,
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  };
  return (
    <g
      class="handle"
      role="slider"
      tabindex={-1}
      aria-label={`Entry of ${train.name} to ${operation.name}`}
      aria-valuemin={free}
      aria-valuenow={start}
      transform={`translate(${x(start)} ${view.y(row)})`}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
      onKeyUp={() => view.reveal(start, row)}
    >
      <circle class="reach" r={Math.min(view.pitch / 2 + 3, 11)} />
      <circle r={Math.min(view.pitch / 4 + 1.2, 4.5)} />
      <text x="9" y="-7">{`${operation.name} at ${start}`}</text>
    </g>
  );
}

/** What the train graph shows of the task itself: the line, and what went wrong on it. */
import { between } from "../../chart/marks";
import { classes, fitted } from "../../format";
import type { Closure, RailTask, Unit } from "../../generated/rail";
import type { Scales } from "./graph";
import { closureEffect } from "./words";

/** The names of the points, a diagram of the track, and a band across each single-track section. */
export function Line({
  task,
  y,
  left,
  right,
}: {
  task: RailTask;
  y: Scales["y"];
  left: number;
  right: number;
}) {
  const track = left - 13;
  return (
    <g class="line">
      {task.network.sections.map(({ a, b, single }) => (
        <g key={a}>
          {single && <rect class="single" {...between(left, y(a), right, y(b))} />}
          <path
            class="rails"
            d={(single ? [0] : [-2, 2]).map((dx) => `M${track + dx} ${y(a)}V${y(b)}`).join("")}
          />
        </g>
      ))}
      {task.network.points.map(({ code, name, kind, turn, km }) => (
        <g
          key={code}
          class={classes({ point: true, [kind]: true, turn })}
          transform={`translate(0 ${y(code)})`}
        >
          <title>{`${name} (${code}), km ${km}`}</title>
          <line x1={left} x2={right} />
          {kind !== "junction" && <circle cx={track} r={turn ? 4.5 : 3.5} />}
          <text class="code" x={track - 11} dy="0.35em">
            {fitted(code, 36, 6)}
          </text>
          {left > 100 && kind !== "junction" && (
            <text x={track - 44} dy="0.35em">
              {fitted(name, left - 66, 7)}
            </text>
          )}
        </g>
      ))}
    </g>
  );
}

export function ClosureMark({ closure, scales: { x, y } }: { closure: Closure; scales: Scales }) {
  const [a = "", b = a] = closure.where;
  const box = between(x(closure.start), y(a), x(closure.end), y(b), 10);
  const upright = box.width < 70 && box.height > 70;
  const [effect, full] = [closureEffect(closure), `${closureEffect(closure)}: ${closure.cause}`];
  const fits = closure.cause && fitted(full, (upright ? box.height : box.width) - 8, 5.4) === full;
  const place = upright
    ? `translate(${box.x + 4} ${box.y + 5}) rotate(90)`
    : `translate(${box.x + 4} ${box.height > 18 ? box.y + 13 : box.y - 4})`;
  return (
    <g>
      <rect class={closure.kind === "closed" ? "closed" : "limited"} {...box} rx="3" />
      <text class="note" transform={place}>
        {fits ? full : effect}
      </text>
    </g>
  );
}

/** A set that is not ready when its first run is due out. */
export function LateSet({ task, unit, scales: { x, y } }: { task: RailTask; unit: Unit; scales: Scales }) {
  const due = task.runs.find(({ id }) => id === unit.runs[0])?.dep[0];
  if (unit.at === null || unit.ready === null || due == null || unit.ready <= Math.max(due, task.start))
    return null;
  const box = between(x(Math.max(due, task.start)), y(unit.at), x(unit.ready), y(unit.at), 12);
  return (
    <g class="late-set">
      <rect class="limited" {...box} rx="3" />
      <text class="note" x={box.x} y={box.y - 4}>
        {`Set ${unit.id} is ${unit.ready - due} min late`}
      </text>
    </g>
  );
}

import { greatest, pairs } from "d3-array";
import type { ComponentChildren } from "preact";
import { pickable } from "../../chart/drag";
import { enterHandles } from "../../chart/Handle";
import type { Stage } from "../../chart/stage";
import { classes } from "../../format";
import { type Call, pathOf, type Scales, type Train } from "./graph";
import { stretch } from "./orders";

export const TURN = "M0-5.5 5.5 0 0 5.5-5.5 0z";
export const CROSS = "M-4-4 4 4M-4 4 4-4";

interface Props {
  train: Train;
  scales: Scales;
  stage: Stage;
  lit: boolean;
  selected: boolean;
  children?: ComponentChildren;
}

export function TrainLine({ train, scales, stage, lit, selected, children }: Props) {
  const { run, drawn: order, calls, timetable } = train;
  const { x, y } = scales;
  const [from, to] = stretch(run, order);
  const dropped = order.cancel
    ? [timetable]
    : [timetable.slice(0, order.origin ? from + 1 : 0), timetable.slice(to)];
  const unrun = dropped
    .filter((calls) => calls.length > 1)
    .map((calls) => pathOf(calls, scales))
    .join("");
  const path = pathOf(calls, scales);
  const at = (call: Call, minute: number) => `translate(${x(minute)} ${y(call.code)})`;
  const callAt = (code: string | null) => [...calls, ...timetable].find((call) => call.code === code);
  const [start, end] = [
    callAt(from > 0 ? order.origin : null),
    callAt(to < run.route.length - 1 ? order.to : null),
  ];
  return (
    <g
      class={classes({ train: true, lit, selected })}
      style={{ color: train.colour }}
      aria-label={`Train ${run.id}`}
      {...{ ...pickable(stage, run.id), onKeyDown: enterHandles }}
    >
      <path class="reach" d={path + unrun} />
      {unrun && <path class="dropped" d={unrun} />}
      <path class="run" d={path} />
      <Holds train={train} scales={scales} />
      {order.cancel ? (
        [timetable[0], timetable.at(-1)].map(
          (call) => call && <path key={call.code} class="cancel" d={CROSS} transform={at(call, call.dep)} />,
        )
      ) : (
        <>
          {start && <path class="turn" d={TURN} transform={at(start, start.dep)} />}
          {end && <path class="turn" d={TURN} transform={at(end, end.arr)} />}
        </>
      )}
      <Label
        id={run.id}
        calls={(calls.length ? calls : timetable).filter((call) => x(call.dep) > x(stage.span[0]) + 8)}
        scales={scales}
      />
      {children}
    </g>
  );
}

/** A thick band from when the train could have left, or for a hold not yet simulated from its old departure. */
function Holds({ train: { calls, timetable, drawn }, scales: { x, y } }: Pick<Props, "train" | "scales">) {
  const bands = calls.slice(0, -1).flatMap(({ code, arr, dep, held }, index) => {
    const until = drawn.hold[code] ?? 0;
    const since =
      arr < dep || index > 0 ? arr : Math.min(arr, timetable.find((call) => call.code === code)?.dep ?? arr);
    if (until > dep) return [`M${x(dep)} ${y(code)}H${x(until)}`];
    return held && until ? [`M${x(since)} ${y(code)}H${x(dep)}`] : [];
  });
  return bands.length ? <path class="hold" d={bands.join("")} /> : null;
}

/** The number, along the longest of the first sections, where trains of the two directions are far apart. */
function Label({ id, calls, scales: { x, y } }: { id: string; calls: Call[]; scales: Scales }) {
  const longest = greatest(pairs(calls.slice(0, 3)), ([a, b]) => Math.abs(y(b.code) - y(a.code)));
  if (!longest) return null;
  const [a, b] = longest;
  const [dx, dy] = [x(b.arr) - x(a.dep), y(b.code) - y(a.code)];
  const place = `translate(${x(a.dep) + dx / 2} ${y(a.code) + dy / 2}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return (
    <text class="number" transform={place} dy="-4">
      {id}
    </text>
  );
}

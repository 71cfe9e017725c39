import { useMemo } from "preact/hooks";
import { Frame, useWidth } from "../../chart/Frame";
import { between, ViolationMark } from "../../chart/marks";
import { Tooltip } from "../../chart/Tooltip";
import { classes, fitted } from "../../format";
import type { Closure, RailTask, RailVerdict } from "../../generated/rail";
import type { ChartProps } from "../view";
import { colourOf, distances, pathOf, type Scales, type Train, trainsOf } from "./graph";
import { Handles } from "./Handles";
import { TrainLine } from "./TrainLine";
import { clock, closureEffect, outcome } from "./words";

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120];

export function Chart({ task, verdict, stage, editing }: ChartProps<RailTask, RailVerdict>) {
  const [element, width] = useWidth();
  const { y, height } = useMemo(() => distances(task), [task]);
  const trains = useMemo(() => trainsOf(task, verdict, editing), [task, verdict, editing?.entries]);
  const hovered = trains.find(({ run }) => run.id === stage.hovered.value);
  const selected = trains.find(({ run }) => run.id === stage.selected.value);
  const litSet = hovered?.run.unit ?? selected?.run.unit;
  const left = width < 760 ? 62 : 172;

  const handles = (train: Train, scales: Scales) =>
    editing && <Handles task={task} train={train} scales={scales} stage={stage} editing={editing} />;
  const layers = (scales: Scales) => (
    <>
      {task.closures.map((closure, index) => (
        <ClosureMark key={index} closure={closure} scales={scales} />
      ))}
      <path class="timetable" d={trains.map((train) => pathOf(train.timetable, scales)).join("")} />
      <g class={classes({ trains: true, lighting: litSet })}>
        {verdict?.stays.map(({ unit, point, first, last }, index) => (
          <path
            key={index}
            class={classes({ stay: true, lit: unit === litSet })}
            style={{ color: colourOf(task, unit) }}
            d={`M${scales.x(first)} ${y(task.network.points[point]?.code ?? "")}H${scales.x(last ?? stage.span[1])}`}
          />
        ))}
        {trains.map((train) => (
          <TrainLine
            key={train.run.id}
            train={train}
            scales={scales}
            stage={stage}
            lit={train.run.unit === litSet}
            selected={train === selected}
          >
            {train === hovered && train !== selected && handles(train, scales)}
          </TrainLine>
        ))}
      </g>
      {verdict?.violations.map(({ place: [a = "", b = a], first, last, text }, index) => (
        <ViolationMark
          key={index}
          text={text}
          box={between(scales.x(first), y(a), scales.x(last), y(b), 13)}
        />
      ))}
      {/* On top, or trains that cross the selected one would cover its handles. */}
      <g class="grip">{selected && handles(selected, scales)}</g>
    </>
  );

  return (
    <div
      ref={element}
      class={classes({ chart: true, rail: true, unchecked: editing?.unchecked })}
      style={{ height: `${height}px` }}
    >
      {width > 0 && (
        <Frame
          label="Train graph"
          {...{ stage, width, height, left }}
          steps={STEPS}
          tick={(minute) => ({ text: clock(minute), major: minute % 60 === 0 })}
          leastScale={3}
          backdrop={<Line task={task} y={y} left={left} right={width - 12} />}
        >
          {(x) => layers({ x, y })}
        </Frame>
      )}
      <Tooltip>{hovered && !stage.dragging.value && <About train={hovered} verdict={verdict} />}</Tooltip>
    </div>
  );
}

/** The names of the points, a diagram of the track, and a band across each single-track section. */
function Line({ task, y, left, right }: { task: RailTask; y: Scales["y"]; left: number; right: number }) {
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

function ClosureMark({ closure, scales: { x, y } }: { closure: Closure; scales: Scales }) {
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

function About({ train: { run, journey, calls }, verdict }: { train: Train; verdict: RailVerdict | null }) {
  const [first, last] = [calls[0], calls.at(-1)];
  const broken = verdict?.violations.filter(({ trains }) => trains.includes(run.id)) ?? [];
  return (
    <>
      <b>
        {run.id} <span class="muted">{`${run.kind} · set ${run.unit}`}</span>
      </b>
      {first && last && <p>{`${first.code} ${clock(first.dep)} → ${last.code} ${clock(last.arr)}`}</p>}
      {journey && <p class="muted">{outcome(journey)}</p>}
      {broken.slice(0, 3).map(({ text }) => (
        <p key={text} class="error">
          {text}
        </p>
      ))}
    </>
  );
}

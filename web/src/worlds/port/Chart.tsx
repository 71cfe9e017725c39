import { range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { AXIS_HEIGHT, Frame, useWidth } from "../../chart/Frame";
import { between, ViolationMark } from "../../chart/marks";
import { Tooltip } from "../../chart/Tooltip";
import { clamp, classes, count } from "../../format";
import type { PortTask, PortVerdict, PortViolation, Wind } from "../../generated/port";
import type { ChartProps } from "../view";
import { type Berth, berthOf, type Scales } from "./berths";
import { CraneAxis, Cranes, craneScale } from "./Cranes";
import { BoxLabel, Deadline, ShipBox } from "./ShipBox";
import { day, outcome, shipLabel } from "./words";

const STEPS = [1, 2, 3, 6, 12, 24, 48, 72, 168];
const LEFT = 58;
const WIND_ROW = 14;
const CRANES_HEIGHT = 58;

export function Chart({ task, verdict, stage, editing }: ChartProps<PortTask, PortVerdict>) {
  const [element, width] = useWidth();
  const sections = task.last_section + 1 - task.first_section;
  const top = AXIS_HEIGHT + WIND_ROW;
  const bottom = top + clamp(sections * 14, 200, 280);
  const y = scaleLinear([task.first_section, task.last_section + 1], [top, bottom]);
  const cranes = craneScale(task, verdict, bottom + 16, CRANES_HEIGHT);
  const height = bottom + 16 + CRANES_HEIGHT + 6;
  const berths = task.ships.map((ship) => berthOf(task, ship, verdict, editing));
  const hovered = berths.find(({ ship }) => String(ship.id) === stage.hovered.value);

  const violationBox = ({ rule, first, last, sections: [low, high] }: PortViolation, { x }: Scales) =>
    rule === "crane_pool"
      ? between(x(first), cranes.range()[1] ?? 0, x(last + 1), cranes(0), 6)
      : between(
          x(first),
          clamp(y(low), top - 6, bottom),
          x(last + 1),
          clamp(y(high + 1), top, bottom + 6),
          6,
        );

  const layers = (scales: Scales) => (
    <>
      <Winds task={task} scales={scales} top={top} bottom={bottom} />
      <Blocks task={task} scales={scales} />
      <Slots task={task} scales={scales} />
      {berths.map((berth) => (
        <ShipBox
          key={berth.ship.id}
          task={task}
          berth={berth}
          scales={scales}
          stage={stage}
          editing={editing}
        />
      ))}
      {berths.map((berth) => (
        <Deadline key={berth.ship.id} berth={berth} scales={scales} />
      ))}
      <Cranes task={task} verdict={verdict} x={scales.x} y={cranes} span={stage.span} />
      {verdict?.violations.map((violation, index) => (
        <ViolationMark key={index} text={violation.text} box={violationBox(violation, scales)} />
      ))}
    </>
  );
  const backdrop = (
    <>
      <Sections task={task} y={y} right={width - 12} />
      <CraneAxis task={task} y={cranes} left={LEFT} right={width - 12} />
    </>
  );
  const tick = (hour: number) => {
    const major = hour % 24 === 0;
    return { major, text: major ? `${day(task, hour).slice(0, 3)} ${hour} h` : `${hour} h` };
  };

  return (
    <div
      ref={element}
      class={classes({ chart: true, port: true, unchecked: editing?.unchecked })}
      style={{ height: `${height}px` }}
    >
      {width > 0 && (
        <Frame
          label="Berth chart"
          {...{ stage, width, height, backdrop, tick }}
          left={LEFT}
          steps={STEPS}
          leastScale={2.6}
        >
          {(x) => layers({ x, y })}
        </Frame>
      )}
      <Tooltip>{hovered && <About berth={hovered} verdict={verdict} />}</Tooltip>
    </div>
  );
}

function Sections({ task, y, right }: { task: PortTask; y: Scales["y"]; right: number }) {
  const [top, bottom] = [y(task.first_section), y(task.last_section + 1)];
  const step = Math.ceil(17 / (y(1) - y(0)));
  return (
    <g class="scale">
      <rect class="quay" {...between(LEFT, top, right, bottom)} />
      <text class="name" transform={`translate(20 ${(top + bottom) / 2}) rotate(-90)`}>
        Section
      </text>
      {range(task.first_section, task.last_section + 1, step).map((section) => (
        <text key={section} x={LEFT - 8} y={y(section + 0.5)} dy="0.35em">
          {section}
        </text>
      ))}
    </g>
  );
}

/** The widest window comes first, so that a gale's core is drawn over the gale. */
function Winds({
  task,
  scales: { x },
  top,
  bottom,
}: {
  task: PortTask;
  scales: Scales;
  top: number;
  bottom: number;
}) {
  const overlaps = (a: Wind) => (b: Wind) => a.start < b.end && b.start < a.end;
  const stopped = ({ min_length }: Wind) => (min_length ? `≥${min_length} m` : "all");
  const winds = task.rules.no_moves.toSorted((a, b) => b.min_length - a.min_length);
  return (
    <g>
      {winds.map((wind, index) => (
        <g key={index}>
          <rect class="wind" {...between(x(wind.start), top - WIND_ROW, x(wind.end), bottom)} />
          {!winds.slice(0, index).some(overlaps(wind)) && (
            <text class="note gale" x={x(wind.start) + 3} y={top - 4}>
              {`Wind: ${[...new Set(winds.filter(overlaps(wind)).map(stopped))].join(", then ")}`}
            </text>
          )}
        </g>
      ))}
    </g>
  );
}

function Blocks({ task, scales: { x, y } }: { task: PortTask; scales: Scales }) {
  return (
    <g>
      {task.blocks.map(({ first, last, start, end, kind, label }, index) => {
        const box = between(x(start), y(first) + 0.5, x(end), y(last + 1) - 0.5);
        return (
          <g key={index} class="block">
            <rect class={kind} {...box} rx="3" />
            <BoxLabel box={box} name={label} />
          </g>
        );
      })}
    </g>
  );
}

function Slots({ task, scales: { x, y } }: { task: PortTask; scales: Scales }) {
  return (
    <g>
      {task.ships.map(
        ({ id, planned_hour: hour, planned_section: section, sections, handling }) =>
          hour !== null &&
          section !== null && (
            <rect
              key={id}
              class="slot"
              {...between(x(hour) + 0.5, y(section) + 1, x(hour + handling) - 0.5, y(section + sections) - 1)}
              rx="3"
            />
          ),
      )}
    </g>
  );
}

function About({
  berth: { ship, stay, hour, section, cranes, missing },
  verdict,
}: {
  berth: Berth;
  verdict: PortVerdict | null;
}) {
  const broken = verdict?.violations.filter(({ ships }) => ships.includes(ship.id)) ?? [];
  return (
    <>
      <b>
        {shipLabel(ship)} <span class="muted">{Math.round(ship.length_m)} m</span>
      </b>
      <p>
        Arrives at {ship.arrival} h, due out at {ship.due} h
        {ship.berth_deadline !== null && `, to berth by ${ship.berth_deadline} h`}
        {ship.weight > 1 && `, weight ${ship.weight}`}
      </p>
      {!missing && (
        <p>{`Berths at ${hour} h on ${section}–${section + ship.sections - 1}, ${count(cranes, "crane")}`}</p>
      )}
      {verdict && <p class="muted">{`Cost ${stay?.cost ?? 0}: ${outcome(ship, stay)}`}</p>}
      {broken.slice(0, 3).map(({ text }) => (
        <p key={text} class="error">
          {text}
        </p>
      ))}
    </>
  );
}

import { range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { AXIS_HEIGHT } from "../../chart/axis";
import { Frame, useWidth } from "../../chart/Frame";
import { between } from "../../chart/marks";
import { Tooltip } from "../../chart/Tooltip";
import { clamp } from "../../format";
import type { PortTask, PortVerdict, PortViolation, Wind } from "../../generated/port";
import type { ChartProps } from "../view";
import { About } from "./About";
import { berthOf, boxOf, type Scales } from "./berths";
import { CraneAxis, Cranes, craneScale } from "./Cranes";
import { BoxLabel, Deadline, ShipBox } from "./ShipBox";
import { day, now } from "./words";

const STEPS = [1, 2, 3, 6, 12, 24, 48, 72, 168];
const LEFT = 58;
const WIND_ROW = 14;
const CRANES_HEIGHT = 58;

export function Chart(props: ChartProps<PortTask, PortVerdict>) {
  const { task, verdict, stage, editing, regrets } = props;
  const [element, width] = useWidth();
  const sections = task.last_section + 1 - task.first_section;
  const top = AXIS_HEIGHT + WIND_ROW;
  const bottom = top + clamp(sections * 14, 200, 280);
  const y = scaleLinear([task.first_section, task.last_section + 1], [top, bottom]);
  const cranes = craneScale(task, verdict, bottom + 16, CRANES_HEIGHT);
  const height = bottom + 16 + CRANES_HEIGHT + 6;
  const berths = task.ships.map((ship) => berthOf(task, ship, verdict, editing));
  const named = (id: string | null) => berths.find(({ ship }) => String(ship.id) === id);
  const [hovered, selected] = [named(stage.hovered.value), named(stage.selection.value.id)];
  // The selected ship is drawn last, so that none covers it.
  const stacked = berths.toSorted((a, b) => Number(a === selected) - Number(b === selected));

  const violationBox = ({ rule, first, last, sections: [low, high] }: PortViolation, x: Scales["x"]) =>
    rule === "crane_pool"
      ? between(x(first), cranes.range()[1] ?? 0, x(last + 1), cranes(0), 6)
      : between(
          x(first),
          clamp(y(low), top - 6, bottom),
          x(last + 1),
          clamp(y(high + 1), top, bottom + 6),
          6,
        );

  const breaks = (x: Scales["x"]) =>
    (verdict?.violations ?? []).map((violation) => ({
      violation,
      blamed: violation.ships.map(String),
      box: violationBox(violation, x),
    }));

  const layers = (scales: Scales) => (
    <>
      <Winds task={task} scales={scales} top={top} bottom={bottom} />
      <Blocks task={task} scales={scales} />
      <Slots task={task} scales={scales} />
      {stacked.map((berth) => (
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
    <div ref={element} class="chart port" style={{ height: `${height}px` }}>
      {width > 0 && (
        <Frame
          label="Berth chart"
          {...{ stage, width, height, backdrop, tick, regrets, breaks }}
          now={now(task)}
          boxOf={(id, x) => {
            const berth = named(id);
            return berth && boxOf(berth, { x, y });
          }}
          left={LEFT}
          steps={STEPS}
          leastScale={2.6}
        >
          {(x) => layers({ x, y })}
        </Frame>
      )}
      <Tooltip broken={verdict?.violations.filter(({ ships }) => ships.includes(hovered?.ship.id ?? -1))}>
        {hovered && <About {...props} id={String(hovered.ship.id)} />}
      </Tooltip>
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

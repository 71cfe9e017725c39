import { scaleLinear } from "d3-scale";
import { between } from "../../chart/marks";
import type { Span } from "../../chart/stage";
import type { Scale } from "../../chart/zoom";
import type { CraneUse, PortTask, PortVerdict } from "../../generated/port";
import type { Scales } from "./berths";

export function craneScale(task: PortTask, verdict: PortVerdict | null, top: number, height: number): Scale {
  const most = Math.max(task.rules.crane_pool + 1, ...(verdict?.crane_use.map(({ used }) => used) ?? []));
  return scaleLinear([0, most], [top + height, top]);
}

export function CraneAxis({
  task,
  y,
  left,
  right,
}: {
  task: PortTask;
  y: Scale;
  left: number;
  right: number;
}) {
  const [bottom = 0, top = 0] = y.range();
  return (
    <g class="scale">
      <text class="name" transform={`translate(20 ${(top + bottom) / 2}) rotate(-90)`}>
        Cranes
      </text>
      <line x1={left} x2={right} y1={bottom} y2={bottom} />
      {[0, task.rules.crane_pool].map((cranes) => (
        <text key={cranes} x={left - 8} y={y(cranes)} dy="0.35em">
          {cranes}
        </text>
      ))}
    </g>
  );
}

interface Props {
  task: PortTask;
  verdict: PortVerdict | null;
  x: Scales["x"];
  y: Scale;
  span: Span;
}

/** The cranes at work, under the line of the pool. */
export function Cranes({ task: { rules }, verdict, x, y, span }: Props) {
  const uses = verdict?.crane_use ?? [];
  const steps = (level: (use: CraneUse) => number, otherwise: number) =>
    `M${x(span[0])} ${y(otherwise)}${uses.map((use) => `H${x(use.start)}V${y(level(use))}H${x(use.end)}`).join("")}V${y(otherwise)}H${x(span[1])}`;
  return (
    <g>
      {rules.crane_outages.map(({ start, end, cranes }, index) => (
        <rect
          key={index}
          class="limited"
          {...between(x(start), y(rules.crane_pool), x(end), y(Math.max(rules.crane_pool - cranes, 0)))}
        />
      ))}
      <path class="used" d={steps((use) => use.used, 0)} />
      <path class="pool" d={steps((use) => use.pool, rules.crane_pool)} />
    </g>
  );
}

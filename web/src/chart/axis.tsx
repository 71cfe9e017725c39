/** What marks time on a chart: the ticks, the timeline's cursor, and now. */
import { range } from "d3-array";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "../format";
import type { Span, Stage } from "./stage";
import type { Scale } from "./zoom";

export const AXIS_HEIGHT = 30;
const TICK_PIXELS = 72;

export interface Ticking {
  /** The distances that ticks may be apart, in rising order. */
  steps: number[];
  tick(time: number): { text: string; major: boolean };
}

export function Ticks({ x, height, steps, tick }: Ticking & { x: Scale; height: number }) {
  const [from = 0, to = 0] = x.domain();
  const least = x.invert(TICK_PIXELS) - x.invert(0);
  const longest = steps.at(-1) ?? 1;
  const step = steps.find((step) => step >= least) ?? Math.ceil(least / longest) * longest;
  return (
    <g class="ticks">
      {range(Math.ceil(from / step) * step, to + 1e-6, step).map((time) => {
        const { text, major } = tick(time);
        return (
          <g key={time} class={classes({ major })} transform={`translate(${x(time)})`}>
            <line y1={AXIS_HEIGHT - 4} y2={height - 6} />
            {x(to) - x(time) > 20 && <text y={AXIS_HEIGHT - 12}>{text}</text>}
          </g>
        );
      })}
    </g>
  );
}

export function Cursor({
  stage,
  x,
  height,
  look,
}: {
  stage: Stage;
  x: Scale;
  height: number;
  look(span: Span): void;
}) {
  const time = stage.time.value;
  const [from = 0, to = 0] = x.domain();
  const seen = from <= time && time <= to;
  const opened = useRef(false);
  // Turn the page when the clock runs out of view, but open on the window that the address asks for.
  useLayoutEffect(() => {
    if (!seen && (opened.current || !stage.zoom.peek()))
      look([time - 0.2 * (to - from), time + 0.8 * (to - from)]);
    opened.current = true;
  }, [time]);
  return seen ? (
    <path
      class="cursor"
      transform={`translate(${x(time)} ${AXIS_HEIGHT - 8})`}
      d={`M-4 0h8l-4 6zM0 6V${height - AXIS_HEIGHT + 2}`}
    />
  ) : null;
}

/** In a live episode, a line at now, and a veil over the past. */
export function Now({ x, height, now }: { x: Scale; height: number; now: number }) {
  const [left = 0] = x.range();
  const top = AXIS_HEIGHT - 4;
  return (
    <g class="now">
      <rect x={left} y={top} width={Math.max(x(now) - left, 0)} height={height - top - 6} />
      <line x1={x(now)} x2={x(now)} y1={top} y2={height - 6} />
      <text x={x(now) + 5} y={top + 10}>
        Now
      </text>
    </g>
  );
}

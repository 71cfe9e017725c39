/** The part of a chart that is the same in every world: time across, zoom, pan, and the timeline's cursor. */
import { range } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { ComponentChildren, RefObject } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../components/Icon";
import { clamp, classes } from "../format";
import { drag } from "./drag";
import { type Span, type Stage, within } from "./stage";

export type Scale = ScaleLinear<number, number>;

export const AXIS_HEIGHT = 30;
const RIGHT = 12;
const TICK_PIXELS = 72;

interface Props {
  label: string;
  stage: Stage;
  width: number;
  height: number;
  /** The width of the labels on the left. */
  left: number;
  /** The distances that ticks may be apart, in rising order. */
  steps: number[];
  tick(time: number): { text: string; major: boolean };
  /** A narrow screen opens zoomed in, to at least this many pixels a unit of time. */
  leastScale: number;
  /** Drawn behind, and not moved by zooming. */
  backdrop: ComponentChildren;
  children(x: Scale): ComponentChildren;
}

/** The width of an element, which is 0 until it is laid out. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}

export function Frame({
  label,
  stage,
  width,
  height,
  left,
  steps,
  tick,
  leastScale,
  backdrop,
  children,
}: Props) {
  const right = Math.max(width - RIGHT, left + 1);
  const opening: Span = [stage.span[0], stage.span[0] + (right - left) / leastScale];
  const shown = within(stage.span, stage.zoom.value ?? (width < 480 ? opening : stage.span));
  const x = scaleLinear(shown, [left, right]);
  const svg = useZoom(stage, x);
  const clip = useId();
  const look = (wanted: Span) => {
    stage.zoom.value = within(stage.span, wanted);
  };
  const magnify = (factor: number) => () => {
    const time = stage.time.peek();
    const centre = shown[0] < time && time < shown[1] ? time : (shown[0] + shown[1]) / 2;
    look([centre - (centre - shown[0]) / factor, centre + (shown[1] - centre) / factor]);
  };
  const pan = (event: PointerEvent) => {
    if (event.isPrimary) drag(event, stage, (dx) => look([x.invert(left - dx), x.invert(right - dx)]));
  };
  const scrub = (event: PointerEvent) => {
    const from = event.clientX - (svg.current?.getBoundingClientRect().left ?? 0);
    const move = (dx: number) => {
      stage.time.value = clamp(x.invert(from + dx), ...shown);
    };
    move(0);
    drag(event, stage, move);
  };
  const whole = shown[1] - shown[0] > stage.span[1] - stage.span[0] - 0.01;
  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be a drawing */}
      <svg
        ref={svg}
        width={width}
        height={height}
        role="group"
        aria-label={label}
        class={classes({ dragging: stage.dragging.value })}
        onPointerDown={pan}
        onKeyDown={(event) => event.key === "Escape" && deselect(stage)}
      >
        <Hatches />
        <clipPath id={clip}>
          <rect x={left} width={right - left} height={height} />
        </clipPath>
        {backdrop}
        <rect
          class="ground"
          x={left}
          width={right - left}
          height={height}
          onPointerUp={() => stage.dragging.peek() || deselect(stage)}
        />
        <Ticks x={x} height={height} steps={steps} tick={tick} />
        <rect class="axis" x={left} width={right - left} height={AXIS_HEIGHT - 6} onPointerDown={scrub} />
        <g clip-path={`url(#${clip})`}>{children(x)}</g>
        <Cursor stage={stage} x={x} height={height} look={look} />
      </svg>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={whole ? undefined : magnify(1 / 1.6)} />
        <IconButton icon="plus" label="Zoom in" onClick={magnify(1.6)} />
        <IconButton icon="fit" label="Show everything" onClick={whole ? undefined : () => look(stage.span)} />
      </div>
    </>
  );
}

function deselect(stage: Stage): void {
  stage.selected.value = null;
}

/** Zoom by pinching, or by the wheel with Ctrl. A plain wheel still scrolls the page. */
function useZoom(stage: Stage, x: Scale): RefObject<SVGSVGElement | null> {
  const svg = useRef<SVGSVGElement>(null);
  const latest = useRef({ stage, x });
  latest.current = { stage, x };
  useLayoutEffect(() => {
    if (!svg.current) return;
    // Only the change since d3's last event is used, so that two charts can share one window.
    let before = zoomIdentity;
    const behaviour = zoom<SVGSVGElement, unknown>()
      .filter((event) =>
        event.type === "wheel" ? event.ctrlKey || event.metaKey : event.touches?.length > 1,
      )
      .wheelDelta((event) => clamp(-event.deltaY * 0.01, -0.4, 0.4))
      .on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
        const { stage, x } = latest.current;
        const [from = 0, to = 0] = x
          .range()
          .map((pixel) => x.invert(before.applyX(transform.invertX(pixel))));
        before = transform;
        stage.zoom.value = within(stage.span, [from, to]);
      });
    select(svg.current).call(behaviour);
  }, []);
  return svg;
}

function Ticks({ x, height, steps, tick }: Pick<Props, "height" | "steps" | "tick"> & { x: Scale }) {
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

function Cursor({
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
  // Turn the page when the clock runs out of view, but open on the window that the URL asks for.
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

function Hatches() {
  return (
    <defs>
      {["closed", "limited"].map((kind) => (
        <pattern
          key={kind}
          id={`hatch-${kind}`}
          width="6"
          height="6"
          patternUnits="userSpaceOnUse"
          patternTransform="rotate(45)"
        >
          <rect width="6" height="6" />
          <line x1="3" x2="3" y2="6" />
        </pattern>
      ))}
    </defs>
  );
}

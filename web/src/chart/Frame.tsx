/** The part of a chart that is the same in every world: time across, zoom, pan, and what is picked. */
import { least } from "d3-array";
import { scaleLinear } from "d3-scale";
import type { ComponentChildren, RefObject } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../components/Icon";
import { clamp, classes } from "../format";
import type { Regrets } from "../worlds/view";
import { AXIS_HEIGHT, Cursor, Now, type Ticking, Ticks } from "./axis";
import { drag } from "./drag";
import { type Box, type Break, Breaks, contains, Hatches, RegretMarks } from "./marks";
import { type Span, type Stage, within } from "./stage";
import { type Scale, useBringing, useZoom } from "./zoom";

const RIGHT = 12;

interface Props extends Ticking {
  label: string;
  stage: Stage;
  width: number;
  height: number;
  /** The width of the labels on the left. */
  left: number;
  /** A narrow screen opens zoomed in, to at least this many pixels a unit of time. */
  leastScale: number;
  now?: number;
  regrets?: Regrets;
  /** Where a train, a ship or the like is drawn. */
  boxOf(id: string, x: Scale): Box | undefined;
  breaks(x: Scale): Break[];
  /** For a chart that is taller than it shows: pan it by some pixels from where it is now. */
  lift?(dy: number): void;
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

export function Frame(props: Props) {
  const { label, stage, width, height, left, now, regrets, boxOf } = props;
  const right = Math.max(width - RIGHT, left + 1);
  const fits = (right - left) / props.leastScale;
  // After news, what can still be changed lies to the right of now.
  const from = Math.max(stage.opening - fits / 4, stage.span[0]);
  const opening: Span = [from, from + fits];
  const shown = within(stage.span, stage.zoom.value ?? (width < 480 ? opening : stage.span));
  const x = scaleLinear(shown, [left, right]);
  const svg = useZoom(stage, x);
  useBringing(stage, x, svg, (id) => boxOf(id, x));
  const clip = useId();
  const breaks = props.breaks(x);
  const look = (wanted: Span) => {
    stage.zoom.value = within(stage.span, wanted);
  };
  const placeOf = ({ clientX, clientY }: PointerEvent) => {
    const corner = svg.current?.getBoundingClientRect();
    return [clientX - (corner?.left ?? 0), clientY - (corner?.top ?? 0)] as const;
  };
  const pan = (event: PointerEvent) => {
    if (!event.isPrimary) return;
    drag(event, stage, (dx, dy) => {
      look([x.invert(left - dx), x.invert(right - dx)]);
      props.lift?.(dy);
    });
  };
  const scrub = (event: PointerEvent) => {
    const [from] = placeOf(event);
    const move = (dx: number) => stage.seek(clamp(x.invert(from + dx), ...shown));
    move(0);
    drag(event, stage, move);
  };
  const pinched = useRef(false);
  // Red boxes let the pointer through to what they cover, so a click on one is found here.
  const click = (event: PointerEvent) => {
    const target = event.target as Element;
    if (stage.dragging.peek() || pinched.current || target.closest(".axis, .handle, .dots")) return;
    const id = target.closest<SVGGElement>("[data-id]")?.dataset.id ?? null;
    const under = breaks.filter(({ box }) => contains(box, ...placeOf(event)));
    const hit = least(under, ({ box }) => box.width * box.height);
    stage.select({ id: id ?? hit?.blamed[0] ?? null, violation: hit?.violation });
  };
  const letGo = ({ key, target }: KeyboardEvent) => {
    if (key !== "Escape") return;
    (target as SVGElement).blur();
    stage.select({ id: null });
  };
  const picked = () => {
    const { id, violation } = stage.selection.peek();
    const broken = breaks.find((it) => it.violation.text === violation?.text);
    const box = broken?.box ?? (id === null ? undefined : boxOf(id, x));
    return box && box.x < right && box.x + box.width > left ? x.invert(box.x + box.width / 2) : undefined;
  };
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
        onPointerDownCapture={({ isPrimary }) => {
          pinched.current = !isPrimary;
        }}
        onPointerUp={click}
        onKeyDown={letGo}
      >
        <Hatches />
        <clipPath id={clip}>
          <rect x={left} width={right - left} height={height} />
        </clipPath>
        {props.backdrop}
        <rect class="ground" x={left} width={right - left} height={height} />
        <Ticks x={x} height={height} steps={props.steps} tick={props.tick} />
        <rect class="axis" x={left} width={right - left} height={AXIS_HEIGHT - 6} onPointerDown={scrub} />
        <g clip-path={`url(#${clip})`}>
          {props.children(x)}
          {now !== undefined && <Now x={x} height={height} now={now} />}
          <Breaks breaks={breaks} picked={stage.selection.value.violation} />
          {regrets && <RegretMarks regrets={regrets} boxOf={(id) => boxOf(id, x)} />}
        </g>
        <Cursor stage={stage} x={x} height={height} look={look} />
      </svg>
      <ZoomButtons stage={stage} shown={shown} look={look} picked={picked} />
    </>
  );
}

interface ZoomProps {
  stage: Stage;
  shown: Span;
  look(span: Span): void;
  /** The middle of what is picked, if that is in view. */
  picked(): number | undefined;
}

function ZoomButtons({ stage, shown, look, picked }: ZoomProps) {
  const magnify = (factor: number) => () => {
    const [middle, half] = [picked(), (shown[1] - shown[0]) / factor / 2];
    if (middle !== undefined) return look([middle - half, middle + half]);
    const time = stage.time.peek();
    const centre = shown[0] < time && time < shown[1] ? time : (shown[0] + shown[1]) / 2;
    look([centre - (centre - shown[0]) / factor, centre + (shown[1] - centre) / factor]);
  };
  const whole = shown[1] - shown[0] > stage.span[1] - stage.span[0] - 0.01;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only leaves the keyboard with what is picked
    <div class="zoom" onMouseDown={(event) => event.preventDefault()}>
      <IconButton icon="minus" label="Zoom out" onClick={whole ? undefined : magnify(1 / 1.6)} />
      <IconButton icon="plus" label="Zoom in" onClick={magnify(1.6)} />
      <IconButton icon="fit" label="Show everything" onClick={whole ? undefined : () => look(stage.span)} />
    </div>
  );
}

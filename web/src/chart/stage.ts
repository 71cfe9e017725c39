/** What charts, timeline and replay share. Signals, so that a running clock redraws only what shows it. */
import { type Signal, signal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { clamp } from "../format";
import { currentRoute, useRemembered } from "../route";

export type Span = readonly [number, number];

export interface Stage {
  span: Span;
  time: Signal<number>;
  /** The part of the span that is in view, once the visitor has zoomed or panned. */
  zoom: Signal<Span | null>;
  selected: Signal<string | null>;
  hovered: Signal<string | null>;
  dragging: Signal<boolean>;
}

const NARROWEST = 8;

/** A stage that starts as the URL says. */
export function useStage(span: Span): Stage {
  const signals = useMemo(() => {
    const { query } = currentRoute();
    const [from = 0, to = 0] = query.get("zoom")?.split("~").map(Number) ?? [];
    const time = Number.parseFloat(query.get("t") ?? "");
    return {
      time: signal(Number.isFinite(time) ? clamp(time, span[0], Infinity) : span[0]),
      zoom: signal<Span | null>(from < to && Number.isFinite(to - from) ? [from, to] : null),
      selected: signal(query.get("pick")),
      hovered: signal<string | null>(null),
      dragging: signal(false),
    };
  }, []);
  // The scale must not move under a drag, however far the plan grows.
  const steady = useRef(span);
  if (!signals.dragging.value) steady.current = span;
  const [first, last] = steady.current;
  return useMemo(() => ({ ...signals, span: [first, last] }), [first, last]);
}

/** The nearest window to `wanted` that lies within the span. */
export function within([first, last]: Span, wanted: Span): Span {
  const width = Math.min(Math.max(wanted[1] - wanted[0], NARROWEST), last - first);
  const from = clamp((wanted[0] + wanted[1] - width) / 2, first, last - width);
  return [from, from + width];
}

/** Keeps the stage in the URL. It draws nothing. */
export function StageInUrl({ stage }: { stage: Stage }) {
  const short = (value: number) => String(Math.round(value * 100) / 100);
  useRemembered({
    t: stage.time.value > stage.span[0] ? short(stage.time.value) : null,
    zoom: stage.zoom.value?.map(short).join("~"),
    pick: stage.selected.value,
  });
  return null;
}

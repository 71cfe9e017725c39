/**
 * The one owner of the selection, the time and the camera, which charts, lists and replay share.
 * Signals, so that a running clock redraws only what shows it.
 */
import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { clamp } from "../format";
import type { Choice } from "../replay/types";
import { currentRoute, useRemembered } from "../route";
import type { Violation } from "../worlds/view";

export type Span = readonly [number, number];

export interface Selection {
  /** A train, a ship, or whatever else the world plans. */
  id: string | null;
  violation?: Violation;
  /** It was picked away from the chart, which has to bring it into view. */
  bring?: boolean;
  /** The text of the violation that the address picks. The address has its own time and camera. */
  linked?: string | null;
}

export interface Stage {
  span: Span;
  /** Where the clock stands until the visitor moves it. */
  opening: number;
  time: ReadonlySignal<number>;
  seek(time: number): void;
  /** The part of the span that is in view, once the visitor has zoomed or panned. */
  zoom: Signal<Span | null>;
  selection: ReadonlySignal<Selection>;
  select(selection: Selection): void;
  camera: Signal<Choice>;
  hovered: Signal<string | null>;
  dragging: Signal<boolean>;
}

const NARROWEST = 8;

/** A stage that starts as the address says. */
export function useStage(span: Span, opening = span[0]): Stage {
  const signals = useMemo(() => fromAddress(opening), []);
  // The scale must not move under a drag, however far the plan grows.
  const steady = useRef(span);
  if (!signals.dragging.value) steady.current = span;
  const [first, last] = steady.current;
  return useMemo(() => {
    const { clock, selection, camera } = signals;
    const seek = (time: number) => {
      clock.value = time;
    };
    const select = (picked: Selection) =>
      batch(() => {
        selection.value = picked;
        if (picked.linked) return;
        if (picked.violation) seek(picked.violation.first);
        // The overview shows everything, though too small to make out a rule break.
        const close = picked.violation || !("view" in camera.value && camera.value.view === 0);
        if (close && picked.id !== null) camera.value = { follows: picked.id };
      });
    const time = computed(() => clamp(clock.value, first, last));
    return { ...signals, span: [first, last], opening, time, seek, select };
  }, [first, last, opening]);
}

function fromAddress(opening: number) {
  const { query } = currentRoute();
  const [from = 0, to = 0] = query.get("zoom")?.split("~").map(Number) ?? [];
  const time = Number.parseFloat(query.get("t") ?? "");
  const follows = query.get("follow");
  return {
    clock: signal(Number.isFinite(time) ? time : opening),
    zoom: signal<Span | null>(from < to && Number.isFinite(to - from) ? [from, to] : null),
    selection: signal<Selection>({ id: query.get("pick"), linked: query.get("break") }),
    camera: signal<Choice>(follows ? { follows } : { view: Number(query.get("look")) || 0 }),
    hovered: signal<string | null>(null),
    dragging: signal(false),
  };
}

/** The nearest window to `wanted` that lies within the span. */
export function within([first, last]: Span, wanted: Span): Span {
  const width = Math.min(Math.max(wanted[1] - wanted[0], NARROWEST), last - first);
  const from = clamp((wanted[0] + wanted[1] - width) / 2, first, last - width);
  return [from, from + width];
}

/** Keeps the stage in the address. It draws nothing. */
export function StageInAddress({ stage, violations }: { stage: Stage; violations?: Violation[] }) {
  const { id, violation, linked } = stage.selection.value;
  const found = linked && !violation ? violations?.find(({ text }) => text === linked) : undefined;
  useLayoutEffect(() => found && stage.select({ id, violation: found, linked }), [found]);
  const short = (value: number) => String(Math.round(value * 100) / 100);
  const camera = stage.camera.value;
  useRemembered({
    t: stage.time.value === stage.opening ? null : short(stage.time.value),
    zoom: stage.zoom.value?.map(short).join("~"),
    pick: id,
    break: violation?.text ?? linked,
    follow: "follows" in camera ? camera.follows : null,
    look: "view" in camera && camera.view ? String(camera.view) : null,
  });
  return null;
}

/** The rows that are in view. More than can be read grow as time is zoomed, and are then panned as on a map. */
import { batch, type Signal, signal } from "@preact/signals";
import { AXIS_HEIGHT } from "../../chart/axis";
import { type Span, type Stage, within } from "../../chart/stage";
import { clamp } from "../../format";
import { currentRoute, useRemembered } from "../../route";
import type { Network } from "./network";

export const TOP = AXIS_HEIGHT;
export const LEGIBLE = 8.5; // pixels of a row that has its name
const ROOMY = 12;
const MOST_FITTED = 46; // rows, which is every level
const STEPS_ACROSS = 36; // when a place is brought into view

export interface RowWindow {
  /** Of all the rows in view, and of one. */
  height: number;
  pitch: number;
  /** How far the first row lies above the top. */
  hidden: number;
  y(row: number): number;
  shows(first: number, last?: number): boolean;
  /** Put this row in the middle. */
  centre(row: number): void;
  /** Pan by some pixels from where it is now. */
  lift(dy: number): void;
  /** The row at this height stays there while the chart is zoomed. */
  pin(y: number): void;
  /** Bring a place into view, near enough to be read. */
  reveal(time: number, row: number): void;
}

/** A row, and the share of the height at which it lies. Charts on one stage have one between them. */
const anchors = new WeakMap<Stage["zoom"], Signal<{ row: number; share: number }>>();

export function heightFor(count: number): number {
  return count <= MOST_FITTED ? Math.max(clamp(32 * count, 240, 320), LEGIBLE * count) : 320;
}

export function useRowWindow(stage: Stage, { rows: { size: count }, stepTime }: Network): RowWindow {
  const linked = Number.parseFloat(currentRoute().query.get("row") ?? "");
  const anchor = anchors.get(stage.zoom) ?? signal({ row: linked >= 0 ? linked : count / 2, share: 0.5 });
  anchors.set(stage.zoom, anchor);

  const length = ([from, to]: Span) => to - from;
  const shown = within(stage.span, stage.zoom.value ?? stage.span);
  const height = heightFor(count);
  const fitting = height / Math.max(count, 1);
  const grown = Math.min((fitting * length(stage.span)) / length(shown), ROOMY);
  const pitch = fitting < LEGIBLE ? rounded(grown) : fitting;
  const spare = Math.max(pitch * count - height, 0);
  const hidden = clamp(anchor.value.row * pitch - anchor.value.share * height, 0, spare);
  const middle = (hidden + height / 2) / pitch;
  useRemembered({ row: spare >= 1 ? middle.toFixed(1) : null });

  const y = (row: number) => TOP + (row + 0.5) * pitch - hidden;
  const shows = (first: number, last = first) => y(last) >= TOP && y(first) <= TOP + height;
  const centre = (row: number) => {
    anchor.value = { row, share: 0.5 };
  };
  return {
    height,
    pitch,
    hidden,
    y,
    shows,
    centre,
    lift: (dy) => centre(middle - dy / pitch),
    pin: (y) => {
      anchor.value = { row: (hidden + y - TOP) / pitch, share: (y - TOP) / height };
    },
    reveal: (time, row) =>
      batch(() => {
        const near = pitch >= LEGIBLE;
        const width = near
          ? length(shown)
          : Math.min((length(stage.span) * fitting) / ROOMY, STEPS_ACROSS * stepTime);
        if (!near || !shows(row)) centre(row + 0.5);
        if (!near || time < shown[0] || time > shown[1])
          stage.zoom.value = within(stage.span, [time - width / 3, time + (2 * width) / 3]);
      }),
  };
}

/** A scale without the noise that panning adds, which would have every train drawn anew. */
export function rounded(scale: number): number {
  return Number(scale.toPrecision(8));
}

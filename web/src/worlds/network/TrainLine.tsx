import { sort } from "d3-array";
import type { ComponentChildren } from "preact";
import { pickable } from "../../chart/drag";
import { enterHandles } from "../../chart/Handle";
import type { Stage } from "../../chart/stage";
import { clamp, classes } from "../../format";
import type { Network, Run, Step } from "./network";

// A move over more rows than this is to another line. Drawn in full, those would hide the rest.
const MOST_NEAR = 6;
const MOST_PUSHED = 60; // pixels. A name that would be further from its train is left out

/** Pixels from the corner of the whole chart, which panning leaves as they are. */
export interface Sheet {
  x(time: number): number;
  y(row: number): number;
  /** Rows are too thin to show more than routes and waits. */
  thin: boolean;
}

interface Props {
  run: Run;
  rows: Network["rows"];
  sheet: Sheet;
  stage: Stage;
  lit: boolean;
  /** Where its name begins, if that is shown. */
  nameAt?: number;
  children?: ComponentChildren;
}

/** It reads a signal, and so is drawn again only when its props change. */
export function TrainLine({ run, rows, sheet, stage, lit, nameAt, children }: Props) {
  const { train, steps } = run;
  const { x, y, thin } = sheet;
  const bar = (row: number | undefined, from: number, to: number) =>
    row !== undefined && to > from ? `M${x(from)} ${y(row)}H${x(to)}` : "";
  const paths = { jump: "", route: "", outside: "", release: "", also: "", has: "", wait: "" };
  for (const [at, { operation, start, end, row }] of steps.entries()) {
    if (!operation.resources.length) {
      const next = steps[at + 1];
      if (next) paths.outside += bar(row, next.free, end);
      continue;
    }
    const came = steps[at - 1]?.row ?? row;
    const jumps = Math.abs(row - came) > MOST_NEAR;
    if (jumps && (lit || !thin)) paths.jump += `M${x(start)} ${y(came)}V${y(row)}`;
    paths.route += `${paths.route && !jumps ? "L" : "M"}${x(start)} ${y(row)}H${x(end)}`;
    paths.wait += bar(row, start + operation.duration, end);
    for (const { resource, release_time = 0 } of thin ? [] : operation.resources) {
      const own = rows.get(resource);
      paths[own === row ? "has" : "also"] += bar(own, start, end);
      paths.release += bar(own, end, end + release_time);
    }
  }
  const first = entryOf(run);
  const rise = clamp((y(1) - y(0)) / 2 + 1, 5, 11); // clear of a red box on its row
  const picking = pickable(stage, train.name);
  // On a crowded chart most pans begin on some train, which gives it the focus but must not pick it.
  const onFocus = ({ target }: FocusEvent) =>
    (target as Element).matches(":focus-visible") && picking.onFocus();
  return (
    <g
      class={classes({ train: true, lit })}
      style={{ color: train.colour }}
      aria-label={`Train ${train.name}`}
      {...{ ...picking, onFocus, onKeyDown: enterHandles }}
    >
      <path class="reach" d={paths.route + paths.outside} />
      {Object.entries(paths).map(([kind, d]) => d && <path key={kind} class={kind} d={d} />)}
      {first && (nameAt !== undefined || lit) && (
        <text class="number" x={nameAt ?? x(first.start) + 1} y={y(first.row) - rise}>
          {train.name}
        </text>
      )}
      {children}
    </g>
  );
}

function entryOf({ steps }: Run): Step | undefined {
  return steps.find(({ operation }) => operation.resources.length);
}

/** Where each name begins: over its train's first track, but after the name before it on that row. */
export function placeNames(runs: Run[], { x }: Sheet): Map<Run, number> {
  const [places, taken] = [new Map<Run, number>(), new Map<number, number>()];
  for (const run of sort(runs, (run) => entryOf(run)?.start)) {
    const { start = 0, row = 0 } = entryOf(run) ?? {};
    const place = Math.max(x(start) + 1, taken.get(row) ?? 0);
    if (place > x(start) + MOST_PUSHED) continue;
    places.set(run, place);
    taken.set(row, place + 7 * run.train.name.length + 4);
  }
  return places;
}

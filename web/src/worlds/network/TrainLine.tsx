import type { ComponentChildren } from "preact";
import { pickable } from "../../chart/drag";
import type { Stage } from "../../chart/stage";
import { classes } from "../../format";
import type { Network, Run } from "./network";

// A move over more rows than this is to another line. Drawn in full, those would hide the rest.
const MOST_NEAR = 6;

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
  named: boolean;
  children?: ComponentChildren;
}

/** It reads a signal, and so is drawn again only when its props change. */
export function TrainLine({ run, rows, sheet, stage, lit, named, children }: Props) {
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
  const first = steps.find(({ operation }) => operation.resources.length);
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
      {first && (named || lit) && (
        <text class="number" x={x(first.start) + 1} y={y(first.row) - 5}>
          {train.name}
        </text>
      )}
      {children}
    </g>
  );
}

function enterHandles(event: KeyboardEvent & { currentTarget: SVGGElement }): void {
  if (event.key === "Enter")
    event.currentTarget.ownerSVGElement?.querySelector<SVGGElement>(".grip .handle")?.focus();
}

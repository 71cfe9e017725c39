// The closures, outages and wind of a moment, in words.

import { max, min } from "d3-array";
import type { Block, PortTask } from "../../generated/port";
import { ease } from "../plane/math";

const during = <T extends { start: number; end: number }>(spells: T[], time: number) =>
  spells.filter(({ start, end }) => start <= time && time < end);

export const closuresAt = (task: PortTask, time: number): Block[] =>
  during(task.blocks, time).filter(({ kind }) => kind === "closed");

/** From 0 to 1. A wind that stops every ship is drawn harder than one that stops only the long ones. */
export function stormAt(task: PortTask, time: number): number {
  const strengths = task.rules.no_moves.map(
    ({ start, end, min_length }) =>
      (min_length > 0 ? 0.55 : 1) * (ease(start - 0.5, start, time) - ease(end - 0.5, end, time)),
  );
  return max(strengths) ?? 0;
}

export function cautionsAt(task: PortTask, time: number): string[] {
  const shortest = min(during(task.rules.no_moves, time), (wind) => wind.min_length);
  const which = shortest ? `ship of ${shortest} m or more` : "ship";
  return [
    ...(shortest === undefined ? [] : [`Gale: no ${which} may berth or leave`]),
    ...closuresAt(task, time).map(
      ({ first, last, label }) => `Sections ${first}–${last} closed${label ? `: ${label}` : ""}`,
    ),
    ...during(task.rules.crane_outages, time).map(
      ({ cranes }) => `${cranes} ${cranes === 1 ? "crane" : "cranes"} out of service`,
    ),
  ];
}

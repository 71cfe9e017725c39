import { sum } from "d3-array";
import type { Standing } from "../editor/standing";
import { count, number } from "../format";
import type { Verdict } from "../worlds/view";

export const total = (items: Verdict["items"]) => sum(items, ({ amount }) => amount);

export function breaks(verdict: Verdict): number {
  return verdict.violations.length + verdict.problems.length;
}

/** Whether the plan on screen is legal. Nothing else on the page says so. `full` adds the cost or the count. */
export function Status({ standing: { verdict, doubt }, full }: { standing: Standing; full?: boolean }) {
  if (doubt || !verdict) return <span class="chip">{doubt?.label ?? "Not checked"}</span>;
  if (breaks(verdict))
    return <span class="chip bad">{full ? count(breaks(verdict), "rule break") : "Illegal"}</span>;
  return <span class="chip good">{full ? `Legal, cost ${number(verdict.cost)}` : "Legal"}</span>;
}

/** Marks a task, or a score on it, whose reference is not a proven optimum. */
export function BestKnown({ row }: { row: { best_known: boolean } }) {
  return row.best_known ? (
    <span class="chip warn" title="Scores are against the best known plan, which is not proven optimal">
      best known
    </span>
  ) : null;
}

/** Why the plan on screen has no verdict, and the way to get one. */
export function Reason({ standing: { doubt } }: { standing: Standing }) {
  if (!doubt?.why) return null;
  return (
    <p class={doubt.label === "Not checked" ? "reason error" : "reason muted"}>
      <span>{doubt.why}</span>
      {doubt.retry && (
        <button type="button" class="button" onClick={doubt.retry}>
          Check again
        </button>
      )}
    </p>
  );
}

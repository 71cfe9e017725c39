import type { RailTask, RailVerdict } from "../../generated/rail";
import type { ChartProps } from "../view";
import { trainOf } from "./graph";
import { fixed } from "./orders";
import { clock, outcome } from "./words";

export function About({ task, verdict, editing, id }: ChartProps<RailTask, RailVerdict> & { id: string }) {
  const run = task.runs.find((run) => run.id === id);
  if (!run) return null;
  const { journey, calls, unread, order } = trainOf(task, run, verdict, editing);
  const [first, last] = [calls[0], calls.at(-1)];
  return (
    <>
      <b>
        {run.id} <span class="muted">{`${run.kind} · set ${run.unit}`}</span>
      </b>
      {first && last && <p>{`${first.code} ${clock(first.dep)} → ${last.code} ${clock(last.arr)}`}</p>}
      {journey && <p class="muted">{outcome(journey)}</p>}
      {fixed(task, run).over && <p class="muted">It is in the past, and cannot be changed.</p>}
      {order.rest && <p class="error">Its entry has a fault, so all of it is left out.</p>}
      {unread && <p class="muted">Its entry was typed by hand. Check the plan to edit it on the chart.</p>}
    </>
  );
}

import { sum } from "d3-array";
import { count, number } from "../../format";
import type { ComponentJson, NetworkTask, NetworkVerdict } from "../../generated/network";
import type { ChartProps } from "../view";
import { type Run, runsOf } from "./network";
import { isFor, ofEntries, orderOf } from "./orders";

export function About({
  task,
  verdict,
  editing,
  id,
}: ChartProps<NetworkTask, NetworkVerdict> & { id: string }) {
  const run = runsOf(task, verdict, editing).find(({ train }) => train.name === id);
  if (!run) return null;
  const { train, steps, times } = run;
  const draft = ofEntries(editing);
  const priced = verdict && (!draft || draft.isRead(isFor(train)));
  const cost = sum(verdict?.items ?? [], ({ subject, amount }) => (subject === id ? amount : 0));
  const [from, to] = [steps[0], steps.at(-1)].map((step) => (task.names ? `${step?.operation.name} ` : ""));
  const [deadline, ...more] = train.deadlines;
  return (
    <>
      <b>{labelOf(task, id)}</b>
      <p>{`${from}${times[0]} → ${to}${times[1]}`}</p>
      {deadline && (
        <p class="muted">{more.length ? count(more.length + 1, "deadline") : due(task, deadline)}</p>
      )}
      <p class="muted">{`${priced ? `Cost ${number(cost)}, ` : ""}${outcome(task, run)}`}</p>
      {draft && !orderOf(train, draft.entries) && (
        <p class="error">Its entry cannot be read here. Correct it in the JSON to edit it on the chart.</p>
      )}
    </>
  );
}

/** An invented network counts minutes, and DISPLIB seconds. */
export function unitOf(task: NetworkTask): string {
  return task.names ? "min" : "s";
}

export function labelOf(task: NetworkTask, id: string): string {
  return task.names ? id : `Train ${id}`;
}

export function outcome(task: NetworkTask, { steps }: Run): string {
  const held = sum(steps, ({ start, free }) => Math.max(start - free, 0));
  return held ? `held ${number(held)} ${unitOf(task)}` : "not held";
}

function due(task: NetworkTask, { threshold = 0, coeff, increment }: ComponentJson): string {
  const prices = [
    increment && `${increment} at once`,
    coeff && `${coeff} a ${task.names ? "minute" : "second"}`,
  ];
  return `Due at ${threshold}, then pays ${prices.filter(Boolean).join(" and ") || "nothing"}`;
}

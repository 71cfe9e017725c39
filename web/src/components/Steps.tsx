import { useMemo } from "preact/hooks";
import type { Standing } from "../editor/standing";
import type { WatchedCall } from "../generated/api";
import { type Route, setQuery } from "../route";
import type { Verdict } from "../worlds/view";
import { PlanView } from "./PlanView";
import { Status } from "./Status";

interface Props {
  world: string;
  /** The task as it was known at each stage so far. */
  stages: unknown[];
  steps: WatchedCall[];
  route: Route;
}

/** An episode call by call. It follows the newest call until the visitor picks an earlier one. */
export function Steps({ world, stages, steps, route }: Props) {
  const asked = Number(route.query.get("step")) - 1;
  const at = asked in steps ? asked : steps.length - 1;
  const step = steps[at];
  const planned = steps.slice(0, at + 1).findLast(({ tool }) => tool.endsWith("_plan"));
  const stage = planned?.stage ?? 0;
  const task = useMemo(() => stages[stage], [stage]); // each poll repeats it, and the replay would be built anew
  const list = (
    <section class="card">
      <h2 class="card-head">Calls</h2>
      {!steps.length && <p class="reason muted">No call has been made yet.</p>}
      <ol class="steps">
        {steps.map((call, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={index === at && "step"}
              onClick={() => setQuery({ step: index === steps.length - 1 ? null : String(index + 1) })}
            >
              <span class="num muted">{index + 1}</span>
              <code>{call.tool}</code>
              {stages.length > 1 && <span class="muted">stage {call.stage + 1}</span>}
              {(call.verdict !== null || call.withheld) && <Status standing={standingOf(call)} full />}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
  const texts = step && !step.withheld && (
    <section class="card">
      {step.plan !== null && (
        <details>
          <summary>Plan sent</summary>
          <pre>{step.plan}</pre>
        </details>
      )}
      <details open>
        <summary>Reply</summary>
        <pre>{step.reply}</pre>
      </details>
    </section>
  );
  return (
    <PlanView key={stage} world={world} task={task} {...standingOf(planned)} above={list} below={texts} />
  );
}

function standingOf(call?: WatchedCall): Standing {
  const verdict = (call?.verdict ?? null) as Verdict | null;
  return { verdict, doubt: call?.withheld ? { label: "Withheld", why: call.reply } : undefined };
}

import { useMemo } from "preact/hooks";
import type { Standing } from "../editor/standing";
import type { WatchedCall } from "../generated/api";
import { type Route, setQuery } from "../route";
import type { Verdict } from "../worlds/view";
import { Folded, Ran } from "./Folded";
import { PlanView } from "./PlanView";
import { Status } from "./Status";
import { showInList } from "./VerdictCard";

interface Props {
  world: string;
  /** The task as it was known at each stage so far. */
  stages: unknown[];
  steps: WatchedCall[];
  route: Route;
}

/** An episode call by call. It follows the newest call until the visitor picks an earlier one. */
export function Steps({ world, stages, steps, route }: Props) {
  const asked = steps.findIndex(({ number }) => String(number) === route.query.get("step"));
  const at = asked < 0 ? steps.length - 1 : asked;
  const step = steps[at];
  const planned = steps.slice(0, at + 1).findLast(({ tool, plan }) => tool.endsWith("_plan") || plan);
  const stage = planned?.stage ?? 0;
  const task = useMemo(() => stages[stage], [stage]); // each poll repeats it, and the replay would be built anew
  const list = (
    <section class="card">
      <h2 class="card-head">Calls</h2>
      {!steps.length && <p class="reason muted">No call has been made yet.</p>}
      <ol class="steps">
        {steps.map((call, index) => (
          <li key={call.number}>
            <button
              type="button"
              ref={index === at ? showInList : undefined}
              aria-current={index === at && "step"}
              onClick={() => setQuery({ step: index === steps.length - 1 ? null : String(call.number) })}
            >
              <span class="num muted">{call.number}</span>
              <code>{call.tool}</code>
              {stages.length > 1 && <span class="muted">stage {call.stage + 1}</span>}
              {(call.verdict !== null || call.withheld) && <Status standing={standingOf(call)} full />}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
  const texts = step && !(step.withheld && step === planned) && (
    <section class="card">
      {step.code ? (
        <Ran code={step.code} answer={step.reply} plan={step.plan} />
      ) : (
        <>
          <Folded title="Plan sent" text={step.plan} />
          <Folded title="Reply" text={step.reply} open />
        </>
      )}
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

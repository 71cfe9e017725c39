import type { Turn } from "../generated/api";
import { type Route, setQuery } from "../route";
import type { Verdict } from "../worlds/view";
import { PlanView } from "./PlanView";
import { Outcome } from "./VerdictCard";

interface Props {
  world: string;
  task: unknown;
  steps: Turn[];
  route: Route;
}

/** An episode call by call. It follows the newest call until the visitor picks an earlier one. */
export function Steps({ world, task, steps, route }: Props) {
  const asked = Number(route.query.get("step")) - 1;
  const at = asked in steps ? asked : steps.length - 1;
  const step = steps[at];
  const planned = steps.slice(0, at + 1).findLast(({ tool }) => tool.endsWith("_plan"));
  const verdict = planned?.verdict ?? null;
  const list = (
    <section class="card">
      <h2 class="card-head">Calls</h2>
      {!steps.length && <p class="empty muted">No call has been made yet.</p>}
      <ol class="steps">
        {steps.map(({ tool, verdict }, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={index === at && "step"}
              onClick={() => setQuery({ step: index === steps.length - 1 ? null : String(index + 1) })}
            >
              <span class="num muted">{index + 1}</span>
              <code>{tool}</code>
              {verdict !== null && <Outcome verdict={verdict as Verdict} />}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
  const texts = step && (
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
  return <PlanView world={world} task={task} verdict={verdict} above={list} below={texts} />;
}

import { useEffect } from "preact/hooks";
import { Brief } from "../components/Brief";
import { Comparison, type Side } from "../components/Comparison";
import { PlanView } from "../components/PlanView";
import { Result } from "../editor/EpisodeCard";
import { standingOf } from "../editor/standing";
import type { SeatReport } from "../generated/api";
import { setQuery, useRemembered } from "../route";
import { viewOf } from "../worlds";
import type { Verdict } from "../worlds/view";
import type { TaskProps } from "./TaskFrame";

const BEFORE_NEWS =
  "This plan's cost leaves out the news that came later, and hindsight's does not. They cannot be compared.";

/** A finished live episode, stage by stage: what was committed, beside hindsight's plan where that is shown. */
export function Review({ world, page, route, report }: TaskProps & { report: SeatReport }) {
  const { stages, hindsight } = report;
  const { picture } = viewOf(world.name);
  const asked = Number(route.query.get("stage")) - 1;
  const at = asked in stages ? asked : stages.length - 1;
  const { task, judged } = stages[at] ?? {};
  useRemembered({ stage: String(at + 1) });
  useEffect(() => void scrollTo(0, 0), []); // to the reward
  const standing = standingOf(judged ?? undefined);
  // Only a plan that knew all the news is told the optimum's cost.
  const apart = judged?.optimal_cost == null ? BEFORE_NEWS : undefined;
  const own: Side = { name: `Your plan at stage ${at + 1}`, task, standing };
  const best: Side | null = hindsight && {
    name: "Hindsight's plan",
    task: hindsight.task,
    standing: { verdict: hindsight.verdict as Verdict },
  };
  const when = (task: unknown) => picture?.clock(task, picture.now(task) ?? picture.span(task, null)[0]);
  return (
    <>
      <section class="card episode review" aria-label="Episode">
        <Result report={report} />
        <div class="segmented">
          {stages.map((stage, index) => (
            <button
              key={index}
              type="button"
              aria-pressed={index === at}
              onClick={() => setQuery({ stage: String(index + 1), t: null })}
            >
              Stage {index + 1} <span class="muted wide">{when(stage.task)}</span>
            </button>
          ))}
        </div>
        {best && (
          <p class="muted">
            Hindsight knew all the news from the start. Each of your plans knew what had come.
          </p>
        )}
      </section>
      <Brief world={world} page={page} stages={stages.slice(0, at + 1)} />
      {best ? (
        <Comparison key={at} world={world.name} sides={[own, best]} apart={apart} />
      ) : (
        <PlanView key={at} world={world.name} task={task} {...standing} />
      )}
    </>
  );
}

import type { ComponentChildren } from "preact";
import { StageInUrl, useStage } from "../chart/stage";
import { clamp } from "../format";
import type { Judged } from "../generated/api";
import { viewOf } from "../worlds";
import type { Editing, Verdict, Violation } from "../worlds/view";
import { ReplayPanel } from "./ReplayPanel";
import { Timeline } from "./Timeline";
import { Outcome, VerdictCard } from "./VerdictCard";

interface Props {
  world: string;
  task: unknown;
  /** The world's own verdict, or null. */
  verdict: unknown;
  judged?: Judged;
  unchecked?: boolean;
  editing?: Editing;
  /** More for the bar over the chart, and cards for the side. */
  tools?: ComponentChildren;
  above?: ComponentChildren;
  below?: ComponentChildren;
}

/** One plan: its chart and its replay on one timeline, and its verdict beside them. */
export function PlanView({ world, task, judged, unchecked, editing, tools, above, below, ...props }: Props) {
  const verdict = props.verdict as Verdict | null;
  const view = viewOf(world);
  const { picture } = view;
  const stage = useStage(picture?.span(task, verdict) ?? [0, 1]);
  const shown = { task, verdict, stage };
  const goTo = (violation: Violation) => {
    stage.time.value = clamp(violation.first, ...stage.span);
    stage.selected.value = view.blamed(violation) ?? null;
  };
  return (
    <div class={picture ? "plan" : "plan plain"}>
      {picture && (
        <section class="card picture">
          <StageInUrl stage={stage} />
          {tools && (
            <div class="toolbar">
              {editing && <picture.Tools {...shown} editing={editing} />}
              {tools}
            </div>
          )}
          {verdict && !unchecked && (
            <p class="glance">
              <Outcome verdict={verdict} />
            </p>
          )}
          <picture.Chart {...shown} editing={editing} />
          <picture.Legend />
          <Timeline picture={picture} {...shown} />
          {picture.loadReplay && <ReplayPanel load={picture.loadReplay} {...shown} />}
        </section>
      )}
      <aside>
        {above && <div class="above">{above}</div>}
        <VerdictCard view={view} verdict={verdict} judged={judged} unchecked={unchecked} onPick={goTo} />
        {below}
      </aside>
    </div>
  );
}

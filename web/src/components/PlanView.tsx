import type { ComponentChildren } from "preact";
import { StageInAddress, useStage } from "../chart/stage";
import { type Doubt, type Standing, standingOf } from "../editor/standing";
import { classes } from "../format";
import type { Judged } from "../generated/api";
import { viewOf } from "../worlds";
import type { ChartProps, Editing, Picture, Regrets, Verdict } from "../worlds/view";
import { ReplayPanel } from "./ReplayPanel";
import { Reason, Status } from "./Status";
import { Timeline } from "./Timeline";
import { VerdictCard } from "./VerdictCard";

interface Props {
  world: string;
  task: unknown;
  /** The world's own verdict, or null. With a `doubt` it is not of the plan on screen. */
  verdict: unknown;
  judged?: Judged;
  doubt?: Doubt;
  editing?: Editing;
  regrets?: Regrets;
  /** For a plan that can be edited, more for the bar over the chart. */
  tools?: ComponentChildren;
  /** Cards for the side. */
  above?: ComponentChildren;
  below?: ComponentChildren;
}

/** One plan: its chart and its replay on one timeline, and its verdict beside them. */
export function PlanView({ world, task, judged, editing, regrets, tools, above, below, ...props }: Props) {
  const verdict = props.verdict as Verdict | null;
  const doubt = props.doubt ?? (verdict ? undefined : standingOf(judged).doubt);
  const standing: Standing = { verdict, judged, doubt };
  const view = viewOf(world);
  const { picture } = view;
  const stage = useStage(picture?.span(task, verdict, editing) ?? [0, 1], picture?.now(task));
  const shown = { task, verdict, stage, editing, regrets };
  return (
    <div class={picture ? "plan" : "plan plain"} aria-busy={doubt?.label === "Checking"}>
      {picture && (
        <section class={classes({ card: true, picture: true, unchecked: doubt?.label === "Not checked" })}>
          <StageInAddress stage={stage} violations={verdict?.violations} />
          {tools && (
            <div class="toolbar">
              <picture.Tools {...shown} />
              {tools}
            </div>
          )}
          <div class="glance">
            <Status standing={standing} full />
            <Reason standing={standing} />
          </div>
          <picture.Chart {...shown} />
          <picture.Legend />
          <Picked picture={picture} shown={shown} editable={Boolean(tools)} />
          <Timeline picture={picture} {...shown} />
        </section>
      )}
      {picture?.loadReplay && <ReplayPanel load={picture.loadReplay} blamed={view.blamed} {...shown} />}
      <aside>
        {above && <div class="above">{above}</div>}
        <VerdictCard view={view} standing={standing} stage={stage} />
        {below}
      </aside>
    </div>
  );
}

interface PickedProps {
  picture: Picture;
  shown: ChartProps<unknown, Verdict>;
  editable: boolean;
}

/** What is picked, and the keys that work on it. It stands under the chart, which so never moves for it. */
function Picked({ picture: { About, help }, shown, editable }: PickedProps) {
  const { id, violation } = shown.stage.selection.value;
  const stillBroken = shown.verdict?.violations.some(({ text }) => text === violation?.text);
  const hint = shown.editing ? help.pointer : "Make the JSON a list of entries to edit on the chart.";
  if (id === null && !stillBroken) return editable ? <p class="picked hint">{hint}</p> : null;
  return (
    <section class="picked" aria-label="Picked">
      {id !== null && <About {...shown} id={id} />}
      {stillBroken && <p class="error">{violation?.text}</p>}
      {shown.editing && (
        <p class="keys hint">
          {[...help.keys, ["Shift+Tab", "the menus"], ["Esc", "let go"]].map(([key, effect]) => (
            <span key={key}>
              <kbd>{key}</kbd> {effect}
            </span>
          ))}
        </p>
      )}
    </section>
  );
}

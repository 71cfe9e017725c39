import { PlanView } from "../components/PlanView";
import type { Doubt } from "../editor/standing";
import { count, reward } from "../format";
import type { DrawnPlan, Transcript } from "../generated/board";
import { type Route, setQuery } from "../route";
import { viewOf } from "../worlds";
import { Conversation } from "./Conversation";

const HINDSIGHT = "hindsight";

/** The transcript, beside the plan that the visitor picks in it: at first, the one that was submitted. */
export function Played({
  world,
  transcript,
  route,
}: {
  world: string;
  transcript: Transcript;
  route: Route;
}) {
  const { log, plans, stages, optimal_cost, bound } = transcript;
  const asked = route.query.get("stage");
  const hindsight = asked === HINDSIGHT ? transcript.hindsight : null;
  const picked = plans[Number(route.query.get("plan")) - 1];
  const last = stages.length ? stages.length - 1 : 0;
  const stage = picked?.stage ?? (stages[Number(asked) - 1] ? Number(asked) - 1 : last);
  const submitted = plans.find((plan) => plan.stage === stage && isSubmit(transcript, plan));
  const shown = hindsight ? undefined : (picked ?? submitted);
  const judged = hindsight
    ? { verdict: hindsight.verdict, reward: 1, optimal_cost, bound, error: null }
    : shown && judgement(transcript, shown);
  const conversation = (
    <section class="card" aria-label="Transcript">
      <h2 class="card-head">
        Transcript
        <span class="muted">
          {count(log.replies.length, "turn")}, {log.seconds.toFixed(1)} s
        </span>
      </h2>
      <Conversation
        transcript={transcript}
        shown={shown}
        onPick={(plan) => setQuery({ plan: String(plan + 1), stage: null })}
      />
    </section>
  );
  return (
    <>
      {stages.length > 0 && (
        <Stages world={world} transcript={transcript} current={hindsight ? HINDSIGHT : stage} />
      )}
      <PlanView
        key={hindsight ? HINDSIGHT : stage}
        world={world}
        task={(hindsight ?? stages[stage] ?? transcript).task}
        verdict={judged?.verdict ?? null}
        judged={judged}
        doubt={judged ? undefined : unsubmitted(transcript)}
        below={conversation}
      />
    </>
  );
}

function isSubmit({ log }: Transcript, plan: DrawnPlan): boolean {
  return log.replies[plan.reply]?.calls[plan.call]?.tool === "submit_plan";
}

function unsubmitted({ log, plans, withheld }: Transcript): Doubt {
  if (withheld) return { label: "Withheld" };
  const paid = log.reward === null ? "is left out of the means" : `earned ${reward(0)}`;
  const drafts = plans.length ? " Pick a call in the transcript to see its plan." : "";
  return { label: "Not submitted", why: `The episode ended with no submit, and ${paid}.${drafts}` };
}

/** A check earns nothing. Before the last news nor does a submit, whose cost says nothing against hindsight's. */
function judgement(transcript: Transcript, plan: DrawnPlan) {
  const { log, optimal_cost, bound } = transcript;
  const why = log.replies[plan.reply]?.calls[plan.call]?.verdict?.breaks[0] ?? null;
  return {
    verdict: plan.verdict,
    reward: isSubmit(transcript, plan) ? plan.reward : null,
    optimal_cost: plan.reward === null ? null : optimal_cost,
    bound,
    error: plan.verdict ? null : why,
  };
}

interface StagesProps {
  world: string;
  transcript: Transcript;
  current: number | typeof HINDSIGHT;
}

function Stages({ world, transcript, current }: StagesProps) {
  const { stages, hindsight, log, replanner_reward } = transcript;
  const button = (label: string, stage: string, shown: boolean) => (
    <button
      key={stage}
      type="button"
      class="button"
      aria-current={shown && "step"}
      onClick={() => setQuery({ stage, plan: null, t: null })}
    >
      {label}
    </button>
  );
  const said =
    current === HINDSIGHT
      ? "The best plan for the day as it really ran, with all the news known from the start."
      : stages[current]?.news || "What was known at the start.";
  return (
    <nav class="stages" aria-label="Stages">
      {stages.map((_, stage) => button(`Stage ${stage + 1}`, String(stage + 1), stage === current))}
      {hindsight && button("Hindsight", HINDSIGHT, current === HINDSIGHT)}
      {log.reward !== null && replanner_reward !== null && (
        <span class="muted">The replanner earns {reward(replanner_reward)} here.</span>
      )}
      <p>{viewOf(world).plainNews?.(said) ?? said}</p>
    </nav>
  );
}

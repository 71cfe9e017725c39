import { useState } from "preact/hooks";
import { useSite } from "../data";
import { type Draft, useDraft } from "../editor/draft";
import { Editor } from "../editor/Editor";
import { type Episode, useEpisode } from "../editor/episode";
import { count, reward } from "../format";
import type { Move } from "../generated/api";
import { href, useRemembered } from "../route";
import { firstDraft, openingDraft, TaskHeading, type TaskProps } from "./TaskFrame";

/** A task played as an agent plays it: so many checks, then one submission. */
export function PlayPage(props: TaskProps) {
  const draft = useDraft(openingDraft(props));
  const [attempt, setAttempt] = useState(0);
  useRemembered({ plan: draft.text === firstDraft(props) ? null : draft.text });
  return (
    <>
      <TaskHeading world={props.world} page={props.page}>
        {useSite().free && (
          <a class="button" href={href(["task", props.world.name, props.page.row.id], { plan: draft.text })}>
            Open with free checks
          </a>
        )}
      </TaskHeading>
      <Attempt key={attempt} {...props} draft={draft} again={() => setAttempt(attempt + 1)} />
    </>
  );
}

function Attempt({ world, page, draft, again }: TaskProps & { draft: Draft; again(): void }) {
  const [episode, send] = useEpisode(world.name, page.row.id);
  const { progress, last } = episode;
  return (
    <Editor
      world={world.name}
      page={page}
      draft={draft}
      judged={last?.judged}
      unchecked={last?.text !== draft.text}
      locked={progress?.done}
    >
      <section class="card episode" aria-label="Episode" aria-busy={episode.waiting}>
        {progress?.done || episode.lost ? (
          <Ending episode={episode} again={again} />
        ) : (
          <Moves episode={episode} plan={draft.text} send={send} />
        )}
      </section>
    </Editor>
  );
}

function Moves({ episode, plan, send }: { episode: Episode; plan: string; send(move: Move): void }) {
  const { progress, last, waiting } = episode;
  const checked = last?.text === plan;
  // A check on the last call would end the episode with nothing submitted.
  const checks = progress ? Math.min(progress.checks_left, progress.calls_left - 1) : 0;
  return (
    <>
      <h2 class="card-head">
        Episode
        {progress && <span class="chip">{count(checks, "check")} left</span>}
      </h2>
      <p class="muted">
        {checked ? "This plan has been checked." : "This plan has not been checked."} Only one submission is
        graded.
      </p>
      <div class="actions">
        <button
          type="button"
          class="button"
          disabled={waiting || checked || checks < 1}
          onClick={() => send({ tool: "check_plan", plan })}
        >
          Check
        </button>
        <button
          type="button"
          class="button primary"
          disabled={waiting}
          onClick={() => send({ tool: "submit_plan", plan })}
        >
          Submit
        </button>
      </div>
    </>
  );
}

function Ending({ episode: { lost, last }, again }: { episode: Episode; again(): void }) {
  return (
    <>
      <h2 class="card-head">{lost ? "Episode stopped" : "Episode over"}</h2>
      {lost ? (
        <p class="error">{lost} Your draft is kept.</p>
      ) : (
        <p class="paid" role="status">
          <b class="num">{reward(last?.judged.reward ?? 0)}</b> <span class="muted">reward</span>
        </p>
      )}
      <div class="actions">
        <button type="button" class="button" onClick={again}>
          Start a new episode
        </button>
      </div>
    </>
  );
}

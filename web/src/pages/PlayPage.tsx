import { useMemo, useState } from "preact/hooks";
import { Brief } from "../components/Brief";
import { Loaded } from "../components/Loaded";
import { useSite } from "../data";
import { Editor } from "../editor/Editor";
import { EpisodeCard, once } from "../editor/EpisodeCard";
import { type Episode, useEpisode } from "../editor/episode";
import { type Answer, UNCHECKED, useStanding } from "../editor/standing";
import type { PlayedStage, SeatReport } from "../generated/api";
import { href, setQuery, useRemembered } from "../route";
import { Review } from "./Review";
import { startStageDraft, TaskHeading, type TaskProps, useTaskDraft } from "./TaskFrame";

/** A task played as an agent plays it: so many checks, then a submit. On a live task, news may follow. */
export function PlayPage(props: TaskProps) {
  const { world, page, route } = props;
  const episode = useEpisode(world.name, page.row.id, (stages) => {
    startStageDraft(props, stages.length - 1, stages.at(-2)?.plan ?? "[]");
    setQuery({ plan: null, stage: null, t: null, zoom: null });
  });
  const { report, lost } = episode;
  const free = useSite().free && !page.row.live;
  // The address of an episode under way names its stage, but only the tab that plays it holds it.
  const [copied] = useState(!report && route.query.has("stage"));
  const [first, ...later] = report?.stages ?? [];
  const restart = () => {
    const question = `Give up this episode at stage ${later.length + 1}, with its draft?`;
    if (later.length && !report?.done && !confirm(question)) return;
    if (page.row.live && first?.plan && (later.length || report?.done)) startStageDraft(props, 0, first.plan);
    setQuery({ plan: null, stage: null, t: null });
    episode.restart();
  };
  return (
    <>
      <TaskHeading world={world} page={page}>
        {free && (
          <a class="button" href={href(["task", world.name, page.row.id])}>
            Open with free checks
          </a>
        )}
        {/* Not where Submit was, and deaf to a second click, so that the result is seen. */}
        {(report?.done || lost || later.length > 0) && (
          <button type="button" class="button" onClick={once(restart)}>
            Start a new episode
          </button>
        )}
      </TaskHeading>
      {copied && !report?.token && (
        <p class="copied" role="status">
          This address is from an episode that stays in the tab where it was played. Here a new one begins, at
          stage 1.
        </p>
      )}
      {report?.done && page.row.live ? (
        <Review {...props} report={report} />
      ) : (
        <Loaded state={{ data: report ?? (lost && unstarted(props)) }}>
          {({ stages }) => <Stage key={stages.length} {...props} episode={episode} stages={stages} />}
        </Loaded>
      )}
    </>
  );
}

/** In place of a report, where the server gave none. The draft can still be edited. */
function unstarted({ page: { task, prompt } }: TaskProps): Pick<SeatReport, "stages"> {
  return { stages: [{ news: null, task, prompt, plan: null, judged: null }] };
}

function answerOf(stage?: PlayedStage): Answer | undefined {
  return stage?.judged && stage.plan !== null ? { text: stage.plan, judged: stage.judged } : undefined;
}

function Stage({ episode, stages, ...props }: TaskProps & { episode: Episode; stages: PlayedStage[] }) {
  const { world, page } = props;
  const [before, stage] = [stages.at(-2), stages.at(-1)];
  const task = useMemo(() => stage?.task, []); // each report repeats it, and the replay would be built anew
  const own = useTaskDraft(props, stages.length - 1);
  const done = episode.report?.done;
  const draft = done ? { text: stage?.plan ?? own.text, write() {} } : own;
  const standing = useStanding(draft.text, answerOf(stage), UNCHECKED, before?.judged ?? undefined);
  useRemembered({ stage: page.row.live && episode.report?.token ? String(stages.length) : null });
  return (
    <>
      <Brief world={world} page={page} stages={stages} />
      <Editor
        world={world.name}
        task={task}
        prompt={stage?.prompt ?? page.prompt}
        draft={draft}
        standing={standing}
        locked={done}
        above={<EpisodeCard episode={episode} plan={draft.text} live={page.row.live} />}
      />
    </>
  );
}

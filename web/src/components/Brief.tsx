import { count, number } from "../format";
import type { PlayedStage, TaskPage, WorldInfo } from "../generated/api";
import { viewOf } from "../worlds";

type Told = Pick<PlayedStage, "news" | "task">;

interface Props {
  world: WorldInfo;
  page: TaskPage;
  /** The stages of an episode so far. */
  stages?: Told[];
}

/** What went wrong and what to aim for: the first thing that a newcomer reads. The newest news leads. */
export function Brief({ world, page: { row, real_cost }, stages = [] }: Props) {
  const { goal, picture, plainNews = (text) => text } = viewOf(world.name);
  const when = ({ task }: Told) => {
    const now = picture?.now(task);
    return now === undefined ? "Later" : picture?.clock(task, now);
  };
  const news = stages.filter(({ news }) => news !== null).toReversed();
  return (
    <section class="card brief" aria-label="Brief">
      {row.notices.length + news.length > 0 && (
        <div>
          <h2>
            What went wrong{" "}
            {row.notices.length > 4 && <span class="muted">{count(row.notices.length, "notice")}</span>}
          </h2>
          <ul key={news.length} class="notices" aria-live="polite">
            {news.map((stage, index) => (
              <li key={news.length - index} class={index ? "news" : "news newest"}>
                <b>{when(stage)}</b> {plainNews(stage.news ?? "")}
              </li>
            ))}
            {row.notices.map((notice) => (
              <li key={notice}>{notice}</li>
            ))}
          </ul>
          {row.names.length > 0 && <p class="muted">{row.names.join(", ")}</p>}
        </div>
      )}
      <div>
        <h2>Your goal</h2>
        <p>{goal ?? `${world.title}.`}</p>
        {row.live && (
          <p>This task is live: news may follow a submit, and what has happened by then stands.</p>
        )}
        {real_cost !== null && (
          <p class="real">
            The real dispatchers' day cost <b class="num">{number(real_cost)}</b>.{" "}
            <span class="muted">
              That is a rough yardstick: they did not know when the trouble would end, met delays that the
              task leaves out, and were not bound by its rules.
            </span>
          </p>
        )}
      </div>
    </section>
  );
}

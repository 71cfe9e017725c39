import { Brief } from "../components/Brief";
import { Heading } from "../components/Heading";
import { Loaded, Notice } from "../components/Loaded";
import { BestKnown } from "../components/Status";
import { Steps } from "../components/Steps";
import { apiPath, useJson, useSite } from "../data";
import { count, reward } from "../format";
import type { EpisodePage, EpisodeRow, TaskPage } from "../generated/api";
import { href, type Route } from "../route";
import { TaskHeading } from "./TaskFrame";

export function WatchList() {
  const rows = useJson<EpisodeRow[]>("watch", () => true);
  return (
    <main class="page narrow">
      <Heading title="Watch" facts="What is being played on this server, and what just was.">
        {rows.data && <span class="error">{rows.error}</span>}
      </Heading>
      <Loaded state={rows}>
        {(rows) => (
          <section class="card">
            {!rows.length && (
              <Notice title="Nobody has played yet">
                A client's episode appears here at its reset, and a person's at the first move.
              </Notice>
            )}
            <ul class="rows">
              {rows.map((row) => (
                <Row key={row.id} row={row} />
              ))}
            </ul>
          </section>
        )}
      </Loaded>
    </main>
  );
}

function Row({ row }: { row: EpisodeRow }) {
  return (
    <li>
      <a href={href(["watch", row.id])}>
        <span class="what">
          <b>{row.task_id}</b>
          <span class="muted">
            Episode {row.id}, started at {new Date(row.started * 1000).toLocaleTimeString("en-GB")}
          </span>
        </span>
        <span>
          <State row={row} /> <BestKnown row={row} />
        </span>
        <span class="muted num">{count(row.checks, "check")}</span>
        <span class="muted num">{count(row.calls, "call")}</span>
      </a>
    </li>
  );
}

function State({ row }: { row: EpisodeRow }) {
  if (row.state === "playing") return <span class="chip playing">Playing</span>;
  if (row.state === "submitted") return <span class="chip strong num">Reward {reward(row.reward ?? 0)}</span>;
  const words = {
    abandoned: "Abandoned",
    finished: "Gave up",
    tool_call_limit: "Out of calls",
    dead_end: "Dead end",
  };
  return <span class="chip warn">{words[row.state]}</span>;
}

export function WatchedEpisode({ id, route }: { id: string; route: Route }) {
  // An abandoned episode has no reward yet, and its player may come back.
  const episode = useJson<EpisodePage>(apiPath("watch", id), ({ row }) => row.reward === null);
  const row = episode.data?.row;
  const task = useJson<TaskPage>(row ? apiPath("task", row.world, row.task_id) : null);
  const world = useSite().worlds.find((world) => world.name === row?.world);
  const data = world && episode.data && task.data && { world, page: task.data, ...episode.data };
  return (
    <main class="page">
      <Loaded state={{ data, error: episode.error ?? task.error }}>
        {({ world, page, row, turns, stages, news }) => (
          <>
            <TaskHeading world={world} page={page}>
              {episode.error ? <span class="error">{episode.error}</span> : <State row={row} />}
              <a class="button" href={href(["watch"])}>
                All episodes
              </a>
            </TaskHeading>
            <Brief
              world={world}
              page={page}
              stages={news.map((news, at) => ({ news, task: stages[at + 1] }))}
            />
            <Steps world={world.name} stages={stages} steps={turns} route={route} />
          </>
        )}
      </Loaded>
    </main>
  );
}

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp, number } from "../format";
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
  const items = [
    ...news.map((stage, index) => (
      <li key={news.length - index} class={index ? "news" : "news newest"}>
        <b>{when(stage)}</b> {plainNews(stage.news ?? "")}
      </li>
    )),
    ...row.notices.map((notice) => <li key={notice}>{notice}</li>),
  ];
  return (
    <section class="card brief" aria-label="Brief">
      {items.length > 0 && <Notices key={news.length} items={items} names={row.names} />}
      <div>
        <h2>Your goal</h2>
        <p>{goal ?? `${world.title}.`}</p>
        {row.live && <p>This task is live: news may follow a submit, and the past stands.</p>}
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

/** As many whole notices as leave room for the chart, and the others on request. */
function Notices({ items, names }: { items: VNode[]; names: string[] }) {
  const list = useRef<HTMLUListElement>(null);
  const [fitting, setFitting] = useState(items.length);
  const [all, setAll] = useState(false);
  useLayoutEffect(() => {
    const room = clamp(innerHeight - 740, 64, 112);
    const shown = [...(list.current?.querySelectorAll("li") ?? [])];
    setFitting(shown.filter((it) => it.offsetTop + it.offsetHeight <= room).length || 1);
  }, []);
  return (
    <div>
      <h2>
        What went wrong{" "}
        {fitting < items.length && (
          <button type="button" onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show ${items.length - fitting} more`}
          </button>
        )}
      </h2>
      <ul ref={list} class="notices" aria-live="polite">
        {all ? items : items.slice(0, fitting)}
      </ul>
      {names.length > 0 && <p class="muted">{names.join(", ")}</p>}
    </div>
  );
}

import type { ComponentChildren, ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { Loaded } from "../components/Loaded";
import { apiPath, useJson } from "../data";
import { planText, readEntries } from "../editor/draft";
import type { TaskPage, WorldInfo } from "../generated/api";
import { href, type Route } from "../route";
import { viewOf } from "../worlds";

export interface TaskProps {
  world: WorldInfo;
  page: TaskPage;
  route: Route;
}

/** Loads a task for one of the pages that show one. */
export function TaskFrame({
  world,
  id,
  route,
  Body,
}: Omit<TaskProps, "page"> & { id: string; Body: ComponentType<TaskProps> }) {
  return (
    <main class="page">
      <Loaded state={useJson<TaskPage>(apiPath("task", world.name, id))}>
        {(page) => <Body world={world} page={page} route={route} />}
      </Loaded>
    </main>
  );
}

export function TaskHeading({
  world,
  page,
  children,
}: Omit<TaskProps, "route"> & { children?: ComponentChildren }) {
  const { row } = page;
  useTitle(row.id);
  return (
    <div class="heading">
      <div>
        <h1>{viewOf(world.name).picture?.title(page.task) ?? row.id}</h1>
        <p class="facts">
          <a class="chip" href={href(["tasks", world.name], { split: row.split })}>
            {row.split}[{row.index}]
          </a>
          <a class="chip" href={href(["tasks", world.name], { tier: row.tier })}>
            {row.tier}
          </a>
          <code>{row.id}</code>
          <span>
            {row.size} {world.size_name}
          </span>
        </p>
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · replan`;
    return () => {
      document.title = "replan";
    };
  }, [title]);
}

export function firstDraft({ world, page }: Omit<TaskProps, "route">): string {
  return planText(viewOf(world.name).firstDraft(page.task));
}

/** The plan in the URL, an entry a line if it is on one line now, or else the world's first draft. */
export function openingDraft(props: TaskProps): string {
  const text = props.route.query.get("plan");
  if (text === null) return firstDraft(props);
  const entries = readEntries(text);
  // Writing it anew could hide a fault, such as a key given twice.
  return entries && JSON.stringify(entries) === text ? planText(entries) : text;
}

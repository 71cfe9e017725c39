import type { ComponentChildren, ComponentType } from "preact";
import { Heading } from "../components/Heading";
import { Loaded } from "../components/Loaded";
import { BestKnown } from "../components/Status";
import { apiPath, useJson } from "../data";
import { type Draft, startDraft, useDraft } from "../editor/draft";
import { planText } from "../editor/entries";
import type { TaskPage, WorldInfo } from "../generated/api";
import { embedded, href, type Route } from "../route";
import { viewOf } from "../worlds";

export interface TaskProps {
  world: WorldInfo;
  page: TaskPage;
  route: Route;
}

type Named = Omit<TaskProps, "route">;

/** Loads a task for one of the pages that show one. */
export function TaskFrame({
  world,
  id,
  route,
  bodyOf,
}: Omit<TaskProps, "page"> & { id: string; bodyOf(page: TaskPage): ComponentType<TaskProps> }) {
  return (
    <main class="page">
      <Loaded state={useJson<TaskPage>(apiPath("task", world.name, id))}>
        {(page) => {
          const Body = bodyOf(page);
          return <Body world={world} page={page} route={route} />;
        }}
      </Loaded>
    </main>
  );
}

export function TaskHeading({ world, page, children }: Named & { children?: ComponentChildren }) {
  const { row } = page;
  const list = ["tasks", world.name];
  const title = viewOf(world.name).picture?.title(page.task) ?? row.id;
  const facts = (
    <>
      {embedded && <a href={href(list)}>All tasks</a>}
      {row.index === null ? (
        <a class="chip" href={href(list, { split: "generated" })}>
          generated
        </a>
      ) : (
        <>
          <a class="chip" href={href(list, { split: row.split })}>
            {row.split}[{row.index}]
          </a>
          {row.tier !== row.split && (
            <a class="chip" href={href(list, { split: row.split, tier: row.tier })}>
              {row.tier}
            </a>
          )}
        </>
      )}
      <BestKnown row={row} />
      <code>{row.id}</code>
      <span>
        {row.size} {world.size_name}
      </span>
    </>
  );
  return (
    <Heading title={title} tab={row.id} facts={facts}>
      {children}
    </Heading>
  );
}

/**
 * The task's draft. Each later stage of a live task has one of its own, so Undo stops at the news. That one
 * stays out of the address, which would open at the first stage.
 */
export function useTaskDraft(props: Named, stage = 0): Draft {
  const first = planText(viewOf(props.world.name).firstDraft(props.page.task));
  return useDraft(draftName(props, stage), first, stage === 0);
}

export function startStageDraft(props: Named, stage: number, text: string): void {
  startDraft(draftName(props, stage), text);
}

function draftName({ world, page }: Named, stage: number): string {
  return `${world.name} ${page.row.id} ${stage}`;
}

import { useRef } from "preact/hooks";
import { Brief } from "../components/Brief";
import { Select } from "../components/Select";
import { AdviceCard, useAdvice } from "../editor/Advice";
import { useChecks } from "../editor/checks";
import type { Draft } from "../editor/draft";
import { Editor } from "../editor/Editor";
import { href, setQuery } from "../route";
import { planOptions, usePlanText } from "./named";
import { TaskHeading, type TaskProps, useTaskDraft } from "./TaskFrame";

/** A task in the editor, with every edit checked at once and the named plans at hand. */
export function StudyPage(props: TaskProps) {
  const { world, page, route } = props;
  const { id } = page.row;
  const own = useTaskDraft(props);
  const name = route.query.get("name") ?? "";
  const plan = usePlanText(props, name, own.text);
  const shown = useRef(own.text); // stays while a named plan is on its way
  shown.current = plan.data ?? shown.current;
  const draft = name ? overDraft(own, shown.current) : own;
  const standing = useChecks(world.name, id, plan.data, plan.error);
  const advice = useAdvice(world.name, id, draft);
  const rivals = name === "optimum" ? { b: name } : { a: name, b: "optimum" };
  return (
    <>
      <TaskHeading world={world} page={page}>
        <Select
          label="Plan"
          value={name}
          options={planOptions(props)}
          onChange={(name) => setQuery({ name })}
        />
        <a class="button" href={href(["compare", world.name, id], rivals)}>
          Compare
        </a>
        <a class="button primary" href={href(["play", world.name, id])}>
          Play episode
        </a>
      </TaskHeading>
      <Brief world={world} page={page} />
      <Editor
        world={world.name}
        task={page.task}
        prompt={page.prompt}
        draft={draft}
        standing={standing}
        regrets={advice.said?.regrets}
        below={<AdviceCard advice={advice} standing={standing} proven={!page.row.best_known} />}
      />
    </>
  );
}

/** A named plan in the editor. An edit makes it the draft's next step, and Undo goes back to the draft. */
function overDraft(draft: Draft, text: string): Draft {
  const leave = () => setQuery({ name: null });
  const write = (edited: string, gesture?: unknown) => {
    draft.write(edited, gesture);
    leave();
  };
  return { text, write, undo: leave };
}

import { Comparison, type Side } from "../components/Comparison";
import { Select } from "../components/Select";
import { useChecks } from "../editor/checks";
import { href, setQuery } from "../route";
import { planLabel, planOptions, usePlanText } from "./named";
import { TaskHeading, type TaskProps, useTaskDraft } from "./TaskFrame";

export function ComparePage(props: TaskProps) {
  const { world, page } = props;
  const { text } = useTaskDraft(props);
  return (
    <>
      <TaskHeading world={world} page={page}>
        <a class="button" href={href(["task", world.name, page.row.id])}>
          Back to the editor
        </a>
      </TaskHeading>
      <Comparison world={world.name} sides={[useSide(props, "a", text), useSide(props, "b", text)]} />
    </>
  );
}

/** The plan that a key of the address names, or without that key the draft. */
function useSide(props: TaskProps, key: "a" | "b", draft: string): Side {
  const { world, page, route } = props;
  const name = route.query.get(key) ?? "";
  const plan = usePlanText(props, name, draft);
  const picker = (
    <Select
      bare
      label={key === "a" ? "First plan" : "Second plan"}
      value={name}
      options={planOptions(props)}
      onChange={(value) => setQuery({ [key]: value })}
    />
  );
  const standing = useChecks(world.name, page.row.id, plan.data, plan.error);
  return { name: planLabel(props, name), task: page.task, standing, picker };
}

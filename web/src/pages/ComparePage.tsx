import { Comparison, type Side } from "../components/Comparison";
import { Loaded } from "../components/Loaded";
import { Select } from "../components/Select";
import { apiPath, useJson } from "../data";
import { useJudged } from "../editor/checks";
import { type Entry, planText } from "../editor/draft";
import { capital } from "../format";
import { href, setQuery } from "../route";
import { openingDraft, TaskHeading, type TaskProps } from "./TaskFrame";

export function ComparePage(props: TaskProps) {
  const { world, page, route } = props;
  const [left, right] = [useSide(props, "a"), useSide(props, "b")];
  const error = left.error ?? right.error;
  const data = !error && left.side && right.side ? { left: left.side, right: right.side } : undefined;
  const edited = { name: route.query.get("a"), plan: route.query.get("plan") };
  return (
    <>
      <TaskHeading world={world} page={page}>
        <a class="button" href={href(["task", world.name, page.row.id], edited)}>
          Back to the editor
        </a>
      </TaskHeading>
      <Loaded state={{ data, error }}>
        {(sides) => <Comparison world={world.name} task={page.task} {...sides} />}
      </Loaded>
    </>
  );
}

/** The plan that a key of the URL names, or without that key the draft. */
function useSide(props: TaskProps, key: "a" | "b"): { side?: Side; error?: string } {
  const { world, page, route } = props;
  const name = route.query.get(key) ?? "";
  const named = useJson<Entry[]>(name ? apiPath("plan", world.name, name, page.row.id) : null);
  const { judged } = useJudged(
    world.name,
    page.row.id,
    name ? named.data && planText(named.data) : openingDraft(props),
  );
  const options = ["", ...world.plans].map((value) => ({ value, label: capital(value || "your draft") }));
  const label = key === "a" ? "First plan" : "Second plan";
  const picker = (
    <Select
      bare
      label={label}
      value={name}
      options={options}
      onChange={(value) => setQuery({ [key]: value })}
    />
  );
  return {
    side: judged && { name: capital(name || "your draft"), verdict: judged.verdict, picker },
    error: named.error ?? judged?.error ?? undefined,
  };
}

import { useState } from "preact/hooks";
import { Loaded } from "../components/Loaded";
import { Select } from "../components/Select";
import { apiPath, getJson, useJson } from "../data";
import { useJudged } from "../editor/checks";
import { type Entry, planText, useDraft } from "../editor/draft";
import { Editor } from "../editor/Editor";
import { capital } from "../format";
import { href, useRemembered } from "../route";
import { firstDraft, openingDraft, TaskHeading, type TaskProps } from "./TaskFrame";

interface Named {
  name: string;
  text: string;
}

/** A task in the editor, with every edit checked at once and the named plans at hand. */
export function StudyPage(props: TaskProps) {
  const [name] = useState(props.route.query.get("name"));
  const plan = useJson<Entry[]>(name && apiPath("plan", props.world.name, name, props.page.row.id));
  if (!name) return <Study {...props} />;
  return (
    <Loaded state={plan}>
      {(entries) => <Study {...props} opened={{ name, text: planText(entries) }} />}
    </Loaded>
  );
}

function Study({ opened, ...props }: TaskProps & { opened?: Named }) {
  const { world, page } = props;
  const { id } = page.row;
  const draft = useDraft(opened?.text ?? openingDraft(props));
  const [loaded, setLoaded] = useState(opened);
  const [error, setError] = useState("");
  const { judged, current } = useJudged(world.name, id, draft.text);
  const name = loaded?.text === draft.text ? loaded.name : null;
  const plan = name ? null : draft.text;
  useRemembered({ name, plan: plan === firstDraft(props) ? null : plan });

  const load = (name: string) =>
    getJson<Entry[]>(apiPath("plan", world.name, name, id)).then(
      (entries) => {
        setError("");
        setLoaded({ name, text: planText(entries) });
        draft.write(planText(entries));
      },
      (error) => setError(error.message),
    );
  const named = world.plans.map((value) => ({ value, label: capital(value) }));
  const rival = name === "optimum" ? { a: "greedy", b: name } : { a: name, b: "optimum", plan };
  return (
    <div aria-busy={!current}>
      <TaskHeading world={world} page={page}>
        {error && <span class="error">{error}</span>}
        <Select
          label="Plan"
          value={name ?? ""}
          options={name ? named : [{ value: "", label: "Your draft" }, ...named]}
          onChange={load}
        />
        <a class="button" href={href(["compare", world.name, id], rival)}>
          Compare
        </a>
        <a class="button primary" href={href(["play", world.name, id])}>
          Play episode
        </a>
      </TaskHeading>
      <Editor world={world.name} page={page} draft={draft} judged={judged} />
    </div>
  );
}

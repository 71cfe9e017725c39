import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { IconButton } from "../components/Icon";
import { PlanView } from "../components/PlanView";
import type { Editing, Regrets } from "../worlds/view";
import type { Draft } from "./draft";
import { type Entry, planText, readEntries } from "./entries";
import type { Standing } from "./standing";

const PAUSE_MS = 800;

interface Props {
  world: string;
  task: unknown;
  prompt: string;
  draft: Draft;
  standing: Standing;
  locked?: boolean;
  regrets?: Regrets;
  /** Cards above and below the verdict. */
  above?: ComponentChildren;
  below?: ComponentChildren;
}

/** The chart and the JSON pane, each editing the same draft. */
export function Editor({ prompt, draft, standing, locked = false, below, ...props }: Props) {
  const editing = useEditing(draft, standing);
  return (
    <PlanView
      {...props}
      {...standing}
      editing={locked ? undefined : editing}
      tools={!locked && <History draft={draft} />}
      below={
        <>
          {below}
          <JsonPane draft={draft} locked={locked} />
          <section class="card">
            <details>
              <summary>What the agent reads</summary>
              <pre>{prompt}</pre>
            </details>
          </section>
        </>
      }
    />
  );
}

function useEditing(draft: Draft, { text: checkedText }: Standing): Editing | undefined {
  return useMemo(() => {
    const entries = readEntries(draft.text);
    const checked = checkedText === undefined ? null : readEntries(checkedText);
    const change = (changed: Entry[], gesture?: unknown) => draft.write(planText(changed), gesture);
    const isRead = (matches: (entry: Entry) => boolean) =>
      JSON.stringify(entries?.filter(matches)) === JSON.stringify(checked?.filter(matches));
    return entries ? { entries, change, isRead } : undefined;
  }, [draft.text, checkedText]);
}

/** Undo and redo. Their keys work for as long as their buttons are shown. */
function History({ draft }: { draft: Draft }) {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      if (key !== "z" && key !== "y") return;
      event.preventDefault();
      (key === "y" || event.shiftKey ? draft.redo : draft.undo)?.();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [draft]);
  return (
    <span class="history">
      <IconButton icon="undo" label="Undo" onClick={draft.undo} />
      <IconButton icon="redo" label="Redo" onClick={draft.redo} />
    </span>
  );
}

function JsonPane({ draft, locked }: { draft: Draft; locked: boolean }) {
  // Keys that follow each other without a pause are undone together.
  const burst = useRef({ last: 0 });
  const type = (text: string) => {
    if (Date.now() - burst.current.last > PAUSE_MS) burst.current = { last: 0 };
    burst.current.last = Date.now();
    draft.write(text, burst.current);
  };
  return (
    <section class="card">
      <h2 class="card-head">Plan as JSON</h2>
      <textarea
        class="json"
        aria-label="Plan as JSON"
        spellcheck={false}
        wrap="off"
        readOnly={locked}
        value={draft.text}
        onInput={(event) => type(event.currentTarget.value)}
      />
    </section>
  );
}

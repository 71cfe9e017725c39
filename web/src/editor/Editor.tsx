import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { IconButton } from "../components/Icon";
import { PlanView } from "../components/PlanView";
import type { Judged, TaskPage } from "../generated/api";
import type { Verdict } from "../worlds/view";
import { type Draft, planText } from "./draft";

const PAUSE_MS = 800;

interface Props {
  world: string;
  page: TaskPage;
  draft: Draft;
  judged?: Judged;
  unchecked?: boolean;
  locked?: boolean;
  /** A card above the verdict. */
  children?: ComponentChildren;
}

/** The chart and the JSON pane, each editing the same draft. */
export function Editor({ world, page, draft, judged, unchecked = false, locked = false, children }: Props) {
  // While the text is half typed, the chart keeps the last plan that could be read.
  const verdict = useRef<Verdict | null>(null);
  if (judged?.verdict) verdict.current = judged.verdict as Verdict;
  const { entries } = draft;
  const change = (changed: unknown[], gesture?: unknown) => draft.write(planText(changed), gesture);
  return (
    <PlanView
      world={world}
      task={page.task}
      verdict={verdict.current}
      judged={judged}
      unchecked={unchecked}
      editing={entries && !locked ? { entries, change, unchecked } : undefined}
      tools={!locked && <History draft={draft} />}
      above={children}
      below={
        <>
          <JsonPane draft={draft} locked={locked} />
          <Situation page={page} />
        </>
      }
    />
  );
}

function History({ draft }: { draft: Draft }) {
  return (
    <>
      {!draft.entries && <span class="hint">Make the JSON a list of entries to edit on the chart.</span>}
      <span class="history">
        <IconButton icon="undo" label="Undo" onClick={draft.undo} />
        <IconButton icon="redo" label="Redo" onClick={draft.redo} />
      </span>
    </>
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

function Situation({ page }: { page: TaskPage }) {
  const { notices } = page.row;
  return (
    <section class="card">
      {notices.length > 0 && (
        <>
          <h2 class="card-head">Notices</h2>
          <ul class="notices">
            {notices.map((notice) => (
              <li key={notice}>{notice}</li>
            ))}
          </ul>
        </>
      )}
      <details>
        <summary>What the agent reads</summary>
        <pre>{page.prompt}</pre>
      </details>
    </section>
  );
}

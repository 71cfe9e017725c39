/** Repairing a plan, and why it is not optimal. Only `replan view` offers them, and never in an episode. */
import { useEffect, useRef, useState } from "preact/hooks";
import { breaks } from "../components/Status";
import { apiPath, getJson } from "../data";
import type { Explanation, Repair } from "../generated/api";
import type { Regrets } from "../worlds/view";
import type { Draft } from "./draft";
import { planText } from "./entries";
import type { Standing } from "./standing";

const ADVICE_SECONDS = 40; // the solver takes about 30 at most

/** What was said of one text. It is shown only while that text is the plan on screen. */
interface Said {
  text: string;
  lines: string[];
  regrets?: Regrets;
  failed?: boolean;
}

export interface Advice {
  said?: Said;
  /** What is being worked out. */
  busy?: string;
  repair(): void;
  explain(): void;
}

export function useAdvice(world: string, id: string, draft: Draft): Advice {
  const [said, setSaid] = useState<Said>();
  const [busy, setBusy] = useState<string>();
  const { text } = draft;
  const onScreen = useRef<string>(undefined);
  onScreen.current = text;
  useEffect(
    () => () => {
      onScreen.current = undefined;
    },
    [],
  );
  const ask = <T,>(route: string, doing: string, read: (answer: T) => Said) => {
    setBusy(doing);
    getJson<T>(apiPath(route, world, id), { method: "POST", body: text }, ADVICE_SECONDS)
      .then(read, (error): Said => ({ text, lines: [error.message], failed: true }))
      .then(setSaid)
      .finally(() => setBusy(undefined));
  };
  const repaired = ({ plan, changes }: Repair): Said => {
    if (!plan) return { text, lines: changes, failed: true };
    if (onScreen.current !== text)
      return {
        text: onScreen.current ?? text,
        lines: ["The plan was edited meanwhile, so its repair is dropped."],
      };
    draft.write(planText(plan));
    return { text: planText(plan), lines: [...changes, "Undo brings back the plan that you had."] };
  };
  const explained = ({ lines, subjects }: Explanation): Said => {
    const regrets = subjects.filter(({ regret }) => regret > 0);
    return { text, lines, regrets: new Map(regrets.map(({ subject, regret }) => [subject, regret])) };
  };
  return {
    said: said?.text === text ? said : undefined,
    busy,
    repair: () => ask("repair", "Repairing the plan…", repaired),
    explain: () => ask("explain", "Solving around each decision. This takes some seconds…", explained),
  };
}

export function AdviceCard({
  advice,
  standing,
  proven,
}: {
  advice: Advice;
  standing: Standing;
  proven: boolean;
}) {
  const { said, busy } = advice;
  const verdict = standing.doubt || busy ? null : standing.verdict;
  const illegal = verdict !== null && breaks(verdict) > 0;
  const dearer = verdict !== null && verdict.cost > (standing.judged?.optimal_cost ?? Infinity);
  return (
    <section class="card advice" aria-label="Advice" aria-busy={Boolean(busy)}>
      <div class="actions">
        <button type="button" class="button" disabled={!illegal} onClick={advice.repair}>
          Repair it for me
        </button>
        <button type="button" class="button" disabled={!illegal && !dearer} onClick={advice.explain}>
          {proven ? "Why not optimal?" : "Why not best known?"}
        </button>
      </div>
      <ul class={said?.failed && !busy ? "sentences error" : "sentences"} aria-live="polite">
        {(busy ? [busy] : said?.lines)?.map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
    </section>
  );
}

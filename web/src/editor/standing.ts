/** The one owner of the verdict. An answer counts only for the very text that was sent. */
import { useRef } from "preact/hooks";
import type { Judged } from "../generated/api";
import type { Verdict } from "../worlds/view";

export interface Answer {
  text: string;
  judged: Judged;
}

/** Why the plan on screen has no verdict. */
export interface Doubt {
  label: "Not checked" | "Checking" | "Withheld" | "Not submitted";
  why?: string;
  retry?(): void;
}

export interface Standing {
  /** What the chart draws. With a doubt it is of an earlier plan, or null. */
  verdict: Verdict | null;
  /** The text that the verdict is of. */
  text?: string;
  /** Only ever of the plan on screen. */
  judged?: Judged;
  doubt?: Doubt;
}

export const UNCHECKED: Doubt = { label: "Not checked" };

/** The standing of a plan whose answer is at hand. */
export function standingOf(judged: Judged | undefined): Standing {
  const verdict = (judged?.verdict ?? null) as Verdict | null;
  return { verdict, judged, doubt: verdict ? undefined : { ...UNCHECKED, why: judged?.error ?? undefined } };
}

/**
 * The standing of a changing text. `doubt` says why the newest answer may not be for it.
 * `before` is drawn until there is an answer. It is from before some news, so it is of no text as it reads now.
 */
export function useStanding(
  text: string,
  answer: Answer | undefined,
  doubt: Doubt,
  before?: Judged,
): Standing {
  // While the text is half typed, the chart keeps the last plan that could be read.
  const readable = useRef<Partial<Answer>>({ judged: before });
  if (answer?.judged.verdict) readable.current = answer;
  const drawn = { verdict: standingOf(readable.current.judged).verdict, text: readable.current.text };
  return answer?.text.toWellFormed() === text.toWellFormed()
    ? { ...standingOf(answer.judged), ...drawn }
    : { doubt, ...drawn };
}

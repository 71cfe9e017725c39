/** Free checks, which only `replan view` offers. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { apiPath, getJson } from "../data";
import type { Judged } from "../generated/api";
import { type Answer, type Doubt, type Standing, useStanding } from "./standing";

/**
 * The standing of a changing text. One request is out at a time, so a fast drag builds no queue.
 * `unloaded` says why there is no text.
 */
export function useChecks(world: string, id: string, text?: string, unloaded?: string): Standing {
  const [answer, setAnswer] = useState<Answer>();
  const [failure, setFailure] = useState<{ text: string; why: string }>();
  const waiting = useRef(false);
  const failed = failure?.text === text ? failure : undefined;
  useLayoutEffect(() => {
    if (waiting.current || text === undefined || answer?.text === text || failed) return;
    waiting.current = true;
    getJson<Judged>(apiPath("check", world, id), { method: "POST", body: text })
      .finally(() => {
        waiting.current = false;
      })
      .then(
        (judged) => setAnswer({ text, judged }),
        (error) => setFailure({ text, why: error.message }),
      );
  }, [text, answer, failure]);
  const doubt: Doubt = failed
    ? { label: "Not checked", why: failed.why, retry: () => setFailure(undefined) }
    : { label: unloaded ? "Not checked" : "Checking", why: unloaded };
  return useStanding(text ?? "", text === undefined ? undefined : answer, doubt);
}

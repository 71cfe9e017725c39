/** Free checks, which only `replan view` offers. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { apiPath, getJson } from "../data";
import type { Judged } from "../generated/api";

function judge(world: string, id: string, text: string): Promise<Judged> {
  return getJson<Judged>(apiPath("check", world, id), { method: "POST", body: text }).catch((error) => ({
    verdict: null,
    error: error.message,
    reward: null,
    optimal_cost: null,
  }));
}

/** The newest answer for a changing text. One request is out at a time, so a fast drag builds no queue. */
export function useJudged(world: string, id: string, text?: string): { judged?: Judged; current: boolean } {
  const [answer, setAnswer] = useState<{ text: string; judged: Judged }>();
  const waiting = useRef(false);
  useLayoutEffect(() => {
    if (waiting.current || text === undefined || answer?.text === text) return;
    waiting.current = true;
    judge(world, id, text).then((judged) => {
      waiting.current = false;
      setAnswer({ text, judged });
    });
  }, [text, answer]);
  return { judged: answer?.judged, current: answer?.text === text };
}

/** A real episode. The server holds it, and the tab keeps its last report, to come back to it. */
import { useEffect, useRef, useState } from "preact/hooks";
import { apiPath, awaitAnswer } from "../data";
import type { Move, PlayedStage, SeatReport } from "../generated/api";
import { keep, kept } from "../kept";

export interface Episode {
  report?: SeatReport;
  waiting: boolean;
  /** Why it stopped before its end, and whether the server may still have it. */
  lost?: { why: string; resumable: boolean };
  send(move: Move): void;
  reconnect(): void;
  /** Bring a new episode to the same stage, by the same submits. The news is the same, and so is the draft. */
  replay(): void;
  restart(): void;
}

type State = Pick<Episode, "report" | "waiting" | "lost">;

const REFUSED = 1008;

/** `onNews` is called when a stage begins, before it is shown. */
export function useEpisode(world: string, id: string, onNews: (stages: PlayedStage[]) => void): Episode {
  const key = `episode ${world} ${id}`;
  const opening = (): State => ({ report: kept<SeatReport>(key), waiting: !kept<SeatReport>(key)?.done });
  const [state, setState] = useState(opening);
  const [attempt, setAttempt] = useState({ replays: false });
  const socket = useRef<WebSocket | null>(null);

  useEffect(() => {
    const before = kept<SeatReport>(key);
    if (before?.done) return;
    const opened = new WebSocket(address(world, id, attempt.replays ? null : before?.token));
    const submits = attempt.replays ? (before?.stages.slice(0, -1) ?? []) : [];
    const wanted = new AbortController();
    const onMessage = (event: MessageEvent) => {
      const report: SeatReport = JSON.parse(event.data);
      const again = report.done ? undefined : submits.shift();
      if (again) return opened.send(JSON.stringify({ tool: "submit_plan", plan: again.plan }));
      if (report.stages.length > (kept<SeatReport>(key)?.stages.length ?? 1)) onNews(report.stages);
      if (report.token) keep(key, report);
      setState({ report, waiting: false });
    };
    const onClose = ({ code, reason }: CloseEvent) => {
      const lost = { why: reason || "The connection to the server was lost.", resumable: code !== REFUSED };
      setState(({ report }) => ({ report, waiting: false, lost: report?.done ? undefined : lost }));
    };
    opened.addEventListener("message", onMessage, wanted);
    opened.addEventListener("close", onClose, wanted);
    socket.current = opened;
    return () => {
      wanted.abort();
      // Closing one that is still opening is reported as an error.
      if (opened.readyState === WebSocket.CONNECTING) opened.onopen = () => opened.close();
      else opened.close();
    };
  }, [key, attempt]);

  useEffect(() => (state.waiting ? awaitAnswer() : undefined), [state.waiting]);

  const connect = (replays: boolean) => {
    setState(opening);
    setAttempt({ replays });
  };
  return {
    ...state,
    reconnect: () => connect(false),
    replay: () => connect(true),
    restart: () => {
      keep(key, undefined);
      connect(false);
    },
    send: (move) => {
      setState({ ...state, waiting: true });
      socket.current?.send(JSON.stringify({ ...move, plan: move.plan.toWellFormed() }));
    },
  };
}

function address(world: string, id: string, token?: string | null): URL {
  const url = new URL(apiPath("play", world, id), location.href);
  url.protocol = url.protocol.replace("http", "ws");
  if (token) url.searchParams.set("resume", token);
  return url;
}

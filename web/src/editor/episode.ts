/** A real episode, held by the server for as long as its socket is open. */
import { useEffect, useRef, useState } from "preact/hooks";
import { apiPath } from "../data";
import type { Judged, Move, Progress } from "../generated/api";

export interface Episode {
  progress?: Progress;
  /** The last plan that was checked or submitted, and what came of it. */
  last?: { text: string; judged: Judged };
  waiting: boolean;
  /** Why the episode stopped before its end. */
  lost?: string;
}

export function useEpisode(world: string, id: string): [Episode, (move: Move) => void] {
  const [episode, setEpisode] = useState<Episode>({ waiting: true });
  const socket = useRef<WebSocket | null>(null);
  const sent = useRef("");

  useEffect(() => {
    const url = new URL(apiPath("play", world, id), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const opened = new WebSocket(url);
    opened.onmessage = (event) => {
      const progress: Progress = JSON.parse(event.data);
      const last = progress.judged && { text: sent.current, judged: progress.judged };
      setEpisode((before) => ({ progress, last: last ?? before.last, waiting: false }));
    };
    opened.onclose = ({ reason }) => {
      const lost = reason || "The connection to the server was lost.";
      setEpisode((before) => (before.progress?.done ? before : { ...before, lost, waiting: false }));
    };
    socket.current = opened;
    return () => opened.close();
  }, [world, id]);

  const send = (move: Move) => {
    sent.current = move.plan;
    setEpisode((before) => ({ ...before, waiting: true }));
    socket.current?.send(JSON.stringify({ ...move, plan: move.plan.toWellFormed() }));
  };
  return [episode, send];
}

import { count } from "../../format";
import type { Closure, Journey, RailViolation } from "../../generated/rail";

/** HH:MM, where hours may pass 24. */
export function clock(minute: number): string {
  const two = (n: number) => String(Math.floor(n)).padStart(2, "0");
  return `${two(minute / 60)}:${two(minute % 60)}`;
}

export function outcome(journey: Journey): string {
  const parts = [
    !journey.points.length && "cancelled",
    journey.delay > 0 && `${count(journey.delay, "stop-minute")} late`,
    journey.unserved > 0 && `${count(journey.unserved, "stop")} unserved`,
    journey.handed_on > 0 && `${journey.handed_on} handed on`,
  ];
  return parts.filter(Boolean).join(", ") || "on time";
}

/** The trains of a violation, in the order that its sentence names them. */
export function blamed({ trains, text }: RailViolation): string[] {
  return trains.toSorted((a, b) => text.indexOf(a) - text.indexOf(b));
}

export function closureEffect({ kind, extra }: Closure): string {
  return { closed: "Closed", slow: `Slow, +${extra} min`, track: "One track out" }[kind];
}

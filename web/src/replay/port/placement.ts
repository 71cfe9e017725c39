// Where each ship is. The hours and sections come from the verdict; only the courses between are made up here.
//
// One ship may berth in the very hour that another leaves the same sections, so every hour is split: first
// the leaving ships come off the quay and sail clear, then the arriving ones close in. Ships that move in the
// same hour keep the spacing of their berths, and one hour's ships are a quay's length from the next hour's.
// So hulls that do not overlap at their berths do not overlap on the way to or from them.

import type { PortTask, PortVerdict, Stay } from "../../generated/port";
import { clamp, ease, lerp, runUp, type Spot, yaw } from "../plane/math";
import { type Harbour, LANE } from "./harbour";

// Shares of an hour.
const CAST_OFF = { from: 0.04, to: 0.3 };
const CLOSE_IN = { from: 0.68, to: 1 };
const FADE = 0.5;

const FARTHEST = 6; // hours from the quay, beyond which no ship under way is in sight
const FENDER = 2.5;
const ANCHORAGE = { spacing: 230, aside: 460, turnIn: 520 };

export interface Hull {
  length: number;
  beam: number;
}

interface Berth {
  x: number;
  from: number;
  /** The hour in which it comes off the quay: its departure, or the one before if its place is needed then. */
  castOff: number;
  departure: number;
}

export interface Voyage extends Hull {
  /** The ship's id, or `alongside-N` for the task's block N. */
  id: string;
  name: string;
  arrival: number;
  /** None if the plan leaves it out. */
  berth?: Berth;
  work?: { until: number; cranes: number };
  /** Which place in the anchorage is its own. None if it has no time to anchor. */
  anchor?: number;
}

export interface ShipPlace extends Spot {
  voyage: Voyage;
  state: "approaching" | "anchored" | "inbound" | "alongside" | "outbound";
  yaw: number;
  /** Below 1 while it comes out of the haze, or goes into it. */
  presence: number;
}

export function voyages(task: PortTask, verdict: PortVerdict, port: Harbour): Voyage[] {
  const taken = [...verdict.stays.map(slotOf), ...task.blocks];
  const berthOf = ({ first, last, start, end }: Slot): Berth => {
    const needed = taken.some((next) => next.start === end && next.first <= last && first <= next.last);
    const x = (port.edge(first) + port.edge(last + 1)) / 2;
    return { x, from: start, castOff: needed ? end - 1 : end, departure: end };
  };
  const planned = task.ships.map((ship): Voyage => {
    const stay = verdict.stays.find((each) => each.ship === ship.id);
    return {
      ...hullOf(ship.length_m, ship.sections * task.section_m),
      id: String(ship.id),
      name: ship.name,
      arrival: ship.arrival,
      berth: stay && berthOf(slotOf(stay)),
      work: stay && { until: stay.finish, cranes: stay.cranes },
    };
  });
  const there = task.blocks.flatMap((block, index): Voyage[] => {
    if (block.kind !== "alongside" || block.end === block.start) return [];
    const hull = hullOf(Infinity, (block.last - block.first + 1) * task.section_m);
    const work = { until: block.end, cranes: block.cranes };
    return [
      {
        ...hull,
        id: `alongside-${index}`,
        name: block.label,
        arrival: block.start,
        berth: berthOf(block),
        work,
      },
    ];
  });
  assignAnchors(planned, port);
  return [...planned, ...there];
}

type Slot = Record<"first" | "last" | "start" | "end", number>;

function slotOf(stay: Stay): Slot {
  return { first: stay.section, last: stay.last_section, start: stay.berth_hour, end: stay.departure };
}

/** The record gives some ships fewer sections than their length needs. Those are drawn short enough to fit. */
function hullOf(metres: number, room: number): Hull {
  const length = Math.min(Math.max(metres, 30), room - Math.min(8, room / 10));
  return { length, beam: Math.min(length / 6.8, 60) };
}

function assignAnchors(all: Voyage[], port: Harbour): void {
  const freed: number[] = [];
  for (const voyage of all.toSorted((a, b) => a.arrival - b.arrival)) {
    const free = freed.findIndex((hour) => hour <= voyage.arrival - 2 * FADE);
    const anchor = free < 0 ? freed.length : free;
    const { berth } = voyage;
    const way = anchorAlong(port, anchor) + ANCHORAGE.turnIn;
    if (berth && inboundAlong(port, berth, voyage.arrival) < way) continue;
    voyage.anchor = anchor;
    freed[anchor] = berth?.from ?? Infinity;
  }
}

const anchorAlong = (port: Harbour, anchor: number) =>
  port.roads + ANCHORAGE.turnIn + Math.floor(anchor / 2) * ANCHORAGE.spacing;

const berthAlong = (port: Harbour, berth: Berth) => port.seaward * berth.x + port.length / 2;

/** How far along the fairway an inbound ship's place in its hour's convoy is. */
function inboundAlong(port: Harbour, berth: Berth, time: number): number {
  const speed = Math.max(1.8 * port.length, port.roads);
  return berthAlong(port, berth) + speed * runUp(berth.from - 1 + CLOSE_IN.from - time, 0.4);
}

/**
 * The time at which to place the ships. One that makes room for another casts off in the hour before its
 * departure, unless wind holds it then: the harbour stands still for that hour, and catches up in the next.
 */
export function sailingTime({ ships, rules }: PortTask, all: Voyage[], time: number): number {
  const lags = all.map(({ id, berth }) => {
    if (!berth || berth.castOff === berth.departure || Math.abs(time - berth.departure) >= 1) return 0;
    const length = ships.find((ship) => String(ship.id) === id)?.length_m ?? -1;
    const held = rules.no_moves.some(
      ({ start, end, min_length }) => start <= berth.castOff && berth.castOff < end && length >= min_length,
    );
    return held ? 1 - Math.abs(time - berth.departure) : 0;
  });
  return time - Math.max(0, ...lags);
}

/** Where every ship in sight is at a time. */
export function shipsAt(port: Harbour, all: Voyage[], time: number): ShipPlace[] {
  return all
    .filter(
      ({ arrival, berth }) =>
        time > Math.min(arrival, berth?.from ?? arrival) - FARTHEST &&
        time < (berth?.departure ?? Infinity) + FARTHEST,
    )
    .map((voyage) => {
      const { berth } = voyage;
      if (berth && time > berth.castOff) return outbound(port, voyage, berth, time - berth.castOff);
      if (berth && time >= berth.from)
        return offQuay(port, voyage, {
          along: berthAlong(port, berth),
          out: 0,
          state: "alongside",
          presence: 1,
        });
      return inbound(port, voyage, time);
    })
    .filter(({ presence }) => presence > 0);
}

interface Passage extends Pick<ShipPlace, "state" | "presence"> {
  /** How far along the fairway. */
  along: number;
  /** 0 against the quay, and 1 in its lane. */
  out: number;
}

function offQuay(port: Harbour, voyage: Voyage, { along, out, state, presence }: Passage): ShipPlace {
  const lane = state === "outbound" ? LANE.outbound : LANE.inbound;
  const right = port.seaward * (lerp(voyage.beam / 2 + FENDER, lane, out) - LANE.inbound);
  const [bow, stern] = [port.fairway.at(along - 60), port.fairway.at(along + 60)];
  const { x, z } = port.fairway.at(along, right);
  return { x, z, voyage, state, yaw: yaw(stern, bow), presence };
}

function outbound(port: Harbour, voyage: Voyage, berth: Berth, hours: number): ShipPlace {
  const out = ease(CAST_OFF.from, CAST_OFF.to, hours);
  // Fast enough to be past the whole quay before the hour's arrivals cross this lane.
  const sailed = 3 * port.length * runUp(hours - CAST_OFF.to + 0.06, 0.2);
  const along = berthAlong(port, berth) + (port.through ? -sailed : sailed);
  const past = port.through ? -along : along - port.length;
  const state = out > 0 ? "outbound" : "alongside";
  return offQuay(port, voyage, { along, out, state, presence: 1 - ease(300, 1000, past) });
}

function inbound(port: Harbour, voyage: Voyage, time: number): ShipPlace {
  const { berth, anchor } = voyage;
  const along = berth ? inboundAlong(port, berth, time) : Infinity;
  if (anchor !== undefined && along > anchorAlong(port, anchor) - ANCHORAGE.turnIn)
    return inAnchorage(port, voyage, anchor, along, time);
  const out = berth ? 1 - ease(CLOSE_IN.from, CLOSE_IN.to, time - berth.from + 1) : 1;
  const near = anchor === undefined ? 1 - ease(port.roads + 600, port.roads + 1400, along) : 1;
  const presence = Math.max(near, ease(voyage.arrival - FADE, voyage.arrival, time));
  return offQuay(port, voyage, { along, out, state: "inbound", presence });
}

/** Ships lie on both sides of the fairway, slanting towards it, so that none has to pass another to join it. */
function inAnchorage(port: Harbour, voyage: Voyage, anchor: number, convoy: number, time: number): ShipPlace {
  const { aside, turnIn } = ANCHORAGE;
  const home = anchorAlong(port, anchor);
  const side = anchor % 2 === 0 ? -port.seaward : port.seaward;
  const onCourse = (gone: number) => {
    const toGo = turnIn - gone;
    return port.fairway.at(home - gone, (side * aside * runUp(toGo, turnIn / 2)) / (0.75 * turnIn));
  };
  const early = clamp((voyage.arrival - time) / (2 * FADE), 0, 1);
  const gone = runUp(home + turnIn - convoy, 2 * turnIn) - 500 * early ** 2;
  const state = gone < 0 ? "approaching" : gone > 0 ? "inbound" : "anchored";
  const heading = yaw(onCourse(gone - 40), onCourse(gone + 40));
  const { x, z } = onCourse(gone);
  return { x, z, voyage, state, yaw: heading, presence: 1 - ease(0.5, 1, early) };
}

/** Where each ship is drawn, and rewriting its entry in the draft. */

import { type Box, between } from "../../chart/marks";
import { type Entry, withEntry } from "../../editor/entries";
import type { PortTask, PortVerdict, Ship, Stay } from "../../generated/port";
import type { Editing } from "../view";

export interface Berthing {
  hour: number;
  section: number;
  cranes: number;
}

export interface Berth extends Berthing {
  ship: Ship;
  /** When its work ends and when it leaves. */
  worked: number;
  leaves: number;
  /** As last simulated, which a draft may have left behind. */
  stay?: Stay;
  /** It has no entry that can be read, and is drawn where it could be put. */
  missing: boolean;
  /** It has been moved since the verdict, or news has come. */
  unsure: boolean;
  /** It has berthed, in a live episode. */
  frozen: boolean;
}

const isFor = (ship: Ship) => (entry: Entry) => Number(entry.ship ?? Number.NaN) === ship.id;

/** The ship's published slot. One without a slot is put at the quay's start, as it arrives. */
function planned(task: PortTask, ship: Ship): Berthing {
  return {
    hour: Math.max(ship.planned_hour ?? ship.arrival, task.past?.now ?? -Infinity),
    section: ship.planned_section ?? task.first_section,
    cranes: ship.std_cranes,
  };
}

function entryOf(ship: Ship, { hour, section, cranes }: Berthing): Entry {
  return { ship: ship.id, berth_hour: hour, section, cranes };
}

export function plannedEntry(task: PortTask, ship: Ship): Entry {
  return entryOf(ship, planned(task, ship));
}

/** The ship's berthing in the past, or as the simulator read it, or as the chart has written it since. */
export function berthOf(task: PortTask, ship: Ship, verdict: PortVerdict | null, editing?: Editing): Berth {
  const stay = verdict?.stays.find((stay) => stay.ship === ship.id);
  const past = task.past?.berthed.find((berthed) => berthed.ship === ship.id);
  const unsure = !past && editing !== undefined && !editing.isRead(isFor(ship));
  const read = past ?? (stay && { ...stay, cranes: stay.asked_cranes });
  const simulated = read && { hour: read.berth_hour, section: read.section, cranes: read.cranes };
  const written = asWritten(task, ship, editing?.entries.find(isFor(ship)));
  const berthing = (!unsure && simulated) || written.berthing;
  return {
    ship,
    stay,
    unsure,
    frozen: Boolean(past),
    missing: unsure ? !written.whole : !simulated,
    ...berthing,
    ...ends(task, ship, berthing),
  };
}

/** As much of an entry as can be read, and the published slot for the rest. */
function asWritten(task: PortTask, ship: Ship, entry: Entry = {}): { berthing: Berthing; whole: boolean } {
  const { ship: _, berth_hour, section, cranes, ...others } = entry;
  const given = { hour: berth_hour, section, cranes: cranes ?? ship.std_cranes };
  const read = Object.entries(given).filter(([, value]) => /^-?\d+$/.test(String(value)));
  return {
    berthing: {
      ...planned(task, ship),
      ...Object.fromEntries(read.map(([key, value]) => [key, Number(value)])),
    },
    whole: read.length === 3 && !Object.keys(others).length,
  };
}

/** The simulator's own sums, since in an episode no verdict follows an edit and the box must still be true. */
function ends(task: PortTask, ship: Ship, { hour, cranes }: Berthing): Pick<Berth, "worked" | "leaves"> {
  const working = ship.min_cranes <= cranes && cranes <= ship.max_cranes ? cranes : ship.std_cranes;
  const worked = hour + Math.ceil(ship.workload / working);
  const winds = task.rules.no_moves.filter(({ min_length }) => ship.length_m >= min_length);
  const firstCalm = (hour: number): number => {
    const wind = winds.find(({ start, end }) => start <= hour && hour < end);
    return wind ? firstCalm(wind.end) : hour;
  };
  return { worked, leaves: firstCalm(worked) };
}

/** Its sections, between two hours: by default, for its whole stay. */
export function boxOf(berth: Berth, { x, y }: Scales, from = berth.hour, to = berth.leaves): Box {
  return between(
    x(from) + 0.5,
    y(berth.section) + 1,
    x(to) - 0.5,
    y(berth.section + berth.ship.sections) - 1,
    1,
  );
}

export function moveShip(editing: Editing, berth: Berth, change: Partial<Berthing>, gesture?: unknown): void {
  // An entry with a fault keeps whatever else it says.
  const faulty = berth.missing ? editing.entries.find(isFor(berth.ship)) : undefined;
  const entry = { ...faulty, ...entryOf(berth.ship, { ...berth, ...change }) };
  editing.change(withEntry(editing.entries, isFor(berth.ship), entry), gesture);
}

export interface Scales {
  x(hour: number): number;
  /** The upper edge of a section. */
  y(section: number): number;
}

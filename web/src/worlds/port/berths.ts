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
  /** As last simulated, which a draft may have left behind. */
  stay?: Stay;
  /** It has no entry that can be read, and is drawn where it could be put. */
  missing: boolean;
  /** It has been moved since the verdict. */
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
  const berthing = unsure ? asWritten(ship, editing.entries.find(isFor(ship))) : simulated;
  return {
    ship,
    stay,
    unsure,
    frozen: Boolean(past),
    missing: !berthing,
    ...(berthing ?? planned(task, ship)),
  };
}

function asWritten(ship: Ship, entry: Entry = {}): Berthing | undefined {
  const { ship: _, berth_hour: hour, section, cranes = ship.std_cranes, ...others } = entry;
  const plain = [hour, section, cranes].every(Number.isInteger) && !Object.keys(others).length;
  return plain ? ({ hour, section, cranes } as Berthing) : undefined;
}

/** When its work ends and when it leaves. One that has moved keeps the length of its last stay for now. */
export function ends({ ship, stay, hour }: Berth): { worked: number; leaves: number } {
  const worked = hour + (stay ? stay.finish - stay.berth_hour : ship.handling);
  return { worked, leaves: worked + (stay ? stay.departure - stay.finish : 0) };
}

/** Its sections, between two hours: by default, for its whole stay. */
export function boxOf(berth: Berth, { x, y }: Scales, from = berth.hour, to = ends(berth).leaves): Box {
  return between(
    x(from) + 0.5,
    y(berth.section) + 1,
    x(to) - 0.5,
    y(berth.section + berth.ship.sections) - 1,
    1,
  );
}

export function moveShip(editing: Editing, berth: Berth, change: Partial<Berthing>, gesture?: unknown): void {
  const entry = entryOf(berth.ship, { ...berth, ...change });
  editing.change(withEntry(editing.entries, isFor(berth.ship), entry), gesture);
}

export interface Scales {
  x(hour: number): number;
  /** The upper edge of a section. */
  y(section: number): number;
}

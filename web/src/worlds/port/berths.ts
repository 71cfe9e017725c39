/** Where each ship is drawn, and rewriting its entry in the draft. */
import { type Entry, withEntry } from "../../editor/draft";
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
  /** It has no entry, and is drawn where it could be put. */
  missing: boolean;
}

const isFor = (ship: Ship) => (entry: Entry) => Number(entry.ship ?? Number.NaN) === ship.id;

/** The ship's published slot. One without a slot is put at the quay's start, as it arrives. */
function planned(task: PortTask, ship: Ship): Berthing {
  return {
    hour: ship.planned_hour ?? ship.arrival,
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

export function berthOf(task: PortTask, ship: Ship, verdict: PortVerdict | null, editing?: Editing): Berth {
  const stay = verdict?.stays.find((stay) => stay.ship === ship.id);
  const simulated = stay && { hour: stay.berth_hour, section: stay.section, cranes: stay.asked_cranes };
  const berthing = editing ? readEntry(ship, editing.entries.find(isFor(ship))) : simulated;
  return { ship, stay, missing: !berthing, ...(berthing ?? planned(task, ship)) };
}

function readEntry(ship: Ship, entry?: Entry): Berthing | undefined {
  const whole = (value: unknown) => Number.parseInt(String(value), 10);
  const [hour, section] = [whole(entry?.berth_hour), whole(entry?.section)];
  const cranes = whole(entry?.cranes ?? ship.std_cranes);
  return Number.isFinite(hour + section + cranes) ? { hour, section, cranes } : undefined;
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

// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | PortTask
  | Ship
  | Block
  | Rules
  | Outage
  | Wind
  | Site
  | PortPast
  | Berthed
  | PortVerdict
  | PortViolation
  | CostItem
  | Stay
  | CraneUse;

/**
 * One quay, its ships and what is in their way.
 */
export interface PortTask {
  task_id: string;
  split: string;
  difficulty: string;
  notices: string[];
  quay: string;
  terminal: string;
  first_section: number;
  last_section: number;
  section_m: number;
  week: number;
  week_start_utc: string;
  ships: Ship[];
  blocks: Block[];
  rules: Rules;
  site: Site | null;
  past?: PortPast;
}
/**
 * A ship that needs a berth.
 */
export interface Ship {
  id: number;
  name: string;
  length_m: number;
  sections: number;
  arrival: number;
  workload: number;
  min_cranes: number;
  max_cranes: number;
  std_cranes: number;
  handling: number;
  planned_hour: number | null;
  planned_section: number | null;
  due: number;
  weight: number;
  berth_deadline: number | null;
  deadline_penalty: number;
  call: string;
}
/**
 * Sections that are closed, or held by a ship that is already alongside and leaves at `end`.
 */
export interface Block {
  first: number;
  last: number;
  start: number;
  end: number;
  kind: "alongside" | "closed";
  label: string;
  cranes: number;
}
/**
 * The figures that the rules of one task use.
 */
export interface Rules {
  crane_pool: number;
  max_moves_per_hour: number;
  crane_outages: Outage[];
  no_moves: Wind[];
  gap_k: number;
}
/**
 * Hours in which the pool is short of some cranes.
 */
export interface Outage {
  start: number;
  end: number;
  cranes: number;
}
/**
 * Hours in which no ship of `min_length` metres or more may berth or leave.
 */
export interface Wind {
  start: number;
  end: number;
  min_length: number;
}
/**
 * Where a quay is, for pictures. No rule depends on it.
 */
export interface Site {
  bearing: number | null;
  length_m: number | null;
  lon: number | null;
  lat: number | null;
}
/**
 * What can no longer be changed in live play: every berthing before the hour `now`.
 */
export interface PortPast {
  now: number;
  berthed: Berthed[];
}
/**
 * A plan entry that has been carried out.
 */
export interface Berthed {
  ship: number;
  berth_hour: number;
  section: number;
  cranes: number;
}
/**
 * A verdict, with what each ship and the cranes did.
 */
export interface PortVerdict {
  violations: PortViolation[];
  problems: string[];
  cost: number;
  size: number;
  clean: number;
  delivered: number;
  items: CostItem[];
  stays: Stay[];
  crane_use: CraneUse[];
  delay_cost: number;
  moves: number;
}
/**
 * A box of hours and sections. A `missing` ship's is its arrival hour, over the whole quay.
 */
export interface PortViolation {
  rule:
    | "arrival"
    | "crane_pool"
    | "crane_range"
    | "frozen"
    | "missing"
    | "movements"
    | "overlap"
    | "quay"
    | "wind";
  first: number;
  last: number;
  text: string;
  ships: number[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  sections: [number, number];
}
/**
 * What one subject of a plan pays under one term of the cost.
 */
export interface CostItem {
  subject: string;
  term: string;
  amount: number;
}
/**
 * What one ship does. From `berth_hour` it holds sections up to `departure`, cranes up to `finish`.
 */
export interface Stay {
  ship: number;
  berth_hour: number;
  finish: number;
  departure: number;
  section: number;
  last_section: number;
  cranes: number;
  asked_cranes: number;
  delay: number;
  moved: boolean;
  delay_cost: number;
  cost: number;
}
/**
 * Hours in which the cranes at work and the pool less outages stay the same.
 */
export interface CraneUse {
  start: number;
  end: number;
  used: number;
  pool: number;
}

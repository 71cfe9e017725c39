// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | RailTask
  | Network
  | Point
  | Section
  | Run
  | Unit
  | After
  | Closure
  | Rules1
  | Past
  | Progress
  | Departure
  | RailVerdict
  | RailViolation
  | CostItem
  | Order
  | Journey
  | Stay;

export interface RailTask {
  task_id: string;
  split: string;
  difficulty: string;
  notices: string[];
  day: string;
  start: number;
  end: number;
  network: Network;
  runs: Run[];
  units: Unit[];
  closures: Closure[];
  rules: Rules;
  past?: Past;
  first_stage?: boolean;
}
/**
 * One line. Section i joins points i and i + 1.
 */
export interface Network {
  name: string;
  points: Point[];
  sections: Section[];
}
export interface Point {
  code: string;
  name: string;
  km: number;
  kind: "halt" | "junction" | "station" | "terminal";
  tracks: number | null;
  directional: boolean;
  turn: boolean;
  lon?: number | null;
  lat?: number | null;
}
export interface Section {
  a: string;
  b: string;
  single: boolean;
}
/**
 * One train: a value for each point of its route, and in `seg` one for each section.
 */
export interface Run {
  id: string;
  kind: string;
  unit: string;
  route: string[];
  stops: boolean[];
  arr: (number | null)[];
  dep: (number | null)[];
  seg: number[];
  fixed_to: number;
  fixed_arr: number | null;
  fixed_from: number | null;
  stuck: boolean;
}
/**
 * A train set.
 */
export interface Unit {
  id: string;
  runs: string[];
  at: string | null;
  ready: number | null;
  after: After | null;
}
/**
 * A set's first run after the window.
 */
export interface After {
  run: string;
  station: string;
  dep: number;
  stops: number;
}
export interface Closure {
  kind: "closed" | "slow" | "track";
  where: string[];
  start: number;
  end: number;
  extra: number;
  cause: string;
  real: boolean;
}
export interface Rules {
  h_follow: number;
  h_opp: number;
  turn_min: number;
  stop_loss: number;
  cancel_cost: number;
  max_delay: number;
  gap_k: number;
}
/**
 * In live play, what has happened since the start. A run that has done nothing is not listed.
 */
export interface Past {
  now: number;
  runs: Progress[];
}
/**
 * What one run has done, which no plan can change.
 */
export interface Progress {
  train: string;
  cancelled: boolean;
  left: Departure[];
  ended: string | null;
}
export interface Departure {
  point: string;
  minute: number;
  held: boolean;
}
export interface Rules1 {
  h_follow: number;
  h_opp: number;
  turn_min: number;
  stop_loss: number;
  cancel_cost: number;
  max_delay: number;
  gap_k: number;
}
export interface RailVerdict {
  violations: RailViolation[];
  problems: string[];
  cost: number;
  size: number;
  clean: number;
  delivered: number;
  items: CostItem[];
  orders: Order[];
  journeys: Journey[];
  stays: Stay[];
  delay_cost: number;
  unserved_cost: number;
  handed_on_cost: number;
  cancelled: number;
  short_turned: number;
}
export interface RailViolation {
  rule: "closed" | "continuity" | "frozen" | "headway" | "max_delay" | "platforms" | "single_track";
  first: number;
  last: number;
  text: string;
  trains: string[];
  place: string[];
  short_by: number;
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
 * A plan entry as it was read, with points by code and holds in minutes.
 */
export interface Order {
  train: string;
  cancel: boolean;
  origin: string | null;
  to: string | null;
  hold: {
    [k: string]: number;
  };
}
/**
 * What one run does. A moving run's begins at the point behind it, if it is in a section.
 */
export interface Journey {
  train: string;
  unit: string;
  points: number[];
  arr: number[];
  dep: number[];
  held: number[];
  delay: number;
  served: number;
  unserved: number;
  handed_on: number;
}
/**
 * A set standing at a point before it leaves, or after its last run. Both minutes are included.
 */
export interface Stay {
  unit: string;
  train: string;
  point: number;
  first: number;
  last: number | null;
}

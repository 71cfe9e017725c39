// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | NetworkTask
  | OperationJson
  | ResourceJson
  | ComponentJson
  | Names
  | NetworkVerdict
  | NetworkViolation
  | CostItem
  | Journey;

export interface NetworkTask {
  task_id: string;
  split: string;
  difficulty: string;
  notices?: string[];
  trains: OperationJson[][];
  objective: ComponentJson[];
  names?: Names | null;
  gap_k?: number;
}
export interface OperationJson {
  min_duration?: number;
  resources?: ResourceJson[];
  start_lb?: number;
  start_ub?: number;
  successors: number[];
}
export interface ResourceJson {
  release_time?: number;
  resource: string;
}
export interface ComponentJson {
  coeff?: number;
  increment?: number;
  operation: number;
  threshold?: number;
  train: number;
  type: "op_delay";
}
/**
 * What a plan and a prompt call things. Without them, trains and operations go by their indices.
 */
export interface Names {
  trains: string[];
  operations: string[][];
}
/**
 * A verdict, with what each train did.
 */
export interface NetworkVerdict {
  violations: NetworkViolation[];
  problems: string[];
  cost: number;
  size: number;
  clean: number;
  delivered: number;
  items: CostItem[];
  journeys: Journey[];
}
export interface NetworkViolation {
  rule: "conflict" | "route" | "swap" | "time_order" | "too_early" | "too_late" | "too_short";
  first: number;
  last: number;
  text: string;
  trains: string[];
  resources: string[];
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
 * What one train does. Each step lasts until the next one starts, and the last for ever.
 */
export interface Journey {
  train: number;
  route: number[];
  starts: number[];
}

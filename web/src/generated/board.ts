// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | BoardPage
  | League
  | EpisodeOptions
  | Source
  | LeagueTask
  | BoardRow
  | Sampling
  | Summary
  | Interval
  | BudgetReward
  | PartSummary
  | Failure
  | Calibration
  | Spread
  | Cell
  | Comparison
  | Pair
  | Standings
  | Standing
  | ReportPage
  | RunReport
  | Loss
  | EpisodeKey
  | Slice
  | CheckUse
  | TokenUse
  | TokenBand
  | Tries
  | Estimate
  | Changes
  | Transcript
  | EpisodeLog
  | Reply
  | LoggedCall
  | Ruling
  | AtBudget
  | DrawnPlan
  | DrawnStage
  | DrawnHindsight;

export interface BoardPage {
  leagues: League[];
  differences: string[];
  standings: Standings[];
  addresses: {
    [k: string]: string;
  };
}
/**
 * Runs with the same pack, tasks, rules, prompt and episode options. Only these are ranked together.
 */
export interface League {
  world: string;
  pack_checksum: string;
  rules_version: number;
  old_rules: boolean;
  prompt_version: number;
  prompt_versions: number[];
  options: EpisodeOptions;
  sources: Source[];
  label: string;
  tasks: LeagueTask[];
  rows: BoardRow[];
  comparisons: Comparison[];
  differences: string[];
}
/**
 * How an episode is played.
 *
 * Attributes
 * ----------
 * reward
 *     standard is the published formula, and dense also ranks poor plans. Train on repaired. optimal pays
 *     only for the optimum.
 * style
 *     tools, or arena for one JSON object a reply.
 * detail
 *     compact, or full for explicit tables.
 * wording
 *     The prompt's: default, table, json, prose, or mixed to pick one by the task. held-out is for tests.
 * max_checks
 *     Checks in an episode, or in each stage of a live one: 10 by default, 5 in the arena style.
 * max_calls
 *     Calls or replies, likewise: 24 by default, 12 in the arena style.
 * code
 *     Let the model run Python in a sandbox, with the tool run_python.
 * code_seconds
 *     What its programs may use in an episode, or in each stage of a live one.
 */
export interface EpisodeOptions {
  reward: "dense" | "optimal" | "repaired" | "standard";
  style: "arena" | "tools";
  detail: "compact" | "full";
  wording: string;
  max_checks: number | null;
  max_calls: number | null;
  code: boolean;
  code_seconds: number;
}
/**
 * Where data comes from. Every pack and export repeats it.
 */
export interface Source {
  what: string;
  credit: string;
  licence: string;
}
export interface LeagueTask {
  id: string;
  world: string;
  split: string;
  tier: string;
}
export interface BoardRow {
  run: number;
  name: string;
  rank: number | null;
  sampling: Sampling;
  summary: Summary;
  cells: Cell[][];
}
/**
 * What is asked of the model, and how much it may write. None leaves a setting to the provider.
 */
export interface Sampling {
  temperature: number | null;
  top_p: number | null;
  seed: number | null;
  max_tokens: number | null;
  max_episode_tokens: number | null;
  max_turns: number | null;
  extra: {};
  system: string | null;
}
/**
 * Means and shares leave out errors and dead ends, and are None until an episode has finished.
 */
export interface Summary {
  world: string;
  suite: string | null;
  model: string;
  name: string;
  reward: string;
  complete: boolean;
  episodes: number;
  dead_ends: number;
  errors: number;
  unplayed: number;
  tasks: number;
  groups: number;
  mean_reward: number | null;
  interval: Interval | null;
  replanner_reward: number | null;
  by_tier: {
    [k: string]: number;
  };
  by_budget: BudgetReward[];
  parts: PartSummary[];
  legal: number | null;
  optimal: number | null;
  best_known: number;
  records: {
    [k: string]: number;
  };
  references: string | null;
  unsubmitted: number | null;
  endings: {
    [k: string]: number;
  };
  cut_off_replies: number;
  malformed_calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  total_input_tokens: number;
  total_output_tokens: number;
  regraded: number;
  shortened: number;
  mixed: boolean;
  prompt_versions: number[];
  warnings: string[];
  failures: Failure[];
  calibration: Calibration | null;
}
export interface Interval {
  low: number;
  high: number;
}
/**
 * What a program earns from the plans that stood at so many code seconds.
 */
export interface BudgetReward {
  seconds: number;
  mean_reward: number | null;
}
/**
 * One world's tasks in one part of the suite.
 */
export interface PartSummary {
  part: string;
  world: string;
  tasks: number;
  mean_reward: number;
  interval: Interval | null;
  legal: number;
  optimal: number;
  input_tokens: number;
  output_tokens: number;
}
export interface Failure {
  task_id: string;
  rollout: number;
  error: string;
}
export interface Calibration {
  tied: number | null;
  signal: string[];
  tasks: Spread[];
}
export interface Spread {
  task_id: string;
  rollouts: number;
  mean: number;
  std: number;
  low: number;
  high: number;
  tied: boolean;
}
/**
 * One episode in the grid.
 */
export interface Cell {
  rollout: number;
  end:
    | "context_limit"
    | "dead_end"
    | "error"
    | "finished"
    | "submitted"
    | "token_limit"
    | "tool_call_limit"
    | "turn_limit";
  reward: number | null;
  legal: boolean;
}
/**
 * The first run less the second, on the tasks that both have finished.
 */
export interface Comparison {
  first: string;
  second: string;
  difference: number;
  interval: Interval | null;
  p_value: number;
  wins: number;
  ties: number;
  losses: number;
  tasks: Pair[];
  differences: string[];
}
export interface Pair {
  task_id: string;
  first: number;
  second: number;
}
/**
 * Players with the same reward, code seconds and sandbox, on tasks that they have all played.
 */
export interface Standings {
  suite: string;
  tasks: number;
  reward: string;
  rows: Standing[];
  notes: string[];
}
export interface Standing {
  rank: number;
  name: string;
  kind: string;
  shipped: boolean;
  mean_reward: number;
  interval: Interval | null;
  by_part: {
    [k: string]: number;
  };
  legal: number | null;
}
export interface ReportPage {
  report: RunReport;
  changes: Changes[];
}
export interface RunReport {
  run: number;
  name: string;
  summary: Summary;
  losses: Loss[];
  slices: Slice[];
  checks: CheckUse;
  tokens: TokenUse | null;
  tries: Tries[];
}
export interface Loss {
  kind: "costly" | "illegal" | "malformed" | "unsubmitted";
  cause: string;
  words: string;
  lost: number;
  share: number;
  episodes: number;
  example: EpisodeKey;
}
export interface EpisodeKey {
  task_id: string;
  rollout: number;
}
/**
 * The tasks of one part, tier, level, band of sizes, kind of disruption or wording.
 */
export interface Slice {
  facet: "disruption" | "level" | "part" | "size" | "tier" | "wording";
  value: string;
  words: string;
  tasks: number;
  mean_reward: number;
  legal: number;
  optimal: number;
  losses: Loss[];
}
export interface CheckUse {
  checks: number | null;
  unchecked: number;
  reward_checked: number | null;
  reward_unchecked: number | null;
  better: number;
  same: number;
  worse: number;
  passed_over: number;
  passed_over_example: EpisodeKey | null;
  left_unsubmitted: number;
  left_unsubmitted_example: EpisodeKey | null;
}
/**
 * Over the episodes whose tokens were counted.
 */
export interface TokenUse {
  median_input: number;
  median_output: number;
  most_input: number;
  most_output: number;
  bands: TokenBand[];
  correlation: number | null;
}
export interface TokenBand {
  least: number;
  most: number;
  episodes: number;
  mean_reward: number;
}
export interface Tries {
  k: number;
  legal: Estimate;
  optimal: Estimate;
  best: Estimate;
}
export interface Estimate {
  mean: number;
  interval: Interval | null;
}
/**
 * The tasks on which two runs differ most. As on the board, a difference is the first less the second.
 */
export interface Changes {
  comparison: Comparison;
  first_ahead: Pair[];
  second_ahead: Pair[];
}
export interface Transcript {
  task: unknown;
  optimal_cost: number;
  bound: number | null;
  log: EpisodeLog;
  plans: DrawnPlan[];
  stages: DrawnStage[];
  hindsight: DrawnHindsight | null;
  replanner_reward: number | null;
  withheld: boolean;
}
export interface EpisodeLog {
  task_id: string;
  rollout: number;
  end:
    | "context_limit"
    | "dead_end"
    | "error"
    | "finished"
    | "submitted"
    | "token_limit"
    | "tool_call_limit"
    | "turn_limit";
  reward: number | null;
  error: string | null;
  seconds: number;
  endpoint: string | null;
  prompt_version: number | null;
  wording: string;
  notes: string[];
  prompt: string;
  replies: Reply[];
  budgets: AtBudget[];
}
export interface Reply {
  text: string;
  reasoning: string;
  calls: LoggedCall[];
  cut_off: boolean;
  garbled: string | null;
  input_tokens: number;
  output_tokens: number;
  seconds: number;
}
/**
 * One thing that a reply asked for, and its answer.
 */
export interface LoggedCall {
  id: string | null;
  tool: string | null;
  arguments: string | null;
  plan: string | null;
  problem: string | null;
  answer: string;
  verdict: Ruling | null;
  stage: number;
  code: string | null;
  proposed: boolean;
}
/**
 * A verdict in brief. The whole of it can be had again from the plan.
 */
export interface Ruling {
  legal: boolean;
  cost: number | null;
  breaks: string[];
  more_breaks: number;
}
/**
 * What a program's player would have submitted, had the program been stopped at so many code seconds.
 */
export interface AtBudget {
  seconds: number;
  plans: string[] | null;
}
/**
 * A plan that was checked or submitted.
 */
export interface DrawnPlan {
  reply: number;
  call: number;
  stage: number;
  reward: number | null;
  verdict: unknown;
}
export interface DrawnStage {
  task: unknown;
  news: string;
}
/**
 * A live task as it really ran, and the verdict on its optimum.
 */
export interface DrawnHindsight {
  task: unknown;
  verdict: unknown;
}

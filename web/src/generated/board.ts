// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | Board
  | League
  | EpisodeOptions
  | Source
  | LeagueTask
  | Row
  | Sampling
  | Summary
  | Interval
  | Failure
  | Calibration
  | Spread
  | Cell
  | Comparison
  | Pair
  | Transcript
  | EpisodeLog
  | Reply
  | Call
  | Outcome
  | DrawnPlan;

export interface Board {
  leagues: League[];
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
  options: EpisodeOptions;
  sources: Source[];
  tasks: LeagueTask[];
  rows: Row[];
  comparisons: Comparison[];
}
/**
 * How an episode is played.
 *
 * Attributes
 * ----------
 * reward
 *     standard is the published formula. dense also ranks poor plans, for training.
 * style
 *     tools, or arena for one JSON object a reply.
 * detail
 *     compact, or full for explicit tables.
 * max_checks
 *     Checks in an episode: 10 by default, 5 in the arena style.
 * max_calls
 *     Calls or replies in an episode: 24 by default, 12 in the arena style.
 */
export interface EpisodeOptions {
  reward: "dense" | "standard";
  style: "arena" | "tools";
  detail: "compact" | "full";
  max_checks: number | null;
  max_calls: number | null;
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
  split: string;
  tier: string;
}
export interface Row {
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
}
/**
 * Means and shares leave errors out, and are None until an episode has finished.
 */
export interface Summary {
  world: string;
  model: string;
  complete: boolean;
  episodes: number;
  errors: number;
  unplayed: number;
  tasks: number;
  groups: number;
  mean_reward: number | null;
  interval: Interval | null;
  by_tier: {
    [k: string]: number;
  };
  legal: number | null;
  optimal: number | null;
  unsubmitted: number | null;
  endings: {
    [k: string]: number;
  };
  cut_off_replies: number;
  malformed_calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  regraded: number;
  failures: Failure[];
  calibration: Calibration | null;
}
export interface Interval {
  low: number;
  high: number;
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
    "context_limit" | "error" | "finished" | "submitted" | "token_limit" | "tool_call_limit" | "turn_limit";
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
  wins: number;
  ties: number;
  losses: number;
  tasks: Pair[];
}
export interface Pair {
  task_id: string;
  first: number;
  second: number;
}
export interface Transcript {
  task: unknown;
  optimal_cost: number;
  log: EpisodeLog;
  plans: DrawnPlan[];
}
export interface EpisodeLog {
  task_id: string;
  rollout: number;
  end:
    "context_limit" | "error" | "finished" | "submitted" | "token_limit" | "tool_call_limit" | "turn_limit";
  reward: number | null;
  error: string | null;
  seconds: number;
  prompt: string;
  replies: Reply[];
}
export interface Reply {
  text: string;
  reasoning: string;
  calls: Call[];
  cut_off: boolean;
  input_tokens: number;
  output_tokens: number;
  seconds: number;
}
/**
 * One thing that a reply asked for, and its answer.
 */
export interface Call {
  id: string | null;
  tool: string | null;
  arguments: string | null;
  plan: string | null;
  problem: string | null;
  answer: string;
  verdict: Outcome | null;
}
/**
 * A verdict in brief. The whole of it can be had again from the plan.
 */
export interface Outcome {
  legal: boolean;
  cost: number | null;
  breaks: string[];
}
/**
 * A plan that was checked or submitted, graded afresh.
 */
export interface DrawnPlan {
  reply: number;
  call: number;
  reward: number;
  verdict: unknown;
}

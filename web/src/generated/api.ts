// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  | SiteInfo
  | WorldInfo
  | TaskPage
  | TaskRow
  | Move
  | SeatReport
  | Judged
  | PlayedStage
  | Hindsight
  | EpisodePage
  | EpisodeRow
  | WatchedCall
  | Repair
  | Explanation
  | Regret;

/**
 * What this server, or static site, offers.
 */
export interface SiteInfo {
  worlds: WorldInfo[];
  free: boolean;
  watch: boolean;
  board: boolean;
  map: boolean;
}
export interface WorldInfo {
  name: string;
  title: string;
  size_name: string;
  counts: {
    [k: string]: number;
  };
  companions: string[];
  levels: string[];
  live: boolean;
  plans: string[];
}
export interface TaskPage {
  row: TaskRow;
  task: unknown;
  prompt: string;
  real_cost: number | null;
}
export interface TaskRow {
  id: string;
  split: string;
  index: number | null;
  tier: string;
  size: number | null;
  live: boolean;
  best_known: boolean;
  notices: string[];
  names: string[];
}
/**
 * What a person sends while playing.
 */
export interface Move {
  tool: "check_plan" | "submit_plan";
  plan: string;
}
/**
 * A person's episode, at its start and after each move.
 */
export interface SeatReport {
  checks_left: number;
  calls_left: number;
  done: boolean;
  judged: Judged | null;
  stages: PlayedStage[];
  token: string | null;
  hindsight: Hindsight | null;
}
/**
 * What came of a plan.
 */
export interface Judged {
  verdict: unknown;
  error: string | null;
  reward: number | null;
  optimal_cost: number | null;
  bound: number | null;
}
/**
 * One stage of a person's episode. A task that is not live has one.
 */
export interface PlayedStage {
  news: string | null;
  task: unknown;
  prompt: string;
  plan: string | null;
  judged: Judged | null;
}
/**
 * The optimum of a live task, with all the news known from the start.
 */
export interface Hindsight {
  task: unknown;
  verdict: unknown;
}
export interface EpisodePage {
  row: EpisodeRow;
  turns: WatchedCall[];
  stages: unknown[];
  news: string[];
}
export interface EpisodeRow {
  id: string;
  world: string;
  task_id: string;
  tier: string;
  best_known: boolean;
  started: number;
  state: "abandoned" | "dead_end" | "finished" | "playing" | "submitted" | "tool_call_limit";
  calls: number;
  checks: number;
  reward: number | null;
}
/**
 * One call of somebody else's episode.
 */
export interface WatchedCall {
  number: number;
  tool: string;
  stage: number;
  reply: string;
  code: string | null;
  plan: string | null;
  verdict: unknown;
  withheld: boolean;
}
/**
 * The legal plan that `repair` made.
 *
 * Attributes
 * ----------
 * plan, cost
 *     Both are None if no legal plan was found.
 * changes
 *     A sentence for each change, or one that says that nothing was found. Empty if the plan was legal.
 *
 * Examples
 * --------
 * >>> task = replan.load_pack("port").pick(split="starter", index=0)
 * >>> replan.repair(task, task.reference.optimal_plan).changes
 * ()
 */
export interface Repair {
  plan: {}[] | null;
  cost: number | null;
  changes: string[];
}
/**
 * Why a plan costs more than the optimum, or than the best known plan. `print` it for the sentences.
 *
 * Attributes
 * ----------
 * repair
 *     None if the plan is legal. Otherwise the rest is about this repair.
 * cost, optimal_cost
 *     The cost is None if no repair was found.
 * subjects
 *     Each that has an entry or a cost in either plan, with the largest regret first.
 * lines
 *     The same in sentences.
 * proven
 *     False if `optimal_cost` is only the best known.
 *
 * Examples
 * --------
 * >>> task = replan.load_pack("port").pick(split="starter", index=0)
 * >>> print(replan.explain(task, task.reference.optimal_plan))
 * The plan costs 0, which is the optimum.
 */
export interface Explanation {
  repair: Repair | null;
  cost: number | null;
  optimal_cost: number;
  subjects: Regret[];
  lines: string[];
  proven: boolean;
}
/**
 * One subject of a plan: what it costs, and what could be saved by deciding it again.
 */
export interface Regret {
  subject: string;
  cost: number;
  optimal_cost: number;
  regret: number;
  forces: string[];
  proven: boolean;
}

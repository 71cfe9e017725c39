// Generated from the Python models by `npm run types`. Do not edit.

export type AnyModel =
  Site | WorldInfo | TaskPage | TaskRow | Move | Progress | Judged | EpisodePage | EpisodeRow | Turn;

/**
 * What this server, or static site, offers.
 */
export interface Site {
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
  plans: string[];
}
export interface TaskPage {
  row: TaskRow;
  task: unknown;
  prompt: string;
}
export interface TaskRow {
  id: string;
  split: string;
  index: number;
  tier: string;
  size: number;
  notices: string[];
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
export interface Progress {
  checks_left: number;
  calls_left: number;
  done: boolean;
  judged: Judged | null;
}
/**
 * What came of a plan.
 */
export interface Judged {
  verdict: unknown;
  error: string | null;
  reward: number | null;
  optimal_cost: number | null;
}
export interface EpisodePage {
  row: EpisodeRow;
  turns: Turn[];
}
export interface EpisodeRow {
  id: string;
  world: string;
  task_id: string;
  tier: string;
  started: number;
  state: "abandoned" | "finished" | "playing" | "submitted" | "tool_call_limit";
  calls: number;
  checks: number;
  reward: number | null;
}
/**
 * One call of an episode.
 */
export interface Turn {
  tool: string;
  plan: string | null;
  reply: string;
  verdict: unknown;
}

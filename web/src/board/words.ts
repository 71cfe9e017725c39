import { capital, count, number, reward, spaced } from "../format";
import type { BoardPage, BoardRow, Cell, Interval, League, Loss } from "../generated/board";
import { href } from "../route";

export const ENDINGS: Record<Cell["end"], string> = {
  submitted: "Submitted",
  finished: "Gave up",
  tool_call_limit: "Out of calls",
  turn_limit: "Out of turns",
  token_limit: "Out of tokens",
  context_limit: "Out of context",
  dead_end: "Dead end",
  error: "Error",
};

export const KINDS: Record<Loss["kind"], string> = {
  unsubmitted: "Never submitted",
  malformed: "Malformed",
  illegal: "Illegal",
  costly: "Legal but costly",
};

const NONE = "–";

// A half goes to the even side, as in the terminal.
const whole = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0, roundingMode: "halfEven" }).format;

export const mean = (value?: number | null) => (typeof value === "number" ? reward(value) : NONE);
export const share = (value: number | null) => (value === null ? NONE : `${whole(value * 100)}%`);
export const tokens = (value: number | null) => (value ? whole(value) : NONE);
export const gap = (value: number) => `${value < 0 ? "−" : "+"}${reward(Math.abs(value))}`;

/** The heading for plans that cost no more than their reference. */
export const atBest = (unproven: unknown) => (unproven ? "Optimal or best known" : "Optimal");

export function between(interval: Interval | null, figure: (value: number) => string = mean): string {
  return interval ? `${figure(interval.low)} to ${figure(interval.high)}` : NONE;
}

export function leagueTitle({ world, tasks, label }: League): string {
  if (world === "all") return `${capital(label)}, ${count(tasks.length, "task")}`;
  return `${capital(world)}, ${count(tasks.length, `${label} task`)}`;
}

export function leagueFacts({
  options,
  pack_checksum,
  prompt_versions,
  rules_version,
  old_rules,
}: League): string {
  return [
    `${options.reward} reward`,
    `${options.style} style`,
    `${options.detail} detail`,
    `${options.wording} wording`,
    count(options.max_checks ?? 0, "check"),
    count(options.max_calls ?? 0, "call"),
    ...(options.code ? [count(options.code_seconds ?? 0, "code second")] : []),
    `pack ${pack_checksum.slice(0, 8)}`,
    `prompt ${prompt_versions.join(" and ")}`,
    `rules ${rules_version}${old_rules ? ", graded under newer ones" : ""}`,
  ].join(" · ");
}

/** How a run was set, and how it lost episodes other than by a poor plan. */
export function remarks({ sampling, summary }: BoardRow): string {
  const { extra, ...settings } = sampling;
  const counts: [string, number][] = [
    ...Object.entries(summary.endings)
      .filter(([end]) => end !== "submitted")
      .map(([end, n]): [string, number] => [ENDINGS[end as Cell["end"]].toLowerCase(), n]),
    ["replies cut off", summary.cut_off_replies],
    ["malformed calls", summary.malformed_calls],
    ["errors", summary.errors],
    ["not played", summary.unplayed],
  ];
  return [
    ...Object.entries({ ...settings, ...extra }).flatMap(([name, value]) =>
      value === null ? [] : `${spaced(name)} ${JSON.stringify(value).replace(/^(.{80}).+/, "$1…")}`,
    ),
    ...counts.flatMap(([what, n]) => (n ? `${what}: ${number(n)}` : [])),
  ].join(" · ");
}

/** A run, with the league that ranks it. */
export function placeOf({ leagues }: BoardPage, run?: number): { league?: League; row?: BoardRow } {
  const league = leagues.find(({ rows }) => rows.some((row) => row.run === run));
  return { league, row: league?.rows.find((row) => row.run === run) };
}

export function episodeHref(row: BoardRow, task: number, { rollout }: { rollout: number }): string {
  return href(["board", row.run, task, rollout].map(String));
}

export function reportHref(row: BoardRow): string {
  return href(["board", "report", String(row.run)]);
}

import type { BoardRow, League } from "../generated/board";
import { Bar, Figures } from "./parts";
import { atBest, between, gap, mean, remarks, reportHref, share, tokens } from "./words";

export function Ranking({ league: { tasks, rows } }: { league: League }) {
  const tiers = [...new Set(tasks.map((task) => task.tier))].sort();
  const live = rows.some(({ summary }) => summary.replanner_reward !== null);
  const counted = rows.some(({ summary }) => summary.input_tokens || summary.output_tokens);
  return (
    <Figures
      label="Ranking"
      heads={[
        ...["#", "Run", "", "Mean reward", "", "95% interval"],
        ...(live ? ["Replanner"] : []),
        ...tiers,
        ...["Legal", atBest(rows.some(({ summary }) => summary.best_known)), "Unsubmitted"],
        ...(counted ? ["Tokens in", "Tokens out"] : []),
      ]}
      words={2}
      rows={rows.map((row) => {
        const { summary } = row;
        return [
          row.rank ?? "–",
          <Run key="run" row={row} />,
          <a key="report" href={reportHref(row)} aria-label={`Report on ${row.name}`}>
            Report
          </a>,
          <b key="mean">{mean(summary.mean_reward)}</b>,
          <Bar key="bar" mean={summary.mean_reward} interval={summary.interval} />,
          between(summary.interval),
          ...(live ? [mean(summary.replanner_reward)] : []),
          ...tiers.map((tier) => mean(summary.by_tier[tier])),
          ...[summary.legal, summary.optimal, summary.unsubmitted].map(share),
          ...(counted ? [summary.input_tokens, summary.output_tokens].map(tokens) : []),
        ];
      })}
    />
  );
}

function Run({ row }: { row: BoardRow }) {
  const { complete, mixed, references, warnings } = row.summary;
  return (
    <div class="run">
      {row.name} {!complete && <span class="chip warn">Incomplete</span>}
      {mixed && <span class="chip bad">Mixed</span>}
      <small class="muted">{remarks(row)}</small>
      {references && <small class="muted">{references}</small>}
      {warnings.map((warning) => (
        <small key={warning} class="caution">
          {warning}
        </small>
      ))}
    </div>
  );
}

export function Comparisons({ league }: { league: League }) {
  if (!league.comparisons.length) return null;
  return (
    <details class="pairs" open={league.comparisons.length === 1}>
      <summary>Each run less the next, task by task</summary>
      <Figures
        label="Paired comparisons"
        heads={["Run", "Against", "Difference", "Paired 95% interval", "p", "Wins", "Ties", "Losses"]}
        words={2}
        rows={league.comparisons.map((pair) => [
          pair.first,
          pair.second,
          <b key="gap">{gap(pair.difference)}</b>,
          between(pair.interval, gap),
          Math.max(pair.p_value, 0.001).toFixed(3),
          pair.wins,
          pair.ties,
          pair.losses,
        ])}
      />
    </details>
  );
}

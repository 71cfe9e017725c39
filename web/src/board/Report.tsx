import { Heading } from "../components/Heading";
import { Loaded, Notice } from "../components/Loaded";
import { count, number } from "../format";
import type {
  BoardPage,
  BudgetReward,
  Changes,
  CheckUse,
  Estimate,
  ReportPage,
  TokenUse,
  Tries,
} from "../generated/board";
import { href } from "../route";
import { useDocument } from "./documents";
import { Losses, type Open, Slices } from "./Losses";
import { Bar, Card, Cautions, Figures } from "./parts";
import { atBest, between, episodeHref, gap, leagueFacts, leagueTitle, mean, placeOf, tokens } from "./words";
import "./report.css";

export function Report({ board, run }: { board: BoardPage; run: number }) {
  const { league, row } = placeOf(board, run);
  const page = useDocument<ReportPage>(board, `${run}/report.json`);
  if (!league || !row) {
    return (
      <Notice title="There is no such run">
        <a href={href(["board"])}>Go to the board</a>
      </Notice>
    );
  }
  const position = (id: string) => league.tasks.findIndex((task) => task.id === id);
  const open: Open = (episode, label = episode.task_id) => (
    <a href={episodeHref(row, position(episode.task_id), episode)}>{label}</a>
  );
  const openTask = (id: string) => open({ task_id: id, rollout: row.cells[position(id)]?.[0]?.rollout ?? 0 });
  const { summary } = row;
  const facts = [leagueTitle(league), count(summary.episodes, "episode"), leagueFacts(league)];
  return (
    <>
      <Heading title={`Report on ${row.name}`} facts={facts.join(" · ")}>
        <a class="button" href={href(["board"])}>
          Board
        </a>
      </Heading>
      <p class="headline">
        Mean reward <b>{mean(summary.mean_reward)}</b>
        {summary.interval && <span class="muted"> (95% interval {between(summary.interval)})</span>}
        {summary.replanner_reward !== null && `. The replanner earns ${mean(summary.replanner_reward)}.`}
        <small class="muted">{summary.references}</small>
      </p>
      <Cautions said={summary.warnings} />
      {!summary.complete && (
        <Cautions said={[`Incomplete: errors ${summary.errors}, not played ${summary.unplayed}.`]} />
      )}
      <Loaded state={page}>
        {({ report, changes }) =>
          summary.episodes > 0 && (
            <div class="league report">
              {summary.by_budget.length > 0 && <Budgets budgets={summary.by_budget} />}
              <Losses report={report} open={open} />
              <Slices report={report} open={open} />
              <div class="side-by-side">
                <Checks use={report.checks} open={open} />
                {report.tokens && <Tokens use={report.tokens} />}
              </div>
              <MoreTries tries={report.tries} best={atBest(summary.best_known).toLowerCase()} />
              {changes.map((one, index) => (
                <Changed key={index} changes={one} open={openTask} />
              ))}
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function Budgets({ budgets }: { budgets: BudgetReward[] }) {
  return (
    <Card title="Reward against the budget" note="from the plan that stood at each moment">
      <Figures
        heads={["Code seconds", ...budgets.map((it) => String(it.seconds))]}
        rows={[["Reward", ...budgets.map((it) => mean(it.mean_reward))]]}
      />
    </Card>
  );
}

function Checks({ use, open }: { use: CheckUse; open: Open }) {
  const episodes = (n: number, example: CheckUse["passed_over_example"]) =>
    example ? open(example, count(n, "episode")) : "never";
  return (
    <Card title="Checks" note={`${(use.checks ?? 0).toFixed(1)} an episode`}>
      <dl>
        {[
          ["Mean reward with a check", mean(use.reward_checked)],
          [`Mean reward without (${count(use.unchecked, "episode")})`, mean(use.reward_unchecked)],
          ["Drafts better than the one before", number(use.better)],
          ["Drafts no better or worse", number(use.same)],
          ["Drafts worse than the one before", number(use.worse)],
          ["Saw a legal draft, submitted a worse plan", episodes(use.passed_over, use.passed_over_example)],
          [
            "Saw a legal draft, submitted nothing",
            episodes(use.left_unsubmitted, use.left_unsubmitted_example),
          ],
        ].map(([what, value], index) => (
          <div key={index}>
            <dt>{what}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Tokens({ use }: { use: TokenUse }) {
  const related = use.correlation === null ? "" : ` · correlation ${use.correlation.toFixed(2)}`;
  return (
    <Card
      title="Reward against tokens"
      note={`median ${tokens(use.median_input)} in, ${tokens(use.median_output)} out${related}`}
    >
      <Figures
        heads={["Tokens out", "", "Reward", "Episodes"]}
        words={2}
        rows={use.bands.map((band) => [
          `${number(band.least)} to ${number(band.most)}`,
          <Bar key="bar" mean={band.mean_reward} />,
          mean(band.mean_reward),
          number(band.episodes),
        ])}
      />
    </Card>
  );
}

function MoreTries({ tries, best }: { tries: Tries[]; best: string }) {
  const cell = (estimate: Estimate) => (
    <>
      {mean(estimate.mean)} {estimate.interval && <span class="muted">({between(estimate.interval)})</span>}
    </>
  );
  return (
    <Card title="With k tries" note="95% intervals in brackets">
      <Figures
        heads={["k", "pass@k, legal", `pass@k, ${best}`, "Best reward of k"]}
        rows={tries.map(({ k, legal, optimal, best }) => [k, cell(legal), cell(optimal), cell(best)])}
      />
    </Card>
  );
}

function Changed({ changes, open }: { changes: Changes; open(task: string): ReturnType<Open> }) {
  const { first, second, difference, interval, differences } = changes.comparison;
  const pairs = [...changes.first_ahead, ...[...changes.second_ahead].reverse()];
  return (
    <Card
      title="Tasks that changed most"
      note={`${first} less ${second}: ${gap(difference)}${interval ? ` (${between(interval, gap)})` : ""}`}
    >
      <Cautions said={differences} />
      <Figures
        heads={["Task", first, second, "Difference"]}
        rows={pairs.map((pair) => [
          open(pair.task_id),
          mean(pair.first),
          mean(pair.second),
          gap(pair.first - pair.second),
        ])}
      />
    </Card>
  );
}

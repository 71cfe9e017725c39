import { useEffect } from "preact/hooks";
import { Loaded, Notice } from "../components/Loaded";
import { PlanView } from "../components/PlanView";
import { useJson } from "../data";
import { count } from "../format";
import type { Board, Cell, League, Row, Transcript } from "../generated/board";
import { useTitle } from "../pages/TaskFrame";
import { href, type Route, setQuery } from "../route";
import { Conversation } from "./Conversation";
import { Episodes } from "./Grid";
import { ENDINGS } from "./words";

interface Place {
  league: League;
  row: Row;
  task: number;
  cell: Cell;
}

export function Episode({ board, route }: { board: Board; route: Route }) {
  const [run, task = -1, rollout] = route.path.slice(1).map(Number);
  const league = board.leagues.find((league) => league.rows.some((row) => row.run === run));
  const row = league?.rows.find((row) => row.run === run);
  const cell = row?.cells[task]?.find((cell) => cell.rollout === rollout);
  if (league && row && cell) return <Found league={league} row={row} task={task} cell={cell} route={route} />;
  return (
    <Notice title="There is no such episode">
      <a href={href(["board"])}>Go to the board</a>
    </Notice>
  );
}

function Found({ route, ...place }: Place & { route: Route }) {
  const { league, row, task, cell } = place;
  const about = league.tasks[task];
  const transcript = useJson<Transcript>(`board/${row.run}/${task}-${cell.rollout}.json`);
  useTitle(`${row.name} on ${about?.id}`);
  useEffect(() => scrollTo(0, 0), []);
  return (
    <>
      <div class="heading">
        <div>
          <h1>{about?.id}</h1>
          <p class="facts">
            {[row.name, about?.tier, `rollout ${cell.rollout}`, ENDINGS[cell.end].toLowerCase()].join(" · ")}
          </p>
        </div>
        <a class="button" href={href(["board"])}>
          Board
        </a>
      </div>
      <nav class="rivals" aria-label="Episodes of this task">
        {league.rows.map((rival) => (
          <span key={rival.run}>
            {rival.name} <Episodes row={rival} task={task} current={cell} />
          </span>
        ))}
      </nav>
      <Loaded state={transcript}>
        {(data) => <Played world={league.world} transcript={data} route={route} />}
      </Loaded>
    </>
  );
}

/** The transcript, beside the plan that the visitor picks in it: at first, the last one. */
function Played({ world, transcript, route }: { world: string; transcript: Transcript; route: Route }) {
  const { task, log, plans, optimal_cost } = transcript;
  const shown = plans[Number(route.query.get("plan")) - 1] ?? plans.at(-1);
  const judged = shown && {
    verdict: shown.verdict,
    reward: shown.reward,
    optimal_cost,
    error: shown.verdict ? null : (log.replies[shown.reply]?.calls[shown.call]?.verdict?.breaks[0] ?? null),
  };
  const conversation = (
    <section class="card" aria-label="Transcript">
      <h2 class="card-head">
        Transcript
        <span class="muted">
          {count(log.replies.length, "turn")}, {log.seconds.toFixed(1)} s
        </span>
      </h2>
      <Conversation
        transcript={transcript}
        shown={shown}
        onPick={(plan) => setQuery({ plan: String(plan + 1) })}
      />
    </section>
  );
  return (
    <PlanView
      world={world}
      task={task}
      verdict={shown?.verdict ?? null}
      judged={judged}
      below={conversation}
    />
  );
}

/** `#/board` ranks the runs, `#/board/report/RUN` explains one, `#/board/RUN/TASK/ROLLOUT` is an episode. */
import { Heading } from "../components/Heading";
import { Loaded } from "../components/Loaded";
import { useJson } from "../data";
import type { BoardPage } from "../generated/board";
import type { Route } from "../route";
import { Episode } from "./Episode";
import { Grid } from "./Grid";
import { Cautions } from "./parts";
import { Comparisons, Ranking } from "./Ranking";
import { Report } from "./Report";
import { Standings } from "./Standings";
import { leagueFacts, leagueTitle } from "./words";
import "./board.css";

export function Board({ route }: { route: Route }) {
  const board = useJson<BoardPage>("board/index.json");
  return (
    <main class="page board">
      <Loaded state={board}>
        {(board) =>
          route.path[1] === "report" ? (
            <Report key={route.path[2]} board={board} run={Number(route.path[2])} />
          ) : route.path.length > 1 ? (
            <Episode key={route.path.join("/")} board={board} route={route} />
          ) : (
            <Overview board={board} />
          )
        }
      </Loaded>
    </main>
  );
}

function Overview({ board }: { board: BoardPage }) {
  return (
    <>
      <Heading
        title="Board"
        facts="Open a run's report to see where its reward went, or a cell to see that episode."
      />
      <Cautions said={board.differences} />
      {board.standings.map((table, index) => (
        <Standings key={index} table={table} />
      ))}
      {board.leagues.map((league, index) => (
        <section key={index} class="league" aria-label={leagueTitle(league)}>
          <div class="card">
            <h2 class="card-head">
              {leagueTitle(league)} <span class="muted">{leagueFacts(league)}</span>
            </h2>
            <Ranking league={league} />
            <Cautions said={league.differences} />
            <Comparisons league={league} />
          </div>
          <Grid league={league} />
          {league.sources.map(({ what, credit, licence }) => (
            <p key={what} class="credit muted">
              {what}: {credit}, {licence}.
            </p>
          ))}
        </section>
      ))}
    </>
  );
}

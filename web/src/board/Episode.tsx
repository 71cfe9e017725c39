import { Heading } from "../components/Heading";
import { Loaded, Notice } from "../components/Loaded";
import type { BoardPage, BoardRow, Cell, League, Transcript } from "../generated/board";
import { href, type Route } from "../route";
import { useDocument } from "./documents";
import { Episodes } from "./Grid";
import { Played } from "./Played";
import { ENDINGS, placeOf, reportHref } from "./words";

interface Place {
  board: BoardPage;
  league: League;
  row: BoardRow;
  task: number;
  cell: Cell;
}

export function Episode({ board, route }: { board: BoardPage; route: Route }) {
  const [run, task = -1, rollout] = route.path.slice(1).map(Number);
  const { league, row } = placeOf(board, run);
  const cell = row?.cells[task]?.find((cell) => cell.rollout === rollout);
  if (league && row && cell) return <Found {...{ board, league, row, task, cell, route }} />;
  return (
    <Notice title="There is no such episode">
      <a href={href(["board"])}>Go to the board</a>
    </Notice>
  );
}

function Found({ route, ...place }: Place & { route: Route }) {
  const { board, league, row, task, cell } = place;
  const about = league.tasks[task];
  const transcript = useDocument<Transcript>(board, `${row.run}/${task}-${cell.rollout}.json`);
  const facts = [row.name, about?.tier, `rollout ${cell.rollout}`, ENDINGS[cell.end].toLowerCase()];
  return (
    <>
      <Heading title={about?.id} tab={`${row.name} on ${about?.id}`} facts={facts.join(" · ")}>
        <a class="button" href={reportHref(row)}>
          Report
        </a>
        <a class="button" href={href(["board"])}>
          Board
        </a>
      </Heading>
      <nav class="rivals" aria-label="Episodes of this task">
        {league.rows.map((rival) => (
          <span key={rival.run}>
            {rival.name} <Episodes row={rival} task={task} current={cell} />
          </span>
        ))}
      </nav>
      <Loaded state={transcript}>
        {(data) => <Played world={about?.world ?? league.world} transcript={data} route={route} />}
      </Loaded>
    </>
  );
}

import { reward } from "../format";
import type { BoardRow, Cell, League } from "../generated/board";
import { ENDINGS, episodeHref } from "./words";

/** A row for each task and a column for each run. Every episode is a link. */
export function Grid({ league }: { league: League }) {
  return (
    <div class="card">
      <h3 class="card-head">
        Every episode
        <span class="key muted">
          <span class="episode legal" style={{ "--reward": 0.8 }}>
            Legal
          </span>
          <span class="episode illegal">Illegal</span>
          <span class="episode">Unsubmitted</span>
          <span class="episode fault">Error</span>
        </span>
      </h3>
      <div class="scrolls tall">
        <table class="episode-grid" aria-label="Tasks by run">
          <thead>
            <tr>
              <th class="words">Task</th>
              <th class="words tier">{league.world === "all" ? "Part" : "Tier"}</th>
              {league.rows.map((row) => (
                <th key={row.run}>{row.name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {league.tasks.map((task, position) => (
              <tr key={task.id}>
                <th scope="row" class="words">
                  {task.id}
                </th>
                <td class="words tier muted">{task.tier}</td>
                {league.rows.map((row) => (
                  <td key={row.run}>
                    <Episodes row={row} task={position} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

export function Episodes({ row, task, current }: { row: BoardRow; task: number; current?: Cell }) {
  return (
    <span class="episodes">
      {row.cells[task]?.map((cell) => (
        <a
          key={cell.rollout}
          class={`episode ${kind(cell)}`}
          style={{ "--reward": cell.reward ?? 0 }}
          href={episodeHref(row, task, cell)}
          title={`${row.name}, rollout ${cell.rollout}: ${ENDINGS[cell.end].toLowerCase()}`}
          aria-current={cell === current && "page"}
        >
          {cell.reward === null ? ENDINGS[cell.end] : reward(cell.reward)}
        </a>
      ))}
    </span>
  );
}

function kind({ end, legal }: Cell): string {
  if (end === "submitted") return legal ? "legal" : "illegal";
  return end === "error" || end === "dead_end" ? "fault" : "unsubmitted";
}

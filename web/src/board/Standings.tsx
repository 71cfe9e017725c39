import { count } from "../format";
import type { Standings as Table } from "../generated/board";
import { Card, Cautions, Figures } from "./parts";
import { between, mean, share } from "./words";

/** Runs of the suite among the results that ship, which have no episodes to open. */
export function Standings({ table }: { table: Table }) {
  const parts = [...new Set(table.rows.flatMap((row) => Object.keys(row.by_part)))];
  return (
    <div class="league">
      <Card
        title="Among the published results"
        note={`${table.suite} · ${count(table.tasks, "task")} · ${table.reward} reward`}
      >
        <Figures
          heads={["#", "Player", "Kind", "Score", "95% interval", ...parts, "Legal"]}
          words={3}
          rows={table.rows.map((row) => [
            row.rank,
            row.shipped ? row.name : <b key="yours">{row.name} (on this board)</b>,
            row.kind,
            mean(row.mean_reward),
            between(row.interval),
            ...parts.map((part) => mean(row.by_part[part])),
            share(row.legal),
          ])}
        />
        <Cautions said={table.notes} />
      </Card>
    </div>
  );
}

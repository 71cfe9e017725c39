import { Heading } from "../components/Heading";
import { Loaded, Notice } from "../components/Loaded";
import { Select } from "../components/Select";
import { BestKnown } from "../components/Status";
import { apiPath, useJson } from "../data";
import { capital, count, number } from "../format";
import type { TaskRow, WorldInfo } from "../generated/api";
import { href, type Route, setQuery } from "../route";
import { Generate } from "./Generate";

const PAGE_SIZE = 50;

interface Props {
  world: WorldInfo;
  route: Route;
}

export function TaskList({ world, route }: Props) {
  const split = route.query.get("split") ?? "";
  const splits = ["", ...Object.keys(world.counts), ...world.companions];
  const generates = world.levels.length > 0;
  const generated = generates && split === "generated";
  const path = apiPath("tasks", world.name, ...(world.companions.includes(split) ? [split] : []));
  const rows = useJson<TaskRow[]>(generated ? null : path);
  return (
    <main class="page narrow">
      <Heading title={`${capital(world.name)} tasks`} facts={world.title}>
        <div class="segmented">
          {[...splits, ...(generates ? ["generated"] : [])].map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === split}
              onClick={() => setQuery({ split: name, tier: null, show: null })}
            >
              {capital(name || "main pack")}{" "}
              {name in world.counts && <span class="num muted wide">{number(world.counts[name] ?? 0)}</span>}
            </button>
          ))}
        </div>
      </Heading>
      <section class="card">
        {generated ? (
          <Generate world={world} route={route} />
        ) : (
          <Loaded state={rows}>
            {(rows) => (
              <Browser
                world={world}
                route={route}
                rows={rows.filter((row) => !split || row.split === split)}
              />
            )}
          </Loaded>
        )}
      </section>
    </main>
  );
}

function Browser({ world, route: { query }, rows }: Props & { rows: TaskRow[] }) {
  const [tier, text] = [query.get("tier") ?? "", query.get("q") ?? ""];
  const words = text.toLowerCase().split(/\s+/);
  const found = rows.filter((row) => {
    const said = [row.id, row.tier, ...row.notices, ...row.names].join(" ").toLowerCase();
    return (!tier || row.tier === tier) && words.every((word) => said.includes(word));
  });
  const limit = Number(query.get("show")) || PAGE_SIZE;
  const tiers = [...new Set(rows.map((row) => row.tier))].sort();
  return (
    <>
      <div class="toolbar filters">
        <Select
          bare
          label="Tier"
          value={tier}
          options={["", ...tiers].map((value) => ({ value, label: capital(value || "every tier") }))}
          onChange={(tier) => setQuery({ tier })}
        />
        <input
          type="search"
          aria-label="Search"
          placeholder="Search ids, notices and places"
          value={text}
          onInput={(event) => setQuery({ q: event.currentTarget.value })}
        />
        <span class="muted num" role="status">
          {count(found.length, "task")}
        </span>
      </div>
      <ul class="rows">
        {found.slice(0, limit).map((row) => (
          <Row key={row.id} world={world} row={row} />
        ))}
      </ul>
      {!found.length && <Notice title="No task matches">Try fewer words, or another split or tier.</Notice>}
      {found.length > limit && (
        <button type="button" class="button show-more" onClick={() => setQuery({ show: String(limit * 2) })}>
          Show more
        </button>
      )}
    </>
  );
}

function Row({ world, row }: { world: WorldInfo; row: TaskRow }) {
  return (
    <li>
      <a href={href(["task", world.name, row.id])}>
        <span class="what">
          <b>{row.id}</b>
          <span class="muted">{row.notices.join(" ")}</span>
        </span>
        <span>
          {row.tier !== row.split && <span class="chip">{row.tier}</span>} <BestKnown row={row} />
        </span>
        <span class="muted num">{row.size !== null && `${row.size} ${world.size_name}`}</span>
        <span class="muted num">
          {row.split}[{row.index}]
        </span>
      </a>
    </li>
  );
}

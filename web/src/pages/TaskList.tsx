import { useState } from "preact/hooks";
import { Loaded, Notice } from "../components/Loaded";
import { Select } from "../components/Select";
import { apiPath, useJson } from "../data";
import { capital, count, number } from "../format";
import type { TaskRow, WorldInfo } from "../generated/api";
import { href, type Route, setQuery, useRemembered } from "../route";
import { useTitle } from "./TaskFrame";

const PAGE_SIZE = 50;

export function TaskList({ world, route }: { world: WorldInfo; route: Route }) {
  useTitle(`${capital(world.name)} tasks`);
  return (
    <main class="page narrow">
      <div class="heading">
        <div>
          <h1>{capital(world.name)} tasks</h1>
          <p class="facts">{world.title}</p>
        </div>
      </div>
      <Loaded state={useJson<TaskRow[]>(apiPath("tasks", world.name))}>
        {(rows) => <Browser world={world} route={route} rows={rows} />}
      </Loaded>
    </main>
  );
}

function Browser({ world, route, rows }: { world: WorldInfo; route: Route; rows: TaskRow[] }) {
  const [split, tier] = [route.query.get("split") ?? "", route.query.get("tier") ?? ""];
  const [text, setText] = useState(route.query.get("q") ?? "");
  useRemembered({ q: text });
  const words = text.toLowerCase().split(/\s+/);
  const found = rows.filter((row) => {
    const said = [row.id, row.tier, ...row.notices].join(" ").toLowerCase();
    return (
      (!split || row.split === split) &&
      (!tier || row.tier === tier) &&
      words.every((word) => said.includes(word))
    );
  });
  const limit = Number(route.query.get("show")) || PAGE_SIZE;
  const tiers = [...new Set(rows.map((row) => row.tier))].sort();
  return (
    <section class="card">
      <div class="toolbar filters">
        <div class="segmented">
          {["", ...Object.keys(world.counts)].map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === split}
              onClick={() => setQuery({ split: name })}
            >
              {capital(name || "all")}{" "}
              <span class="num muted wide">{number(world.counts[name] ?? rows.length)}</span>
            </button>
          ))}
        </div>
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
          placeholder="Search ids and notices"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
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
    </section>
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
          <span class="chip">{row.tier}</span>
        </span>
        <span class="muted num">
          {row.size} {world.size_name}
        </span>
        <span class="muted num">
          {row.split}[{row.index}]
        </span>
      </a>
    </li>
  );
}

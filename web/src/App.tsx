import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Icon } from "./components/Icon";
import { Loaded, Notice } from "./components/Loaded";
import { SiteContext, useJson, useSite } from "./data";
import { capital } from "./format";
import type { Site } from "./generated/api";
import { ComparePage } from "./pages/ComparePage";
import { LiveEpisode, LiveList } from "./pages/LivePages";
import { PlayPage } from "./pages/PlayPage";
import { StudyPage } from "./pages/StudyPage";
import { TaskFrame } from "./pages/TaskFrame";
import { TaskList } from "./pages/TaskList";
import { href, type Route, useRoute } from "./route";
import { toggleTheme } from "./theme";

const embedded = new URLSearchParams(location.search).has("embed");

export function App() {
  const [asked, visit] = useRoute();
  return (
    <Loaded state={useJson<Site>("site.json")}>
      {(site) => {
        const route = asked.path.length ? asked : { ...asked, path: home(site) };
        return (
          <SiteContext value={site}>
            {!embedded && <Header route={route} />}
            {/* The board keeps its own state from one URL to the next. Other pages start from theirs. */}
            <Page key={route.path[0] === "board" ? "board" : visit} route={route} />
          </SiteContext>
        );
      }}
    </Loaded>
  );
}

function home(site: Site): string[] {
  return site.board || !site.worlds[0] ? ["board"] : ["tasks", site.worlds[0].name];
}

function Page({ route }: { route: Route }) {
  const site = useSite();
  const [error] = useErrorBoundary(console.error);
  const [page, name, id] = route.path;
  const world = site.worlds.find((world) => world.name === name);
  if (error) return <Notice title="This page could not be drawn">{String(error)}</Notice>;
  if (page === "board" && site.board) return <LazyBoard route={route} />;
  if (page === "live" && site.watch) return name ? <LiveEpisode id={name} route={route} /> : <LiveList />;
  if (page === "tasks" && world) return <TaskList world={world} route={route} />;
  const open = { task: site.free ? StudyPage : PlayPage, play: PlayPage, compare: site.free && ComparePage };
  const Body = (page === "task" || page === "play" || page === "compare") && open[page];
  if (Body && world && id) return <TaskFrame world={world} id={id} route={route} Body={Body} />;
  return <Notice title="Nothing here">This server has no such page.</Notice>;
}

function LazyBoard({ route }: { route: Route }) {
  const [state, setState] = useState<{ data?: { Board: ComponentType<{ route: Route }> }; error?: string }>(
    {},
  );
  useEffect(() => {
    import("./board").then(
      (data) => setState({ data }),
      (error) => setState({ error: String(error) }),
    );
  }, []);
  return <Loaded state={state}>{({ Board }) => <Board route={route} />}</Loaded>;
}

function Header({ route }: { route: Route }) {
  const site = useSite();
  const [page, name] = route.path;
  const section = page === "board" || page === "live" ? page : name;
  const link = (label: string, path: string[]) => (
    <a key={label} href={href(path)} aria-current={label === section && "page"}>
      {capital(label)}
    </a>
  );
  return (
    <header class="top">
      <a class="brand" href="#/">
        <img src="logo.svg" alt="" width="24" height="24" />
        replan
      </a>
      <nav>
        {site.worlds.map((world) => link(world.name, ["tasks", world.name]))}
        {site.watch && link("live", ["live"])}
        {site.board && link("board", ["board"])}
      </nav>
      <button
        type="button"
        class="button quiet"
        aria-label="Switch between light and dark"
        onClick={toggleTheme}
      >
        <Icon name="theme" />
      </button>
    </header>
  );
}

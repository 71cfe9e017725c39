/** Routes live in the URL's fragment, so that every view can be restored and a static site needs no server. */
import { useEffect, useState } from "preact/hooks";

export interface Route {
  path: string[];
  query: URLSearchParams;
}

export type Query = Record<string, string | null | undefined>;

export function currentRoute(): Route {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean).map(decoded), query: new URLSearchParams(query.join("?")) };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // a link that was cut short
  }
}

export function href(path: string[], query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#/${path.map(encodeURIComponent).join("/")}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

export function go(path: string[], query: Query = {}): void {
  location.hash = href(path, query);
}

/** Write keys into the URL, with no new history entry and no redraw. Null removes a key. */
export function remember(changes: Query): void {
  const { path, query } = currentRoute();
  history.replaceState(null, "", href(path, { ...Object.fromEntries(query), ...changes }));
}

/** As `remember`, and the page is drawn again with the new route. */
export function setQuery(changes: Query): void {
  remember(changes);
  dispatchEvent(new Event("querychange"));
}

/** The route, and a number that goes up when the visitor arrives at a URL, rather than the page writing it. */
export function useRoute(): [Route, number] {
  const [state, setState] = useState<[Route, number]>(() => [currentRoute(), 0]);
  useEffect(() => {
    const arrive = () => setState(([, visit]) => [currentRoute(), visit + 1]);
    const stay = () => setState(([, visit]) => [currentRoute(), visit]);
    addEventListener("hashchange", arrive);
    addEventListener("querychange", stay);
    return () => {
      removeEventListener("hashchange", arrive);
      removeEventListener("querychange", stay);
    };
  }, []);
  return state;
}

// Browsers limit how often a page may rewrite its URL.
const SETTLE_MS = 250;

/** Keep these keys in the URL, once they have stopped changing. */
export function useRemembered(changes: Query): void {
  useEffect(() => {
    const timer = setTimeout(() => remember(changes), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [JSON.stringify(changes)]);
}

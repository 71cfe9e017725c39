/** The lie of an invented network, which its names tell: Bro1 and Bro2 are tracks of Bro, and Arvel-Bro leads there. */
import { greatest, groups, mean, min, sort } from "d3-array";
import type { Operation, Train } from "./fleet";

/** A yard, a station or the section between two. */
export interface Part {
  name: string;
  kind: "yard" | "station" | "section";
  tracks: Track[];
}

export interface Track {
  name: string;
  /** No train may enter it before this. */
  opens: number;
  /** The tracks that trains go on to. */
  onward: Set<string>;
  /** What a train on it has besides, such as a crossing. */
  resources: Set<string>;
}

/** Lines that meet at a hub. Each is given from there outwards, and they lie in the order of their platforms. */
export interface Layout {
  hub: Part;
  west: Part[][];
  east: Part[][];
}

/** Undefined if the names tell of no such network. */
export function layoutOf(fleet: Train[]): Layout | undefined {
  const parts = partsOf(fleet.flatMap(({ operations }) => operations));
  const touching = (place: Part, end: number) =>
    parts.filter(({ name, kind }) => kind === "section" && name.split("-")[end] === place.name);
  const stations = parts.filter(({ kind }) => kind === "station");
  const hub = greatest(stations, (it) => touching(it, 0).length + touching(it, 1).length);
  if (!hub) return undefined;
  const unplaced = new Set(parts.filter((part) => part !== hub));
  const lineFrom = (section: Part | undefined, near: number): Part[] => {
    const place = section && parts.find(({ name }) => name === section.name.split("-")[1 - near]);
    if (!section || !place || !unplaced.delete(section) || !unplaced.delete(place)) return [];
    return [section, place, ...lineFrom(touching(place, near)[0], near)];
  };
  const platform = ([approach]: Part[]) =>
    mean(hub.tracks, ({ onward }, at) => (approach?.tracks.some(({ name }) => onward.has(name)) ? at : null));
  const side = (near: number) =>
    sort(
      touching(hub, near).map((section) => lineFrom(section, near)),
      platform,
    );
  const layout = { hub, west: side(1), east: side(0) };
  return unplaced.size ? undefined : layout;
}

function partsOf(operations: Operation[]): Part[] {
  const byPart = groups(operations, ({ name }) => name.replace(/\d+$|\.(east|west)$/, ""));
  return byPart.map(([name, uses]) => {
    const place = uses.some(({ resources }) => resources.length) ? "station" : "yard";
    const tracks = groups(uses, (it) => it.name).map(([name, uses]) => ({
      name,
      opens: place === "yard" ? 0 : (min(uses, (it) => it.earliest) ?? 0),
      onward: new Set(uses.flatMap((it) => it.successors.map((next) => next.name))),
      resources: new Set(uses.flatMap((it) => it.resources.map(({ resource }) => resource))),
    }));
    return { name, kind: name.includes("-") ? "section" : place, tracks: sort(tracks, (it) => it.name) };
  });
}

/** From west to east, one line after another. */
export function partsInOrder({ hub, west, east }: Layout): Part[] {
  return [...west.flatMap((line) => line.toReversed()), hub, ...east.flat()];
}

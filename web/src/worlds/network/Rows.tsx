/** What the chart shows of the task itself: the resources, and those that are closed at first. */
import { between } from "../../chart/marks";
import type { Scale } from "../../chart/zoom";
import { clamp, classes, fitted } from "../../format";
import { partsInOrder } from "./layout";
import type { Network } from "./network";
import { LEGIBLE, type RowWindow, TOP } from "./window";

interface Props {
  network: Network;
  view: RowWindow;
}

type Label = [name: string, row: number];

function spaced(labels: Label[], gap: number): Label[] {
  const kept: Label[] = [];
  for (const label of labels) if (label[1] - (kept.at(-1)?.[1] ?? -Infinity) >= gap) kept.push(label);
  return kept;
}

/** A band across each station, and the rows' names: of each, or where they are too thin, of some. */
export function Rows({ network, view, left, right }: Props & { left: number; right: number }) {
  const { layout, rows } = network;
  const { y, pitch } = view;
  const stations = (layout ? partsInOrder(layout) : []).flatMap(({ name, kind, tracks }) => {
    const first = rows.get(tracks[0]?.name ?? "");
    return kind === "station" && first !== undefined
      ? [{ name, first, last: first + tracks.length - 1 }]
      : [];
  });
  const inStation = (row: number) => stations.some(({ first, last }) => first <= row && row <= last);
  const edge = (row: number) => clamp(y(row), TOP, TOP + view.height);
  const legible = pitch >= LEGIBLE;
  const places = stations.map(({ name, first, last }): Label => [name, (first + last) / 2]);
  const labels = legible ? [...rows] : layout ? spaced(places, 10 / pitch) : spaced([...rows], 20 / pitch);
  const size = legible ? Math.min(pitch, 10.5) : 9.5;
  return (
    <g class="resources" font-size={size}>
      {stations.map(({ name, first, last }) => (
        <rect key={name} class="station" {...between(left, edge(first - 0.5), right, edge(last + 0.5))} />
      ))}
      {labels
        .filter(([, row]) => view.shows(row))
        .map(([name, row]) => (
          <g key={name} transform={`translate(0 ${y(row)})`}>
            {legible && <line x1={left} x2={right} />}
            <text class={classes({ platform: inStation(row) })} x={left - 7} dy="0.35em">
              <title>{name}</title>
              {fitted(name, left - 10, 0.54 * size)}
            </text>
          </g>
        ))}
    </g>
  );
}

export function Closures({ network: { layout, rows }, view, x, since }: Props & { x: Scale; since: number }) {
  const tracks = layout ? partsInOrder(layout).flatMap((part) => part.tracks) : [];
  return (
    <g>
      {tracks.map(({ name, opens }) => {
        const row = rows.get(name);
        if (!opens || row === undefined) return null;
        const box = between(x(since), view.y(row - 0.4), x(opens), view.y(row + 0.4));
        return <rect key={name} class="closed" {...box} rx="2" />;
      })}
    </g>
  );
}

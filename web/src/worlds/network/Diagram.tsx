/** The tracks of an invented network, west at the top as on the chart, with the trains where the clock has them. */
import { groups, least, max } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Stage } from "../../chart/stage";
import { clamp, classes, fitted } from "../../format";
import type { NetworkVerdict } from "../../generated/network";
import { type Layout, type Part, partsInOrder, type Track } from "./layout";
import { type Run, stepAt } from "./network";
import { TOP } from "./window";

const MARGIN = 10;

interface Props {
  layout: Layout;
  height: number;
  runs: Run[];
  verdict: NetworkVerdict | null;
  stage: Stage;
}

/** A track, where it is drawn. */
interface Rail {
  track: Track;
  part: Part;
  x: number;
  top: number;
  bottom: number;
}

export function Diagram({ layout, height, runs, verdict, stage }: Props) {
  const { rails, width, roomy, drawing } = useMemo(() => drawn(layout, height), [layout, height]);
  const time = stage.time.value;
  const broken = verdict?.violations.filter(({ first, last }) => first <= time && time < last + 1) ?? [];
  const blamed = new Set(broken.flatMap(({ trains }) => trains));
  const contested = new Set(broken.flatMap(({ resources }) => resources));
  const trains = whereabouts(runs, rails, time);
  const lit = [stage.hovered.value, stage.selection.value.id];
  const hover = (id: string | null) => () => {
    stage.hovered.value = id;
  };
  const over = (name: string, kind: string, color?: string) => {
    const rail = rails.get(name);
    return rail && <path key={name} class={kind} style={{ color }} d={along(rail)} />;
  };
  return (
    <svg class="diagram" width={width} height={TOP + height + 6} role="img" aria-label="Track diagram">
      <text class="caption" x={MARGIN} y={TOP - 12}>{`At ${Math.floor(time)} min`}</text>
      {drawing}
      <g>{[...rails].map(([name, { track }]) => track.opens > Math.max(time, 0) && over(name, "shut"))}</g>
      {trains.map(({ train, step }) => (
        <g key={train.name}>
          {step.operation.resources.map((it) => over(it.resource, "taken", train.colour))}
        </g>
      ))}
      <g>{[...contested].map((name) => over(name, "contested"))}</g>
      {trains.map(({ train: { name, colour }, step, x, y, heading }) => (
        <g
          key={name}
          class={classes({ vehicle: true, blamed: blamed.has(name), lit: lit.includes(name) })}
          style={{ color: colour }}
          transform={`translate(${x} ${y})`}
          onPointerEnter={hover(name)}
          onPointerLeave={hover(null)}
          onPointerUp={() => stage.select({ id: name, bring: true })}
        >
          <title>{`${name} on ${step.operation.name}`}</title>
          <path
            d={roomy ? "M-11-6h22v11l-11 4-11-4z" : "M-3.5-4h7v5l-3.5 4-3.5-4z"}
            transform={`scale(1 ${heading})`}
          />
          {roomy && <text dy="0.35em">{name}</text>}
        </g>
      ))}
    </svg>
  );
}

const along = ({ x, top, bottom }: Rail) => `M${x} ${top}V${bottom}`;

/** Each train on its way, and in each yard the next to leave. */
function whereabouts(runs: Run[], rails: Map<string, Rail>, time: number) {
  const placed = runs.flatMap((run) => {
    const step = stepAt(run, time);
    const [here, next] = [step?.operation, step?.operation.successors[0]].map(
      (it) => it && rails.get(it.name),
    );
    if (!step || !here || !next) return [];
    const heading = Math.sign(next.top - here.top);
    const done = clamp((time - step.start) / (step.operation.duration || 1), 0, 1);
    const way = here.part.kind === "section" ? heading * (done - 0.5) * (here.bottom - here.top) : 0;
    return { train: run.train, step, here, heading, x: here.x, y: (here.top + here.bottom) / 2 + way };
  });
  return groups(placed, ({ here }) => here).flatMap(([{ part }, trains]) =>
    part.kind === "yard" ? (least(trains, ({ step }) => step.end) ?? []) : trains,
  );
}

/** The part that does not move. A small network has room for the trains' names. */
function drawn(layout: Layout, height: number) {
  const { hub, west, east } = layout;
  const [above = 0, below = 0] = [west, east].map((lines) => max(lines, (line) => line.length) ?? 0);
  const slot = height / (above + below + 2.4); // the hub has a throat at each end
  const columns = Math.max(west.length, east.length, 1);
  const roomy = slot >= 17 && columns <= 2;
  const lane = roomy ? 24 : 8;
  const places = partsInOrder(layout).filter(({ kind }) => kind !== "section");
  const names = Math.min(5.6 * (max(places, ({ name }) => name.length) ?? 0), 45) + 8;
  const column = 2 * lane + names;
  const across = Math.max(columns * column - names, hub.tracks.length * lane);
  const centre = { x: MARGIN + across / 2, y: TOP + (above + 1.2) * slot };

  const rails = new Map<string, Rail>();
  const labels: { part: Part; x: number; y: number }[] = [];
  const put = (part: Part, x: number, y: number) => {
    const half = slot * (part.kind === "section" ? 0.42 : 0.26);
    for (const [at, track] of part.tracks.entries()) {
      const offset = (at - (part.tracks.length - 1) / 2) * lane;
      rails.set(track.name, { track, part, x: x + offset, top: y - half, bottom: y + half });
    }
    if (part.kind !== "section") labels.push({ part, x: x + (part.tracks.length * lane) / 2 + 3, y });
  };
  put(hub, centre.x, centre.y);
  for (const [lines, outward] of [
    [west, -1],
    [east, 1],
  ] as const)
    for (const [at, line] of lines.entries())
      for (const [far, part] of line.entries())
        put(part, centre.x + (at - (lines.length - 1) / 2) * column, centre.y + outward * (far + 1.7) * slot);

  const links = [...rails.values()].flatMap((rail) =>
    [...rail.track.onward].map((name) => link(rail, rails.get(name) ?? rail)),
  );
  const drawing = (
    <g>
      <path class="links" d={[...new Set(links)].join("")} />
      <path class="rails" d={[...rails.values()].map(along).join("")} />
      {labels.map(({ part, x, y }) => (
        <text key={part.name} class={part === hub && columns > 1 ? "hub" : part.kind} x={x} y={y} dy="0.35em">
          <title>{part.name}</title>
          {fitted(part.name, 45, 5.6)}
        </text>
      ))}
    </g>
  );
  return { rails, roomy, drawing, width: Math.max(Math.ceil(across + names + 2 * MARGIN), 84) };
}

function link(one: Rail, other: Rail): string {
  const [upper, lower] = one.top < other.top ? [one, other] : [other, one];
  const middle = (upper.bottom + lower.top) / 2;
  return `M${upper.x} ${upper.bottom}C${upper.x} ${middle} ${lower.x} ${middle} ${lower.x} ${lower.top}`;
}

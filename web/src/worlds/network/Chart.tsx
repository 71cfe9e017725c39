import { max } from "d3-array";
import { useId, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Frame, useWidth } from "../../chart/Frame";
import { between } from "../../chart/marks";
import { Tooltip } from "../../chart/Tooltip";
import type { Scale } from "../../chart/zoom";
import { clamp, classes } from "../../format";
import type { NetworkTask, NetworkVerdict, NetworkViolation } from "../../generated/network";
import type { ChartProps } from "../view";
import { About } from "./About";
import { Diagram } from "./Diagram";
import { Handles, OtherTracks } from "./Handles";
import { type Network, networkOf, type Run, runsOf, stepAt } from "./network";
import { ofEntries } from "./orders";
import { Closures, Rows } from "./Rows";
import { placeNames, type Sheet, TrainLine } from "./TrainLine";
import { heightFor, LEGIBLE, type RowWindow, rounded, TOP, useRowWindow } from "./window";

const STEPS = [1, 10, 100, 1_000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);
const MOST_NAMED = 60; // trains in view
const MOST_BOXES = 150; // of violations in view. More are drawn as dashes

type Props = ChartProps<NetworkTask, NetworkVerdict>;

/** A violation on one of its rows. */
interface Clash {
  violation: NetworkViolation;
  row: number;
  until: number;
}

/** Time against resources, and beside it the track diagram, if the network has one. */
export function Chart(props: Props) {
  const { task, verdict, stage, editing } = props;
  const network = networkOf(task);
  const runs = runsOf(task, verdict, editing);
  const clashes = useMemo(() => clashesOf(network, runs, verdict), [runs]);
  return (
    <div class="network panes">
      <Occupation {...props} {...{ network, runs, clashes }} />
      {network.layout && (
        <Diagram
          layout={network.layout}
          height={heightFor(network.rows.size)}
          {...{ runs, verdict, stage }}
        />
      )}
    </div>
  );
}

function clashesOf({ rows }: Network, runs: Run[], verdict: NetworkVerdict | null): Clash[] {
  return (verdict?.violations ?? []).flatMap((violation) => {
    const { rule, resources, trains, first, last } = violation;
    const run = resources.length ? undefined : runs.find(({ train }) => train.name === trains[0]);
    const places = resources.length ? resources.map((it) => rows.get(it)) : [run && stepAt(run, first)?.row];
    return places.map((row = 0) => ({ violation, row, until: rule === "conflict" ? last + 1 : last }));
  });
}

type Drawing = Props & { network: Network; runs: Run[]; clashes: Clash[] };

function Occupation(props: Drawing) {
  const { task, verdict, stage, regrets, network, runs, clashes } = props;
  const [element, width] = useWidth();
  const view = useRowWindow(stage, network);
  const height = TOP + view.height + 6;
  const longest = useMemo(() => max(network.rows.keys(), (name) => name.length) ?? 0, [network]);
  const left = Math.round(clamp(6 * longest + 20, 48, Math.min(128, width / 4)));
  const named = (id: string | null) => runs.find(({ train }) => train.name === id);
  const hovered = stage.dragging.value ? undefined : named(stage.hovered.value);
  useRevealing(props, view);

  const inView = (x: Scale) => {
    const [from = 0, to = 0] = x.domain();
    return clashes.filter((it) => it.until >= from && it.violation.first <= to && view.shows(it.row));
  };
  const crowded = (x: Scale) => view.pitch < LEGIBLE || inView(x).length > MOST_BOXES;
  const breaks = (x: Scale) => {
    const picked = stage.selection.value.violation?.text;
    const boxed = crowded(x) ? inView(x).filter(({ violation }) => violation.text === picked) : inView(x);
    const half = Math.min(view.pitch / 2, 10);
    return boxed.map(({ violation, row, until }) => ({
      violation,
      blamed: blamed(violation),
      box: between(x(violation.first), view.y(row) - half, x(until), view.y(row) + half, 9),
    }));
  };
  // As wide as the train's run, and about the middle of its line.
  const boxOf = (id: string, x: Scale) => {
    const run = named(id);
    if (!run) return undefined;
    const [from, to] = run.times;
    const y = view.y(middleRow(run));
    return between(x(from), y, x(to), y, 10);
  };
  // The zoom buttons close in on what is picked.
  const keepPicked = ({ target }: MouseEvent) => {
    const { id, violation } = stage.selection.peek();
    const run = named(id);
    const row = clashes.find((it) => it.violation.text === violation?.text)?.row ?? (run && middleRow(run));
    if (row !== undefined && (target as Element).closest(".zoom")) view.centre(row + 0.5);
  };
  const pin = ({ clientY }: WheelEvent) =>
    view.pin(clientY - (element.current?.getBoundingClientRect().top ?? 0));

  return (
    <div
      ref={element}
      class={classes({ chart: true, network: true, tall: view.pitch * network.rows.size > view.height + 1 })}
      style={{ height: `${height}px`, "--row": `${view.pitch}px` }}
      onWheelCapture={pin}
      onClickCapture={keepPicked}
    >
      {width > 0 && (
        <Frame
          label="Time against resources"
          {...{ stage, width, height, left, regrets, breaks, boxOf }}
          steps={STEPS}
          tick={(time) => ({ text: String(time), major: false })}
          leastScale={task.names ? 2 : 0.02}
          lift={view.lift}
          backdrop={<Rows network={network} view={view} left={left} right={width - 12} />}
        >
          {(x) => <Trains {...props} x={x} view={view} crowded={crowded(x)} />}
        </Frame>
      )}
      <Tooltip
        broken={hovered && verdict?.violations.filter(({ trains }) => trains.includes(hovered.train.name))}
      >
        {hovered && <About {...props} id={hovered.train.name} />}
      </Tooltip>
    </div>
  );
}

function middleRow(run: Run): number {
  return stepAt(run, (run.times[0] + run.times[1]) / 2)?.row ?? 0;
}

/** The trains of a violation. In a conflict, the one that came second leads, as in its sentence. */
export function blamed({ rule, trains }: NetworkViolation): string[] {
  return rule === "conflict" ? trains.toReversed() : trains;
}

/** Bring the row of what is picked away from the chart, or by a link with no zoom, into view. */
function useRevealing({ stage, runs, clashes }: Drawing, view: RowWindow): void {
  const selection = stage.selection.value;
  const opened = useRef(false);
  useLayoutEffect(() => {
    const { id, violation, bring } = selection;
    const linked = !opened.current && !stage.zoom.peek();
    opened.current = true;
    if (!bring && !linked) return;
    const clash = clashes.find((it) => it.violation.text === violation?.text);
    const run = runs.find(({ train }) => train.name === id);
    if (clash) view.reveal(clash.violation.first, clash.row);
    else if (run) view.reveal(run.times[0], run.steps[0]?.row ?? 0);
  }, [selection]);
}

/** Only the trains in view are drawn, on a sheet that panning merely moves. */
function Trains(props: Drawing & { x: Scale; view: RowWindow; crowded: boolean }) {
  const { task, stage, network, runs, clashes, x, view, crowded } = props;
  const [first, last] = stage.span;
  const [from = 0, to = 0] = x.domain();
  const [left = 0, right = 0] = x.range();
  const scale = rounded((right - left) / (to - from));
  const { pitch } = view;
  const sheet = useMemo((): Sheet => {
    const tenths = (pixels: number) => Math.round(10 * pixels) / 10;
    return {
      x: (time) => tenths((clamp(time, first, last) - first) * scale),
      y: (row) => tenths((row + 0.5) * pitch),
      thin: pitch < LEGIBLE,
    };
  }, [first, last, scale, pitch]);
  const dashes = useMemo(() => {
    const dash = ({ violation, row, until }: Clash) =>
      `M${sheet.x(violation.first)} ${sheet.y(row)}H${Math.max(sheet.x(until), sheet.x(violation.first) + 2)}`;
    return crowded ? clashes.map(dash).join("") : "";
  }, [clashes, sheet, crowded]);

  const [hovered, selected] = [stage.hovered.value, stage.selection.value.id];
  const isLit = ({ train }: Run) => train.name === hovered || train.name === selected;
  const shown = runs.filter(
    (run) => isLit(run) || (run.times[0] <= to && run.gone >= from && view.shows(...run.rows)),
  );
  const named = !sheet.thin && shown.length <= MOST_NAMED;
  const names = useMemo(() => (named ? placeNames(runs, sheet) : undefined), [runs, sheet, named]);
  const editing = ofEntries(props.editing);
  const tools = editing && { task, x, view, stage, editing };
  const corner = { x: x(first), y: TOP - view.hidden };
  const picked = shown.find(({ train }) => train.name === selected);
  const headroom = view.hidden > 0 ? 2 : 9; // for the names on the first row
  const clip = useId();
  return (
    <g clip-path={`url(#${clip})`}>
      <clipPath id={clip}>
        <rect y={TOP - headroom} width={right} height={view.height + headroom + 4} />
      </clipPath>
      <Closures network={network} view={view} x={x} since={first} />
      <g
        class={classes({ trains: true, thin: sheet.thin, lighting: shown.some(isLit) })}
        transform={`translate(${corner.x} ${corner.y})`}
      >
        {shown.map((run) => (
          <TrainLine
            key={run.train.number}
            rows={network.rows}
            lit={isLit(run)}
            nameAt={names?.get(run)}
            {...{ run, sheet, stage }}
          >
            {tools && named && run !== picked && isLit(run) && (
              <g transform={`translate(${-corner.x} ${-corner.y})`}>
                <Handles run={run} {...tools} />
              </g>
            )}
          </TrainLine>
        ))}
        {dashes && <path class="clashes" d={dashes} />}
      </g>
      {tools && picked && (
        <g class="grip">
          <OtherTracks run={picked} {...tools} />
          <Handles run={picked} {...tools} />
        </g>
      )}
    </g>
  );
}

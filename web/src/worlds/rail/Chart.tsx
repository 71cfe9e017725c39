import { useMemo } from "preact/hooks";
import { Frame, useWidth } from "../../chart/Frame";
import { between } from "../../chart/marks";
import { Tooltip } from "../../chart/Tooltip";
import { classes } from "../../format";
import type { RailTask, RailVerdict } from "../../generated/rail";
import type { ChartProps } from "../view";
import { About } from "./About";
import { boxOf, colourOf, distances, pathOf, type Scales, trainOf } from "./graph";
import { Dots, Grips, Handles } from "./Handles";
import { ClosureMark, LateSet, Line } from "./Line";
import { TrainLine } from "./TrainLine";
import { blamed, clock } from "./words";

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120];

export function Chart(props: ChartProps<RailTask, RailVerdict>) {
  const { task, verdict, stage, editing, regrets } = props;
  const [element, width] = useWidth();
  const { y, height } = useMemo(() => distances(task), [task]);
  const trains = useMemo(
    () => task.runs.map((run) => trainOf(task, run, verdict, editing)),
    [task, verdict, editing],
  );
  const named = (id: string | null) => trains.find(({ run }) => run.id === id);
  const [hovered, selected] = [named(stage.hovered.value), named(stage.selection.value.id)];
  const litSet = hovered?.run.unit ?? selected?.run.unit;
  const left = width < 760 ? 62 : 172;

  const breaks = (x: Scales["x"]) =>
    (verdict?.violations ?? []).map((violation) => {
      const [a = "", b = a] = violation.place;
      const box = between(x(violation.first), y(a), x(violation.last), y(b), 13);
      return { violation, blamed: blamed(violation), box };
    });
  const layers = (scales: Scales) => (
    <>
      {task.closures.map((closure, index) => (
        <ClosureMark key={index} closure={closure} scales={scales} />
      ))}
      <path class="timetable" d={trains.map((train) => pathOf(train.timetable, scales)).join("")} />
      <g class={classes({ trains: true, lighting: litSet })}>
        {verdict?.stays.map(({ unit, point, first, last }, index) => (
          <path
            key={index}
            class={classes({ stay: true, lit: unit === litSet })}
            style={{ color: colourOf(task, unit) }}
            d={`M${scales.x(first)} ${y(task.network.points[point]?.code ?? "")}H${scales.x(last ?? stage.span[1])}`}
          />
        ))}
        {trains.map((train) => (
          <TrainLine
            key={train.run.id}
            train={train}
            scales={scales}
            stage={stage}
            lit={train.run.unit === litSet}
            selected={train === selected}
          >
            {editing && <Grips task={task} train={train} scales={scales} />}
          </TrainLine>
        ))}
      </g>
      {task.units.map((unit) => (
        <LateSet key={unit.id} task={task} unit={unit} scales={scales} />
      ))}
      {editing && <Dots {...{ task, trains, scales, stage, editing }} />}
      {/* On top, or trains that cross the selected one would cover its handles. */}
      <g class="grip">
        {selected && editing && <Handles train={selected} {...{ task, scales, stage, editing }} />}
      </g>
    </>
  );

  return (
    <div ref={element} class="chart rail" style={{ height: `${height}px` }}>
      {width > 0 && (
        <Frame
          label="Train graph"
          {...{ stage, width, height, left, regrets, breaks }}
          now={task.past?.now}
          boxOf={(id, x) => {
            const train = named(id);
            return train && boxOf(train, { x, y });
          }}
          steps={STEPS}
          tick={(minute) => ({ text: clock(minute), major: minute % 60 === 0 })}
          leastScale={3}
          backdrop={<Line task={task} y={y} left={left} right={width - 12} />}
        >
          {(x) => layers({ x, y })}
        </Frame>
      )}
      <Tooltip
        broken={verdict?.violations.filter(({ trains }) => trains.includes(stage.hovered.value ?? ""))}
      >
        {hovered && !stage.dragging.value && <About {...props} id={hovered.run.id} />}
      </Tooltip>
    </div>
  );
}

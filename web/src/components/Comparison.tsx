import type { ComponentChildren } from "preact";
import { StageInAddress, useStage } from "../chart/stage";
import type { Standing } from "../editor/standing";
import { classes } from "../format";
import { viewOf } from "../worlds";
import { Differences } from "./Differences";
import { Reason, Status } from "./Status";
import { BreakList } from "./VerdictCard";

export interface Side {
  name: string;
  task: unknown;
  standing: Standing;
  /** Shown over its chart in place of the name. */
  picker?: ComponentChildren;
}

interface Props {
  world: string;
  sides: [Side, Side];
  /** Why their costs cannot be compared. */
  apart?: string;
}

/** Two plans on one scale, and the things whose cost differs between them. */
export function Comparison({ world, sides, apart }: Props) {
  const view = viewOf(world);
  const { picture } = view;
  const drawn = sides.map((side) => ({
    ...side,
    verdict: side.standing.doubt ? null : side.standing.verdict,
  }));
  const ends = drawn.flatMap(({ task, verdict }) => picture?.span(task, verdict) ?? [0, 1]);
  const stage = useStage([Math.min(...ends), Math.max(...ends)], picture?.now(sides[0].task));
  const [left, right] = drawn;
  return (
    <div class="comparison">
      <StageInAddress stage={stage} violations={drawn.flatMap(({ verdict }) => verdict?.violations ?? [])} />
      {drawn.map((side, index) => (
        <section key={index} class={classes({ card: true, picture: true, unchecked: side.standing.doubt })}>
          <div class="toolbar">
            {side.picker ?? <h2>{side.name}</h2>}
            <Status standing={side.standing} full />
          </div>
          <Reason standing={side.standing} />
          {picture && <picture.Chart task={side.task} verdict={side.verdict} stage={stage} />}
          {picture && <picture.Legend />}
          {side.verdict && <BreakList verdict={side.verdict} view={view} stage={stage} />}
        </section>
      ))}
      {apart && <p class="apart muted">{apart}</p>}
      {!apart && left?.verdict && right?.verdict && (
        <Differences
          view={view}
          stage={stage}
          plans={[
            { ...left, verdict: left.verdict },
            { ...right, verdict: right.verdict },
          ]}
        />
      )}
    </div>
  );
}

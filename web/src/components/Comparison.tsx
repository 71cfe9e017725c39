import type { ComponentChildren } from "preact";
import { type Stage, StageInUrl, useStage } from "../chart/stage";
import { classes, number, signed } from "../format";
import { viewOf } from "../worlds";
import type { Cost, Verdict } from "../worlds/view";
import { Legality } from "./VerdictCard";

export interface Side {
  name: string;
  /** The world's own verdict. */
  verdict: unknown;
  /** Shown over its chart in place of the name. */
  picker?: ComponentChildren;
}

/** Two plans on one scale, and the things whose cost differs between them. */
export function Comparison({
  world,
  task,
  left,
  right,
}: {
  world: string;
  task: unknown;
  left: Side;
  right: Side;
}) {
  const view = viewOf(world);
  const { picture } = view;
  const [a, b] = [left.verdict as Verdict, right.verdict as Verdict];
  const ends = picture ? [...picture.span(task, a), ...picture.span(task, b)] : [0, 1];
  const stage = useStage([Math.min(...ends), Math.max(...ends)]);
  const side = ({ name, picker }: Side, verdict: Verdict) => (
    <section class="card picture">
      <div class="toolbar">
        {picker ?? <h2>{name}</h2>}
        <Legality verdict={verdict} />
        <span class="muted">
          Cost <b class="num">{number(verdict.cost)}</b>
        </span>
      </div>
      {picture && <picture.Chart task={task} verdict={verdict} stage={stage} />}
      {picture && <picture.Legend />}
    </section>
  );
  return (
    <div class="comparison">
      <StageInUrl stage={stage} />
      {side(left, a)}
      {side(right, b)}
      <Differences
        names={[left.name, right.name]}
        rows={differences(view.costs(task, a), view.costs(task, b))}
        totals={[a.cost, b.cost]}
        stage={stage}
      />
    </div>
  );
}

interface Difference {
  left: Cost;
  right: Cost;
  more: number;
}

function differences(lefts: Cost[], rights: Cost[]): Difference[] {
  const byId = new Map(rights.map((cost) => [cost.id, cost]));
  const rows = lefts.flatMap((left) => {
    const right = byId.get(left.id);
    return right && right.cost !== left.cost ? [{ left, right, more: left.cost - right.cost }] : [];
  });
  return rows.sort((a, b) => Math.abs(b.more) - Math.abs(a.more));
}

interface DifferencesProps {
  names: [string, string];
  rows: Difference[];
  totals: [number, number];
  stage: Stage;
}

function Differences({ names, rows, totals, stage }: DifferencesProps) {
  const most = Math.abs(rows[0]?.more ?? 1);
  const hover = (id: string | null) => () => {
    stage.hovered.value = id;
  };
  const cell = ({ cost, note }: Cost) => (
    <td>
      <b class="num cost">{number(cost)}</b> <span class="muted wide">{note}</span>
    </td>
  );
  return (
    <section class="card differences">
      <h2 class="card-head">Where the cost differs</h2>
      <table class="table">
        <thead>
          <tr>
            <th />
            <th>{names[0]}</th>
            <th>{names[1]}</th>
            <th colSpan={2}>Difference</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ left, right, more }) => (
            <tr key={left.id} onPointerEnter={hover(left.id)} onPointerLeave={hover(null)}>
              <th scope="row">{left.label}</th>
              {cell(left)}
              {cell(right)}
              <td class="num more">{signed(more)}</td>
              <td class="wide bars">
                <i
                  class={classes({ less: more < 0 })}
                  style={{ width: `${(50 * Math.abs(more)) / most}%` }}
                />
              </td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">Whole plan</th>
            <td>
              <b class="num cost">{number(totals[0])}</b>
            </td>
            <td>
              <b class="num cost">{number(totals[1])}</b>
            </td>
            <td class="num more">{signed(totals[0] - totals[1])}</td>
            <td class="wide" />
          </tr>
        </tfoot>
      </table>
    </section>
  );
}

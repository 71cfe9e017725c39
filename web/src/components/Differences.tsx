import { rollup } from "d3-array";
import type { Stage } from "../chart/stage";
import { classes, number, signed } from "../format";
import type { Verdict, WorldView } from "../worlds/view";
import { breaks, total } from "./Status";

interface Plan {
  name: string;
  task: unknown;
  verdict: Verdict;
}

interface Props {
  view: WorldView;
  plans: [Plan, Plan];
  stage: Stage;
}

/** Each subject whose cost differs: the first plan's less the second's, the largest first. */
function differences(first: Verdict, second: Verdict): [string, number][] {
  const items = [...first.items, ...second.items.map((item) => ({ ...item, amount: -item.amount }))];
  return [...rollup(items, total, ({ subject }) => subject)]
    .filter(([, more]) => more !== 0)
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
}

export function Differences({ view, plans, stage }: Props) {
  const [first, second] = plans;
  const rows = differences(first.verdict, second.verdict);
  const most = Math.abs(rows[0]?.[1] ?? 1);
  const illegal = plans.filter(({ verdict }) => breaks(verdict));
  const hover = (id: string | null) => () => {
    stage.hovered.value = id;
  };
  const cell = ({ task, verdict }: Plan, id: string) => (
    <td>
      <b class="num cost">{number(total(verdict.items.filter(({ subject }) => subject === id)))}</b>{" "}
      <span class="muted why">{view.describe(task, verdict, id).note}</span>
    </td>
  );
  const whole = ({ verdict }: Plan) => (
    <td>
      <b class="num cost">{number(verdict.cost)}</b>{" "}
      {breaks(verdict) > 0 && <span class="error why">as run, but illegal</span>}
    </td>
  );
  return (
    <section class="card differences">
      <h2 class="card-head">Where the cost differs</h2>
      {illegal.length > 0 && (
        <p class="reason error">
          An illegal plan does not pay for the rules that it breaks, so the totals cannot be compared.
        </p>
      )}
      <table class="table">
        <thead>
          <tr>
            <th />
            <th>{first.name}</th>
            <th>{second.name}</th>
            <th colSpan={2}>First less second</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([id, more]) => (
            <tr key={id} onPointerEnter={hover(id)} onPointerLeave={hover(null)}>
              <th scope="row">
                <button type="button" onClick={() => stage.select({ id, bring: true })}>
                  {view.describe(second.task, second.verdict, id).label}
                </button>
              </th>
              {cell(first, id)}
              {cell(second, id)}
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
            {whole(first)}
            {whole(second)}
            <td class="num more">
              {illegal.length ? "–" : signed(first.verdict.cost - second.verdict.cost)}
            </td>
            <td class="wide" />
          </tr>
        </tfoot>
      </table>
    </section>
  );
}

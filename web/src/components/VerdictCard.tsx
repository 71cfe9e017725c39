import { rollups } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import type { Stage } from "../chart/stage";
import type { Standing } from "../editor/standing";
import { classes, count, number, reward, worded } from "../format";
import type { Verdict, WorldView } from "../worlds/view";
import { breaks, Reason, Status, total } from "./Status";

const LISTED = 100; // rule breaks at first, since a large network has thousands

interface Props {
  view: WorldView;
  standing: Standing;
  stage: Stage;
}

export function VerdictCard({ view, standing, stage }: Props) {
  const { doubt } = standing;
  // An earlier plan's rule breaks help while they are being repaired, but not beside an error.
  const verdict = doubt?.why ? null : standing.verdict;
  const earlier = doubt?.label === "Not checked";
  return (
    <section class={classes({ card: true, verdict: true, earlier })} aria-label="Verdict">
      <h2 class="card-head" aria-live="polite">
        Verdict
        {verdict && !earlier && breaks(verdict) > 0 && (
          <span class="muted">{count(breaks(verdict), "rule break")}</span>
        )}
        <Status standing={standing} />
      </h2>
      <Reason standing={standing} />
      {!verdict && !doubt?.why && <p class="reason muted">There is no checked plan to show.</p>}
      {verdict && (
        <>
          {earlier && (
            <p class="reason muted">Below, and on the chart, is the last verdict. It may no longer hold.</p>
          )}
          <Figures verdict={verdict} standing={standing} />
          <Terms verdict={verdict} />
          <BreakList verdict={verdict} view={view} stage={stage} />
        </>
      )}
    </section>
  );
}

function Figures({ verdict, standing: { judged } }: { verdict: Verdict; standing: Standing }) {
  const { optimal_cost: best, bound } = judged ?? {};
  const record = bound != null && best != null && verdict.cost < best;
  const figure = (label: string, value: string) => (
    <div data-figure={label}>
      <dt>{label}</dt>
      <dd class="num">{value}</dd>
    </div>
  );
  return (
    <dl class="figures">
      {figure(breaks(verdict) ? "Cost as run" : record ? "Cost, a record" : "Cost", number(verdict.cost))}
      {best != null && figure(bound == null ? "Optimum" : "Best known", number(best))}
      {bound != null && figure("Bound", number(bound))}
      {judged?.reward != null && figure("Reward", reward(judged.reward))}
    </dl>
  );
}

/** The verdict's cost items, added up by term. */
function Terms({ verdict }: { verdict: Verdict }) {
  const terms = rollups(verdict.items, total, ({ term }) => term).sort(([a], [b]) => a.localeCompare(b));
  const colour = (index: number) => ({ "--colour": `var(--series-${[0, 3, 2][index % 3]})` });
  if (!terms.length) return null;
  return (
    <div class="parts">
      <div class="bar">
        {terms.map(([term, amount], index) => (
          <i key={term} style={{ ...colour(index), flex: amount }} />
        ))}
      </div>
      {terms.map(([term, amount], index) => (
        <span key={term} style={colour(index)}>
          {worded(term)} <b class="num">{number(amount)}</b>
        </span>
      ))}
    </div>
  );
}

export function BreakList({ verdict, view, stage }: { verdict: Verdict; view: WorldView; stage: Stage }) {
  const picked = stage.selection.value.violation?.text;
  const [most, setMost] = useState(LISTED);
  const inOrder = useMemo(() => verdict.violations.toSorted((a, b) => a.first - b.first), [verdict]);
  const problems = verdict.problems.slice(0, most);
  const violations = inOrder.filter(({ text }, index) => index < most || text === picked);
  const unlisted = breaks(verdict) - problems.length - violations.length;
  if (!breaks(verdict)) return null;
  return (
    <ul class="breaks">
      {problems.map((problem, index) => (
        <li key={index}>
          <div>
            <b>Left out</b> {problem}
          </div>
        </li>
      ))}
      {violations.map((violation, index) => (
        <li key={index + problems.length}>
          <button
            type="button"
            ref={violation.text === picked ? showInList : undefined}
            aria-current={violation.text === picked}
            onClick={() => stage.select({ id: view.blamed(violation)[0] ?? null, violation, bring: true })}
          >
            <b>{worded(violation.rule)}</b> {violation.text}
          </button>
        </li>
      ))}
      {unlisted > 0 && (
        <li>
          <button type="button" class="muted" onClick={() => setMost(4 * most)}>
            Show more of the other {number(unlisted)}
          </button>
        </li>
      )}
    </ul>
  );
}

/** Scroll the list alone. `scrollIntoView` would move the page from under a pointer that is on the chart. */
export function showInList(button: HTMLElement | null): void {
  const list = button?.closest("ul, ol");
  if (!button || !list) return;
  const lowest = button.offsetTop + button.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), button.offsetTop);
}

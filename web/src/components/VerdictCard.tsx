import { classes, count, number, reward } from "../format";
import type { Judged } from "../generated/api";
import type { Verdict, Violation, WorldView } from "../worlds/view";

interface Props {
  view: WorldView;
  verdict: Verdict | null;
  judged?: Judged;
  unchecked?: boolean;
  onPick(violation: Violation): void;
}

function breaks(verdict: Verdict): number {
  return verdict.violations.length + verdict.problems.length;
}

export function Legality({ verdict }: { verdict: Verdict }) {
  return breaks(verdict) ? <span class="chip bad">Illegal</span> : <span class="chip good">Legal</span>;
}

export function Outcome({ verdict }: { verdict: Verdict }) {
  if (breaks(verdict)) return <span class="chip bad">{count(breaks(verdict), "rule break")}</span>;
  return <span class="chip good">Legal, cost {number(verdict.cost)}</span>;
}

export function VerdictCard({ view, verdict, judged, unchecked, onPick }: Props) {
  const standing = judged?.error ? null : verdict;
  return (
    <section class={classes({ card: true, verdict: true, unchecked })} aria-label="Verdict">
      <h2 class="card-head" aria-live="polite">
        {unchecked && judged ? "Last check" : "Verdict"}
        {standing && breaks(standing) > 0 && (
          <span class="muted">{count(breaks(standing), "rule break")}</span>
        )}
        {standing ? <Legality verdict={standing} /> : <span class="chip">None</span>}
      </h2>
      {standing ? (
        <>
          <Figures verdict={standing} judged={judged} />
          <Parts parts={view.costParts(standing)} />
          <Breaks verdict={standing} onPick={onPick} />
        </>
      ) : (
        <p class={judged?.error ? "empty error" : "empty muted"}>
          {judged?.error ?? "There is no checked plan to show."}
        </p>
      )}
    </section>
  );
}

function Figures({ verdict, judged }: { verdict: Verdict; judged?: Judged }) {
  const figure = (label: string, value: string) => (
    <div data-figure={label}>
      <dt>{label}</dt>
      <dd class="num">{value}</dd>
    </div>
  );
  return (
    <dl class="figures">
      {figure(breaks(verdict) ? "Cost as run" : "Cost", number(verdict.cost))}
      {judged?.optimal_cost != null && figure("Optimum", number(judged.optimal_cost))}
      {judged?.reward != null && figure("Reward", reward(judged.reward))}
    </dl>
  );
}

function Parts({ parts }: { parts: { label: string; cost: number }[] }) {
  if (!parts.length) return null;
  const colour = (index: number) => ({ "--colour": `var(--series-${[0, 3, 2][index % 3]})` });
  return (
    <div class="parts">
      <div class="bar">
        {parts.map(
          ({ label, cost }, index) => cost > 0 && <i key={label} style={{ ...colour(index), flex: cost }} />,
        )}
      </div>
      {parts.map(({ label, cost }, index) => (
        <span key={label} style={colour(index)}>
          {label} <b class="num">{number(cost)}</b>
        </span>
      ))}
    </div>
  );
}

function Breaks({ verdict, onPick }: { verdict: Verdict; onPick: Props["onPick"] }) {
  if (!breaks(verdict)) return null;
  return (
    <ul class="breaks">
      {verdict.problems.map((problem, index) => (
        <li key={index}>
          <div>
            <b>entry</b> {problem}
          </div>
        </li>
      ))}
      {verdict.violations
        .toSorted((a, b) => a.first - b.first)
        .map((violation, index) => (
          <li key={index + verdict.problems.length}>
            <button type="button" onClick={() => onPick(violation)}>
              <b>{violation.rule.replaceAll("_", " ")}</b> {violation.text}
            </button>
          </li>
        ))}
    </ul>
  );
}

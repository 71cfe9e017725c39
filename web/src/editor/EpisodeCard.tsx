import { breaks } from "../components/Status";
import { count, reward } from "../format";
import type { SeatReport } from "../generated/api";
import type { Episode } from "./episode";
import { standingOf } from "./standing";

interface Props {
  episode: Episode;
  plan: string;
  live: boolean;
}

/** A click handler that lets the second half of a double click go by. */
export function once(act: () => void): (event: MouseEvent) => void {
  return (event) => event.detail < 2 && act();
}

export function EpisodeCard(props: Props) {
  const { report, lost, waiting } = props.episode;
  return (
    <section class="card episode" aria-label="Episode" aria-busy={waiting}>
      {lost && <Stopped {...props} />}
      {!lost && report && (report.done ? <Result report={report} /> : <Moves {...props} report={report} />)}
    </section>
  );
}

function Moves({ episode: { waiting, send }, report, plan, live }: Props & { report: SeatReport }) {
  const checked = report.stages.at(-1)?.plan === plan.toWellFormed();
  // A check on the last call would end the episode with nothing submitted.
  const checks = Math.min(report.checks_left, report.calls_left - 1);
  return (
    <>
      <h2 class="card-head">
        Episode
        {live && <span class="muted">stage {report.stages.length}</span>}
        <span class="chip">{count(checks, "check")} left</span>
      </h2>
      <p class="muted">
        {checked ? "This plan has been checked. " : "This plan has not been checked. "}
        {live
          ? "Submit runs it until the next news. An illegal one ends the episode."
          : "Only one submit is graded."}
      </p>
      <div class="actions">
        <button
          type="button"
          class="button"
          disabled={waiting || checked || checks < 1}
          onClick={() => send({ tool: "check_plan", plan })}
        >
          Check
        </button>
        <button
          type="button"
          class="button primary"
          disabled={waiting}
          onClick={once(() => send({ tool: "submit_plan", plan }))}
        >
          Submit
        </button>
      </div>
    </>
  );
}

export function Result({ report }: { report: SeatReport }) {
  const judged = report.stages.at(-1)?.judged ?? undefined;
  const { verdict } = standingOf(judged);
  return (
    <>
      <h2 class="card-head">Episode over</h2>
      <p class="paid" role="status">
        <b class="num">{reward(judged?.reward ?? 0)}</b> <span class="muted">reward</span>
      </p>
      {judged?.error && <p class="muted">The last plan could not be read.</p>}
      {verdict && breaks(verdict) > 0 && (
        <p class="muted">The last plan had {count(breaks(verdict), "rule break")}.</p>
      )}
    </>
  );
}

function Stopped({ episode: { report, lost, reconnect, replay } }: Props) {
  const stage = report?.stages.length ?? 1;
  return (
    <>
      <h2 class="card-head">Episode stopped</h2>
      <p class="error">{lost?.why} Your draft is kept.</p>
      {(lost?.resumable || stage > 1) && (
        <div class="actions">
          <button type="button" class="button" onClick={lost?.resumable ? reconnect : replay}>
            {lost?.resumable ? "Reconnect" : `Replay my submits up to stage ${stage}`}
          </button>
        </div>
      )}
    </>
  );
}

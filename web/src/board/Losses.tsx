/** Where the reward went, in all and on each slice of the tasks. */
import type { ComponentChildren } from "preact";
import { capital, number } from "../format";
import type { EpisodeKey, Loss, RunReport } from "../generated/board";
import { Card, Figures } from "./parts";
import { atBest, KINDS, mean, share } from "./words";

export type Open = (episode: EpisodeKey, label?: string) => ComponentChildren;

const kinds = Object.keys(KINDS) as Loss["kind"][];

const lostTo = (losses: Loss[], kind: Loss["kind"]) =>
  losses.reduce((sum, loss) => sum + (loss.kind === kind ? loss.lost : 0), 0);

export function Losses({ report: { summary, losses }, open }: { report: RunReport; open: Open }) {
  return (
    <Card title="Where the reward went" note="What was earned and what was lost add up to 1.">
      <div class="whole">
        <Split earned={summary.mean_reward ?? 0} losses={losses} />
        <p>
          <span class="kind earned">Earned {mean(summary.mean_reward)}</span>
          {kinds.map((kind) => (
            <span key={kind} class={`kind ${kind}`}>
              {KINDS[kind]} {mean(lostTo(losses, kind))}
            </span>
          ))}
        </p>
      </div>
      {losses.length > 0 && (
        <Figures
          heads={["Kind", "Cause", "Example", "Lost", "Share", "Episodes"]}
          words={3}
          rows={losses.map((loss) => [
            <span key="kind" class={`kind ${loss.kind}`}>
              {KINDS[loss.kind]}
            </span>,
            loss.words,
            open(loss.example),
            mean(loss.lost),
            share(loss.share),
            number(loss.episodes),
          ])}
        />
      )}
    </Card>
  );
}

export function Slices({ report: { summary, slices }, open }: { report: RunReport; open: Open }) {
  return (
    <>
      {[...new Set(slices.map((slice) => slice.facet))].map((facet) => (
        <Card key={facet} title={`By ${facet}`}>
          <Figures
            heads={[
              capital(facet),
              "Earned and lost",
              "Largest cause",
              "Tasks",
              "Reward",
              "Legal",
              atBest(summary.best_known),
            ]}
            words={3}
            rows={slices
              .filter((slice) => slice.facet === facet)
              .map(({ losses, ...slice }) => [
                slice.words,
                <Split key="split" earned={slice.mean_reward} losses={losses} />,
                losses[0] ? open(losses[0].example, losses[0].words) : "–",
                number(slice.tasks),
                mean(slice.mean_reward),
                share(slice.legal),
                share(slice.optimal),
              ])}
          />
        </Card>
      ))}
    </>
  );
}

function Split({ earned, losses }: { earned: number; losses: Loss[] }) {
  const parts = [
    { kind: "earned", name: "Earned", amount: earned },
    ...kinds.map((kind) => ({ kind, name: KINDS[kind], amount: lostTo(losses, kind) })),
  ]
    .filter((part) => part.amount > 0)
    .map((part) => ({ ...part, said: `${part.name} ${mean(part.amount)}` }));
  return (
    <div class="reward-split" role="img" aria-label={parts.map((part) => part.said).join(", ")}>
      {parts.map(({ kind, amount, said }) => (
        <b key={kind} class={kind} style={{ flex: amount }} title={said} />
      ))}
    </div>
  );
}

import { Folded, Ran } from "../components/Folded";
import { count, number } from "../format";
import type { DrawnPlan, LoggedCall, Reply, Ruling, Transcript } from "../generated/board";
import { ENDINGS } from "./words";

interface Props {
  transcript: Transcript;
  shown?: DrawnPlan;
  onPick(plan: number): void;
}

export function Conversation({ transcript: { log, plans, withheld }, shown, onPick }: Props) {
  return (
    <ol class="conversation">
      <li>
        <Folded title="Prompt" text={log.prompt} />
      </li>
      {withheld && <li class="muted">Its plans are the answer to a held-out task, so they are not shown.</li>}
      {log.replies.map((reply, turn) => (
        <li key={turn}>
          <Said reply={reply} turn={turn} />
          {reply.calls.map((call, position) => {
            const plan = plans.findIndex((plan) => plan.reply === turn && plan.call === position);
            const pick = plan < 0 ? undefined : () => onPick(plan);
            return (
              <Called key={position} call={call} current={plan >= 0 && plans[plan] === shown} onPick={pick} />
            );
          })}
        </li>
      ))}
      {log.end !== "submitted" && (
        <li>
          <span class="chip warn">{ENDINGS[log.end]}</span>
          {log.error && <pre>{log.error}</pre>}
        </li>
      )}
    </ol>
  );
}

function Said({ reply, turn }: { reply: Reply; turn: number }) {
  const stage = reply.calls[0]?.stage ?? 0;
  return (
    <>
      <h3>
        Turn {turn + 1}
        {reply.output_tokens > 0 && <span class="muted">{count(reply.output_tokens, "token")}</span>}
        {reply.cut_off && <span class="chip warn">Cut off</span>}
        {stage > 0 && <span class="muted">stage {stage + 1}</span>}
      </h3>
      <Folded title="Reasoning" text={reply.reasoning} />
      <Folded title="The server could not read the call" text={reply.garbled} />
      {reply.text && <p class="said">{reply.text}</p>}
    </>
  );
}

function Called({ call, current, onPick }: { call: LoggedCall; current: boolean; onPick?(): void }) {
  const sent = call.proposed ? call.plan : (call.arguments ?? call.plan);
  return (
    <div class="call">
      {call.verdict ? (
        <button type="button" aria-current={current && "step"} title="Show this plan" onClick={onPick}>
          <code>{call.tool}</code> <Judgement outcome={call.verdict} />
        </button>
      ) : (
        <div>
          <code>{call.tool ?? "no call"}</code> {call.problem && <span class="chip bad">Malformed</span>}
        </div>
      )}
      {call.code ? (
        <Ran code={call.code} answer={call.answer} plan={call.plan} />
      ) : (
        <>
          <Folded title={call.proposed ? "Sent the proposed plan" : "Sent"} text={sent} />
          <Folded title="Answer" text={call.answer} open={!call.verdict && call.answer.length < 400} />
        </>
      )}
    </div>
  );
}

function Judgement({ outcome: { cost, breaks, more_breaks } }: { outcome: Ruling }) {
  if (cost === null) return <span class="chip bad">{count(breaks.length + more_breaks, "rule break")}</span>;
  return <span class="chip good">Cost {number(cost)}</span>;
}

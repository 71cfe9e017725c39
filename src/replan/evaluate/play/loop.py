"""One episode: the player replies and the episode answers, until one of them can go no further."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import asdict
from operator import methodcaller

from msgspec.structs import replace

from replan.core.plans import UnreadablePlanError
from replan.core.task import Task
from replan.episode.calls import IN_THINKING, still_thinking
from replan.episode.episode import Episode, Step
from replan.episode.programs import Sandbox
from replan.evaluate.play.served import Mirror
from replan.evaluate.players import Chat, ContextError, FaultError, SetupError
from replan.evaluate.run.log import (
    SHORTENED,
    End,
    EpisodeLog,
    Header,
    LoggedCall,
    Reply,
    Ruling,
    was_shortened,
)
from replan.evaluate.suite.parts import options_for
from replan.grading.grade import simulate
from replan.sandbox import run

GARBLED = "Your tool call could not be read. Call one tool, with its arguments as one JSON object."

_MOST_BREAKS = 100


class Game:
    def __init__(self, task: Task, rollout: int, header: Header, sandbox: Sandbox = run) -> None:
        options = options_for(task, header.options) if header.suite else header.options
        self.episode = Episode(task, **asdict(options), sandbox=sandbox, prompted=header.provider != "policy")
        self.replies: list[Reply] = []
        self.refused = False  # whether it ended on a refusal of the key, the model or the address
        self._prompt = self.episode.prompt
        self._rollout = rollout
        self._header = header
        self._started = time.monotonic()

    async def play(self, chat: Chat, mirror: Mirror | None = None) -> EpisodeLog:
        try:
            if mirror:
                await mirror.open()
            while (end := self._end()) is None:
                await self._turn(chat, mirror)
                if was_shortened(self._prompt, self.replies):
                    raise FaultError(SHORTENED)
        except ContextError as error:
            return self.log("context_limit", chat.notes, error)
        except FaultError as error:
            self.refused = isinstance(error, SetupError)
            return self.log("error", chat.notes, error)
        return self.log(end, chat.notes)

    def log(self, end: End, notes: Iterable[str] = (), error: Exception | None = None) -> EpisodeLog:
        end = "dead_end" if end != "error" and self.episode.dead_end else end
        return EpisodeLog(
            task_id=self.episode.task.id,
            rollout=self._rollout,
            end=end,
            reward=None if end in ("error", "dead_end") else self.episode.reward,
            error=str(error) if error else None,
            seconds=_since(self._started),
            endpoint=self._header.endpoint,
            prompt_version=self._header.prompt_version,
            wording=self.episode.wording,
            notes=sorted(notes),
            prompt=self._prompt,
            replies=self.replies,
        )

    def _end(self) -> End | None:
        if self.episode.end_reason:
            return self.episode.end_reason
        if len(self.replies) == self._header.sampling.max_turns:
            return "turn_limit"
        return "token_limit" if self._allowance() == 0 else None

    def _allowance(self) -> int | None:
        """How many tokens the next reply may have."""
        each, total = self._header.sampling.max_tokens, self._header.sampling.max_episode_tokens
        if total is None:
            return each
        left = max(0, total - sum(reply.output_tokens for reply in self.replies))
        return min(left, each or left)

    async def _turn(self, chat: Chat, mirror: Mirror | None) -> None:
        asked = time.monotonic()
        reply = await chat.reply(self.replies[-1].calls if self.replies else [], self._allowance())
        answered: list[LoggedCall] = []
        self.replies.append(replace(reply, calls=answered, seconds=_since(asked)))
        drafted = bool(reply.calls) and not reply.cut_off and still_thinking(reply.text)
        refusal = GARBLED if reply.garbled else IN_THINKING if drafted else None
        for call in reply.calls or [LoggedCall()]:
            carry = _carrier(reply, call, reply.cut_off or drafted)
            step = self.episode.refuse(refusal) if refusal else await self._carried(carry)
            answered.append(self.as_answered(call))
            if mirror:
                await mirror.repeat(carry, step)
            if step.done:
                break

    async def _carried(self, carry: methodcaller) -> Step:
        """A program takes seconds, in which the other episodes go on."""
        step: Step = (
            await asyncio.to_thread(carry, self.episode) if self.episode.options.code else carry(self.episode)
        )
        return step

    def as_answered(self, call: LoggedCall) -> LoggedCall:
        turn = self.episode.history[-1]
        return replace(
            call,
            tool=turn.tool or call.tool,
            plan=turn.plan,
            problem=turn.problem,
            answer=turn.answer,
            verdict=_ruling(self.episode.stages[turn.stage], turn.plan) if turn.judged else None,
            stage=turn.stage,
            code=turn.code,
            proposed=turn.proposed,
        )


def _carrier(reply: Reply, call: LoggedCall, unfinished: bool) -> methodcaller:
    """Hands the call as it was written to an episode, here or on a server."""
    if reply.calls:
        return methodcaller("step", call.tool, call.arguments, cut_off=unfinished)
    return methodcaller("reply", reply.text, cut_off=unfinished)


def _ruling(known: Task, plan: str | None) -> Ruling:
    try:
        verdict = simulate(known, plan)
    except UnreadablePlanError as error:
        return Ruling(legal=False, cost=None, breaks=[str(error)])
    breaks = [*verdict.problems, *(violation.text for violation in verdict.violations)]
    return Ruling(
        legal=verdict.legal,
        cost=verdict.cost if verdict.legal else None,
        breaks=breaks[:_MOST_BREAKS],
        more_breaks=len(breaks[_MOST_BREAKS:]),
    )


def _since(start: float) -> float:
    return round(time.monotonic() - start, 3)

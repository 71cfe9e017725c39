"""One episode: the player replies and the episode answers, until one of them can go no further."""

import time
from dataclasses import asdict

from msgspec.structs import replace

from replan.core.episode import Episode
from replan.core.grading import grade
from replan.core.task import Task
from replan.evaluate.calls import read_calls
from replan.evaluate.log import Call, End, EpisodeLog, Header, Outcome, Reply
from replan.evaluate.players import Chat, ContextError, FaultError
from replan.evaluate.served import Session


class Game:
    def __init__(self, task: Task, rollout: int, header: Header) -> None:
        self.episode = Episode(task, **asdict(header.options))
        self._rollout = rollout
        self._sampling = header.sampling
        self._replies: list[Reply] = []
        self._started = time.monotonic()

    async def play(self, chat: Chat, session: Session | None = None) -> EpisodeLog:
        try:
            if session:
                await session.open()
            while (end := self._end()) is None:
                await self._turn(chat, session)
        except ContextError as error:
            return self._log("context_limit", error)
        except FaultError as error:
            return self._log("error", error)
        return self._log(end)

    def _log(self, end: End, error: Exception | None = None) -> EpisodeLog:
        return EpisodeLog(
            task_id=self.episode.task.id,
            rollout=self._rollout,
            end=end,
            reward=None if end == "error" else self.episode.reward,
            error=str(error) if error else None,
            seconds=_since(self._started),
            prompt=self.episode.prompt,
            replies=self._replies,
        )

    def _end(self) -> End | None:
        if self.episode.end_reason:
            return self.episode.end_reason
        if len(self._replies) == self._sampling.max_turns:
            return "turn_limit"
        return "token_limit" if self._allowance() == 0 else None

    def _allowance(self) -> int | None:
        """How many tokens the next reply may have."""
        each, total = self._sampling.max_tokens, self._sampling.max_episode_tokens
        if total is None:
            return each
        left = max(0, total - sum(reply.output_tokens for reply in self._replies))
        return min(left, each or left)

    async def _turn(self, chat: Chat, session: Session | None) -> None:
        asked = time.monotonic()
        reply = await chat.reply(self._replies[-1].calls if self._replies else [], self._allowance())
        answered: list[Call] = []
        self._replies.append(replace(reply, calls=answered, seconds=_since(asked)))
        for call in read_calls(reply, self.episode.options.style):
            answered.append(await self._answer(call, session))
            if self.episode.done:
                break

    async def _answer(self, call: Call, session: Session | None) -> Call:
        episode, checks = self.episode, self.episode.checks_used
        step = episode.refuse(call.problem) if call.problem else episode.call(call.tool, call.plan)
        if session:
            step = await session.mirror(call, step)
        judged = episode.grade is not None or episode.checks_used > checks
        return replace(call, answer=step.text, verdict=_outcome(episode.task, call.plan) if judged else None)


def _outcome(task: Task, plan: str | None) -> Outcome:
    graded = grade(task, plan)
    breaks = [*graded.problems, *(violation.text for violation in graded.violations)]
    return Outcome(legal=graded.legal, cost=graded.cost, breaks=breaks)


def _since(start: float) -> float:
    return round(time.monotonic() - start, 3)

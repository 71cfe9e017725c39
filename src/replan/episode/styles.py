"""The two styles of episode. A style reads a reply and words an answer, so nothing else asks which it is."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from replan.core.fitting import fit
from replan.core.plans import Plan, compact
from replan.core.task import Task
from replan.core.verdict import Verdict
from replan.episode.calls import NO_CALL, Call, malformed, read_reply
from replan.episode.options import EpisodeOptions, Style
from replan.episode.tools import GOAL, tools_of
from replan.grading.grade import Grade
from replan.sandbox import Outcome
from replan.wire import on_the_wire

# In characters. Entry problems quote the model, whose text may take a token for each.
_PROBLEMS_ROOM = 560
_VIOLATIONS_ROOM = 2_000

_LIVE = (
    "News may follow a submit: you then plan again with a fresh budget. The last submit pays for all that "
    "happened, and the others pay 0. An illegal submit ends the episode."
)
_RUN_REPLY = '\nTo run a program, reply as in:\n{"tool":"run_python","code":"print(list(task))"}'


class Left(NamedTuple):
    """The budget that remains."""

    checks: int
    calls: int


def listed_problems(problems: Sequence[str]) -> list[str]:
    return fit(problems, _PROBLEMS_ROOM, _written_length)


def listed_violations(grade: Grade) -> list[str]:
    return fit([violation.text for violation in grade.violations], _VIOLATIONS_ROOM, _written_length)


def _written_length(line: str) -> int:
    return len(json.dumps(line))


@dataclass(frozen=True)
class EpisodeStyle(ABC):
    options: EpisodeOptions

    @cached_property
    def tools(self) -> list[str]:
        return list(tools_of(self.options))

    def how_to_reply(self, task: Task) -> str:
        text = self._how_to_reply(task.world.example_plan(task.public), "" if task.live else " once")
        return f"{text}\n{_LIVE}" if task.live else text

    @abstractmethod
    def _how_to_reply(self, example: Plan, once: str) -> str: ...

    @abstractmethod
    def read_reply(self, reply: object, most_bytes: int) -> Call:
        """What a reply that has no tool call asks for."""

    @abstractmethod
    def situation(self, text: str, left: Left) -> str: ...

    @abstractmethod
    def check(self, task: Task, verdict: Verdict, left: Left) -> str: ...

    @abstractmethod
    def ran(self, outcome: Outcome, seconds_left: float, left: Left) -> str:
        """The answer to a program. It does not judge the proposal, which would be a check for nothing."""

    @abstractmethod
    def error(self, message: str, left: Left) -> str: ...

    @abstractmethod
    def news(self, happened: str, news: str, left: Left) -> str:
        """The answer to a commit that was not the last."""

    @abstractmethod
    def submitted(self, task: Task, grade: Grade) -> str: ...

    @abstractmethod
    def ended(self, message: str, submitted: str | None) -> str:
        """The answer to a call after the end, which repeats the answer to the submit if there was one."""


class ToolStyle(EpisodeStyle):
    """Tool calls, answered in JSON with the keys that clients of the original servers read."""

    def _how_to_reply(self, example: Plan, once: str) -> str:
        return (
            f"Test drafts with check_plan (up to {self.options.checks} times), then call submit_plan{once}, "
            f"within {self.options.calls} calls in all, or score 0. {GOAL} "
            f"Each call takes the whole plan, as in:\n{compact({'plan': example})}"
        )

    def read_reply(self, reply: object, most_bytes: int) -> Call:
        return malformed(NO_CALL)

    def situation(self, text: str, left: Left) -> str:
        return f"{text}\n\nLeft: {left.checks} checks, {left.calls} calls."

    def check(self, task: Task, verdict: Verdict, left: Left) -> str:
        fields = {"legal": verdict.legal, "cost": verdict.cost if verdict.legal else None}
        problems = {"problems": listed_problems(verdict.problems)} if verdict.problems else {}
        details = task.world.check_fields(task.public, verdict, self.options.detail)
        return self._answer(on_the_wire(fields | problems) | details, left)

    def ran(self, outcome: Outcome, seconds_left: float, left: Left) -> str:
        fields = {"output": outcome.output, "end": outcome.end, "proposed": outcome.plan is not None}
        seconds = {"seconds_used": round(outcome.seconds, 3), "seconds_left": round(seconds_left, 3)}
        return self._answer(fields | seconds, left)

    def error(self, message: str, left: Left) -> str:
        return self._answer({"error": message}, left)

    def news(self, happened: str, news: str, left: Left) -> str:
        return self._answer({"committed": True, "happened": happened, "news": news}, left)

    def submitted(self, task: Task, grade: Grade) -> str:
        fields = on_the_wire({"submitted": True, "legal": grade.legal, "reward": grade.reward})
        fields |= {} if grade.proven else {"reference": "best known", "record": grade.record}
        if grade.legal:
            return compact(fields | {"cost": grade.cost} | task.world.submit_fields(grade.verdict))
        breaks = {"violations": listed_violations(grade), "problems": listed_problems(grade.problems)}
        return compact(fields | on_the_wire(breaks))

    def ended(self, message: str, submitted: str | None) -> str:
        before = msgspec.json.decode(submitted) if submitted else {}
        if submitted:  # a client that sums what replies say must not be paid twice either
            before |= {"reward": 0.0, "graded_reward": before["reward"]}
        return self._answer({"error": message, **before, "submitted": False}, Left(0, 0))

    def _answer(self, fields: dict[str, Any], left: Left) -> str:
        return msgspec.json.encode(fields | {"checks_left": left.checks, "calls_left": left.calls}).decode()


class ArenaStyle(EpisodeStyle):
    """One JSON object a reply, answered in plain text."""

    def _how_to_reply(self, example: Plan, once: str) -> str:
        return (
            "Each reply is exactly one JSON object with the whole plan, as in:\n"
            f"{compact({'tool': 'check_plan', 'plan': example})}\n"
            f'Test drafts with "check_plan" (up to {self.options.checks} times), then use "submit_plan"'
            f'{once}, within {self.options.calls} replies in all, or score 0. {{"tool":"finish"}} gives up. '
            f"{GOAL}{_RUN_REPLY * self.options.code}"
        )

    def read_reply(self, reply: object, most_bytes: int) -> Call:
        return read_reply(reply, self.tools, most_bytes)

    def situation(self, text: str, left: Left) -> str:
        return self._answer([text], left)

    def check(self, task: Task, verdict: Verdict, left: Left) -> str:
        head = f"Legal. Cost {verdict.cost}." if verdict.legal else "Illegal."
        details = task.world.check_lines(task.public, verdict, self.options.detail)
        return self._answer([head, *listed_problems(verdict.problems), *details], left)

    def ran(self, outcome: Outcome, seconds_left: float, left: Left) -> str:
        proposed = "a plan" if outcome.plan else "no plan"
        used = f"It proposed {proposed}, and used {outcome.seconds:.3f} seconds. {seconds_left:.3f} are left."
        return self._answer([outcome.output.rstrip() or "The program printed nothing.", used], left)

    def error(self, message: str, left: Left) -> str:
        return self._answer([message], left)

    def news(self, happened: str, news: str, left: Left) -> str:
        return self._answer(["Committed.", happened, news], left)

    def submitted(self, task: Task, grade: Grade) -> str:
        outcome = f"legal, cost {grade.cost}" if grade.legal else "illegal"
        head = f"Submitted: {outcome}. Reward {grade.reward:.4f}."
        if not grade.proven:
            head += f" The reference is the best known plan{', and this is a record' * grade.record}."
        return "\n".join([head, *listed_problems(grade.problems), *listed_violations(grade)])

    def ended(self, message: str, submitted: str | None) -> str:
        return f"{message}\n{submitted}" if submitted else message

    def _answer(self, lines: list[str], left: Left) -> str:
        return "\n".join([*lines, f"Left: {left.checks} checks, {left.calls} replies."])


STYLES: dict[Style, type[EpisodeStyle]] = {"tools": ToolStyle, "arena": ArenaStyle}

"""A program runs once in each stage, and what it last proposed is submitted."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from replan import sandbox
from replan.core.errors import ReplanError, require_type
from replan.core.task import Task
from replan.episode.calls import PROPOSED, unfenced
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.programs import Sandbox
from replan.grading.grade import Reward

BUDGETS = (0.1, 0.3, 1.0, 3.0, 10.0)  # code seconds
MAX_PROGRAM_BYTES = 500_000  # so that it fits in a call, however much of it JSON escapes


def checked_source(code: str) -> str:
    """The same text however its file was saved, since compiling it is on the meter too."""
    require_type(code, str, "code", "a program's source, as text")
    code = code.removeprefix("\ufeff").replace("\r\n", "\n")
    if not unfenced(code).strip():
        raise ReplanError("The program is empty.", "no_program")
    if len(code.encode(errors="replace")) > MAX_PROGRAM_BYTES:
        raise ReplanError(f"A program has at most {MAX_PROGRAM_BYTES:,} bytes.", "too_large")
    return code


def program_call(code: str, episode: Episode) -> tuple[str, dict[str, str]]:
    """The tool that a program's player calls now, and its arguments."""
    if episode.history and episode.history[-1].tool == "run_python":
        return "submit_plan", {"plan": PROPOSED}
    return "run_python", {"code": code}


def proposed_nothing(episode: Episode) -> bool:
    """Whether the program has run, and left its player nothing to submit."""
    return bool(episode.history) and not any(turn.plan for turn in episode.history)


def submitted(episode: Episode) -> list[str]:
    """The plan of each stage that was played."""
    return [turn.plan for turn in episode.history if turn.judged and turn.plan]


class Trial:
    """One program on one task, with all its seconds and as if it had been stopped at each smaller budget."""

    def __init__(self, task: Task, code: str, options: EpisodeOptions, reward: Reward | None = None) -> None:
        self.outcomes: list[sandbox.Outcome] = []  # of each stage, with all its seconds
        self._task = task
        self._code = code
        self._options: dict[str, Any] = asdict(options) | {"reward": reward or options.reward}
        self._budgets = [budget for budget in BUDGETS if budget <= options.code_seconds]
        self._marks = tuple(budget for budget in BUDGETS if budget < options.code_seconds)
        self._by_stage: dict[bytes, sandbox.Outcome] = {}  # by the task that the program was given

    def run(self, program: sandbox.Program) -> sandbox.Outcome:
        """The sandbox of the episode that counts."""
        self.outcomes.append(self._outcome(program))
        return self.outcomes[-1]

    def play(self, run: Sandbox) -> Episode:
        episode = Episode(self._task, **self._options, sandbox=run)
        while not (episode.done or proposed_nothing(episode)):
            episode.step(*program_call(self._code, episode))
        return episode

    def at_budgets(self) -> Iterator[tuple[float, Episode | None]]:
        """Once the episode that counts is over: each budget's own, or None if that would be the same.

        On a live task an earlier plan makes another past, on which the program has to run again.
        """
        for mark, budget in enumerate(self._budgets):
            same = budget not in self._marks or all(it.plans_at[mark] == it.plan for it in self.outcomes)
            yield budget, None if same else self.play(partial(self._stopped_at, mark))

    def _stopped_at(self, mark: int, program: sandbox.Program) -> sandbox.Outcome:
        outcome = self._outcome(program)
        return replace(outcome, plan=outcome.plans_at[mark])

    def _outcome(self, program: sandbox.Program) -> sandbox.Outcome:
        if program.task not in self._by_stage:
            self._by_stage[program.task] = sandbox.run(replace(program, marks=self._marks))
        return self._by_stage[program.task]

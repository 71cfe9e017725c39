"""What a world writes to have levels of endless tasks."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from replan.core.dice import Dice
from replan.core.drawer import DroppedError, Source, seeded
from replan.core.plans import Plan
from replan.core.task import PublicTask, Task
from replan.core.verdict import Verdict

T = TypeVar("T", bound=PublicTask)
V = TypeVar("V", bound=Verdict)

PlanChange = Callable[[Plan, V], Plan | None]
"""From a plan and its verdict to a plan nearby, if there is one."""

INVENTED = Source("Invented schedules", "Made by replan's generator", "MIT")

_ATTEMPTS = 10_000
_TEST_SHARE = 0.25


def keep_to_side(fingerprint: str | None, test: bool) -> None:
    """Small problems recur under other seeds, so the problem itself decides whether it is for tests."""
    if fingerprint is not None and (seeded(fingerprint).random() < _TEST_SHARE) != test:
        raise DroppedError("the problem belongs to the other split")


@dataclass(frozen=True)
class Level:
    """One rung of a world's ladder of generated tasks."""

    number: int
    description: str

    @property
    def tier(self) -> str:
        """The tier of its tasks."""
        return f"level-{self.number}"


class Generator(ABC, Generic[T]):
    """Invents tasks. What one version makes of given dice never changes."""

    version: int = 1
    previous: Generator[T] | None = None  # the version before, which keeps its ids working
    descriptions: Sequence[str]  # a sentence for each level, from 0
    test_sets: Sequence[str] = ()  # further tiers, which only `replan build` drafts

    @abstractmethod
    def draft(self, tier: str, dice: Dice) -> T:
        """A task of `level-N` or a test set, which needs a plan. `DroppedError` asks for another try."""

    def draft_for(self, tier: str, dice: Dice, test: bool) -> T:
        """The same, but it may give up as soon as `keep_to_side` would drop the draft."""
        return self.draft(tier, dice)

    def screen(self, tier: str, task: Task) -> None:
        """Raise `DroppedError` if a proven draft is too easy. It may not read the optimal plan."""
        return

    def most_cost(self, tier: str, draft: T) -> float:
        """A draft whose optimum is above this is dropped, so its proof may stop there."""
        return math.inf

    def screen_live(self, tier: str, task: Task) -> None:
        """The same for a live task, whose reference is that of hindsight."""
        return

    def fingerprint(self, task: T) -> str | None:
        """The problem, without its names, clock and direction. Its hash keeps it to tests or to training."""
        return None

    def moves(self, task: T) -> Iterable[PlanChange[Any]]:
        """What the local search tries, in order."""
        return ()


def attempts(generator: Generator[T], tier: str, name: str, test: bool = False) -> Iterator[T]:
    """The drafts that a name gives. Those of any other name are unrelated."""
    for attempt in range(_ATTEMPTS):
        with suppress(DroppedError):
            yield generator.draft_for(tier, Dice(f"{name} {attempt}"), test)

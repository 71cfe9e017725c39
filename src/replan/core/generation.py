"""Endless tasks: a world, a level, a seed and a generator's version name one, and its id rebuilds it."""

from __future__ import annotations

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar

from msgspec.structs import replace

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.errors import ReplanError, shown
from replan.core.live_tasks import revealed
from replan.core.plans import EntryProblemError, Plan, read_whole
from replan.core.solving import Limits, solve_within
from replan.core.task import PublicTask, Reference, Task
from replan.core.verdict import Verdict

if TYPE_CHECKING:
    from replan.core.world import World

T = TypeVar("T", bound=PublicTask)
V = TypeVar("V", bound=Verdict)

PlanChange = Callable[[Plan, V], Plan | None]
"""From a plan and its verdict to a plan nearby, if there is one."""

MAX_SEED = 2**64 - 1

_ATTEMPTS = 10_000
_LIMITS = Limits(seconds=3600, repeatable=True)  # past it a seed fails, and never gives another task
_NUMBER = "(0|[1-9][0-9]{0,19})"
_ID = re.compile(rf"(.+)-g{_NUMBER}-level-{_NUMBER}-seed-{_NUMBER}(-live)?")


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

    def screen(self, tier: str, task: Task) -> None:
        """Raise `DroppedError` if a proven draft is too easy. It may not read the optimal plan."""
        return

    def moves(self, task: T) -> Iterable[PlanChange[Any]]:
        """What the local search tries, in order."""
        return ()


def levels(world: World[Any, Any]) -> list[Level]:
    """The levels that a world generates, from the easiest."""
    return [Level(number, text) for number, text in enumerate(world.generator().descriptions)]


def generated_id(world: World[Any, Any], level: object, seed: object, live: bool = False) -> str:
    """The id of a generated task, found without making it."""
    return _id(world, world.generator(), level, seed, live)


def is_generated(world: World[Any, Any], task_id: object) -> bool:
    """Whether an id has the form of a generated task of this world."""
    parts = _ID.fullmatch(task_id) if isinstance(task_id, str) else None
    return parts is not None and parts[1] == world.name


def generate(world: World[Any, Any], level: object, seed: object, live: bool = False) -> Task:
    """Invent a task and prove its optimum."""
    return rebuild(world, generated_id(world, level, seed, live))


def rebuild(world: World[Any, Any], task_id: str) -> Task:
    """The generated task with this id, proven."""
    generator, level, live = _read_id(world, task_id)
    tier = f"level-{level}"
    for number, draft in enumerate(attempts(generator, tier, task_id)):
        public = replace(draft, task_id=task_id, split="train", difficulty=tier)
        with suppress(DroppedError):
            if live:
                return _live(world, public, Dice(f"{task_id} news {number}"))
            task = proven(world, public)
            generator.screen(tier, task)
            return task
    raise ReplanError(f"The {world.name} generator found no task for {task_id}. Take another seed.")


def attempts(generator: Generator[T], tier: str, name: str) -> Iterator[T]:
    """The drafts that a name gives. Those of any other name are unrelated."""
    for attempt in range(_ATTEMPTS):
        with suppress(DroppedError):
            yield generator.draft(tier, Dice(f"{name} {attempt}"))


def proven(world: World[Any, Any], public: PublicTask) -> Task:
    """The task with its reference. Raises `DroppedError` if no plan is legal."""
    best = solve_within(Task(world, public), _LIMITS)
    if best.infeasible:
        raise DroppedError("no legal plan")
    if best.plan is None or best.cost is None or not best.proven:
        raise ReplanError(f"{public.task_id} was not proven in {_LIMITS.seconds:g} s. Take another seed.")
    reference = Reference(optimal_cost=best.cost, optimal_plan=best.plan, floor_cost=best.floor)
    return Task(world, public, reference)


def _live(world: World[Any, Any], public: PublicTask, dice: Dice) -> Task:
    """The draft with news that raises the optimum, so that no best first plan stays as good as it was.

    Whether `replanner` meets the news depends on the plan that the solver picks, so an id cannot ask that.
    """
    task = revealed(world, public, dice)
    whole = proven(world, task.whole.public).reference
    if whole.optimal_cost <= proven(world, task.public).reference.optimal_cost:
        raise DroppedError("the news costs nothing")
    return Task(world, task.public, whole, task.news)


def _id(world: World[Any, Any], generator: Generator[Any], level: object, seed: object, live: object) -> str:
    if not isinstance(live, bool):
        raise ReplanError(f"live must be true or false, not {shown(live)}.")
    if live:
        world.live()
    level = _up_to(level, "level", len(generator.descriptions) - 1)
    seed = _up_to(seed, "seed", MAX_SEED)
    return f"{world.name}-g{generator.version}-level-{level}-seed-{seed}{'-live' * live}"


def _read_id(world: World[Any, Any], task_id: str) -> tuple[Generator[Any], int, bool]:
    parts = _ID.fullmatch(task_id) if is_generated(world, task_id) else None
    if parts is None:
        example = generated_id(world, 0, 7)
        raise ReplanError(f"{shown(task_id)} is not the id of a generated task, such as {example}.")
    generator: Generator[Any] | None = world.generator()
    while generator is not None and generator.version != int(parts[2]):
        generator = generator.previous
    if generator is None:
        raise ReplanError(f"{task_id} needs version {parts[2]} of the generator. Upgrade replan.")
    level, live = int(parts[3]), parts[5] is not None
    _id(world, generator, level, int(parts[4]), live)
    return generator, level, live


def _up_to(value: object, what: str, most: int) -> int:
    with suppress(EntryProblemError, TypeError):
        exact = isinstance(value, SupportsIndex) and not isinstance(value, bool)
        number = operator.index(value) if exact else read_whole(value, what)  # type: ignore[arg-type]
        if 0 <= number <= most:
            return number
    raise ReplanError(f"The {what} must be a whole number from 0 to {most}, not {shown(value)}.")

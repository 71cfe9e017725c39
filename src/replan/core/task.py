"""A task: the public part that an agent may see, and apart from it the reference that it may not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct, json, to_builtins
from msgspec.structs import replace

from replan.core.errors import ReplanError, require_type
from replan.core.plans import Plan

if TYPE_CHECKING:
    from replan.core.world import World

SPLITS = ("train", "eval", "starter")
COMPANION_SPLITS = ("unseen", "hard", "live", "large")  # each in a file of its own
TRAINING_SPLITS = ("train", "starter")

# The first generator's test tasks, which say `train`, and are told only by their seeds: 900000 to 999999.
_G1_TEST = re.compile(r"(rail|port)-g1-level-[0-9]+-seed-9[0-9]{5}(-live)?")


def split_of(task_id: str, stated: str) -> str:
    """The split that a task counts in."""
    return "eval" if _G1_TEST.fullmatch(task_id) else stated


def is_held_out(split: str) -> bool:
    """Every split is, unless it is known to be for training."""
    return split not in TRAINING_SPLITS


class PublicTask(Struct, frozen=True, kw_only=True, dict=True):
    """The fields that every world's task has. `dict=True` lets a world use `cached_property`."""

    task_id: str
    split: str
    difficulty: str  # the tier, under its published name
    notices: tuple[str, ...] = ()

    @property
    def tier(self) -> str:
        return self.difficulty


def json_fields(task: PublicTask, *hidden: str) -> dict[str, Any]:
    """A copy in JSON's types, without the hidden fields and those that say which task it is."""
    left_out = {"task_id", "split", "difficulty", *hidden}
    return {key: value for key, value in json.decode(json.encode(task)).items() if key not in left_out}


class Reference(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The answer. Only grading reads it, and no server gives out its plan."""

    optimal_cost: int
    optimal_plan: Plan
    floor_cost: int
    replanner: tuple[Plan, ...] = ()  # for a live task, that policy's commit at each stage
    bound: int | None = None  # if the plan is only the best known: no legal plan costs less than this

    @property
    def least_cost(self) -> int:
        """What no legal plan can undercut."""
        return self.optimal_cost if self.bound is None else self.bound

    @property
    def proven(self) -> bool:
        """Whether its plan is known to be optimal, and is not just the best known."""
        return self.least_cost == self.optimal_cost

    def beaten_by(self, cost: int | None) -> bool:
        """Whether a legal plan of this cost is a record."""
        return not self.proven and cost is not None and cost < self.optimal_cost

    def standing(self, cost: int | None) -> dict[str, Any]:
        """What goes beside the score of a plan of this cost, in JSON."""
        kind = "proven" if self.proven else "best known"
        return {"reference": kind, "bound": self.least_cost, "record": self.beaten_by(cost)}


class News(Struct, frozen=True, kw_only=True):
    """What a live task reveals at one time. Until then it is as secret as the reference."""

    at: int  # in the world's unit of time
    text: str  # what is new, as a change
    known: PublicTask  # the ordinary task, as it is known from then on


class Task:
    """One disrupted schedule to repair, from a pack or from `generate`.

    `public` is all that an agent may see at the start. A task has no `__dict__` and is no dataclass, so no
    serialiser can walk into its reference or its news by accident.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> task.split, task.live, replan.grade(task, task.reference.optimal_plan).reward
    ('starter', False, 1.0)
    """

    __slots__ = ("_news", "_reference", "public", "world")

    def __init__(
        self,
        world: World[Any, Any],
        public: PublicTask,
        reference: Reference | None = None,
        news: Sequence[News] = (),
    ) -> None:
        require_type(public, PublicTask, "public", "a world's task, such as another task's `public`")
        self.world = world
        self.public = public
        if news and reference:
            reference = replace(reference, optimal_plan=WholePlan(reference.optimal_plan))
        self._reference = reference
        self._news = tuple(news)

    @property
    def id(self) -> str:
        """The name by which a pack, a reset or a command finds it."""
        return self.public.task_id

    @property
    def split(self) -> str:
        """`train` or `starter` for training. The other splits are held out."""
        return split_of(self.id, self.public.split)

    @property
    def held_out(self) -> bool:
        """Whether it is for tests only."""
        return is_held_out(self.split)

    @property
    def tier(self) -> str:
        """Its kind or level within the split."""
        return self.public.tier

    @property
    def has_reference(self) -> bool:
        """A task that a live episode's stage gives has none."""
        return self._reference is not None

    @property
    def reference(self) -> Reference:
        """A copy of `optimal_cost`, `optimal_plan`, `floor_cost` and `proven`. Keep it from the agent."""
        stored = self._stored()
        plan = type(stored.optimal_plan)(to_builtins(stored.optimal_plan))  # a `WholePlan` stays one
        return replace(stored, optimal_plan=plan, replanner=to_builtins(stored.replanner))

    @property
    def costs(self) -> Reference:
        """The reference without its plans, which is all that grading needs."""
        return replace(self._stored(), optimal_plan=[], replanner=())

    def _stored(self) -> Reference:
        if self._reference is None:
            raise ReplanError(f"Task {self.id} has no reference, so it can be solved but not graded.")
        return self._reference

    @property
    def live(self) -> bool:
        """Whether news arrives while it is played."""
        return bool(self._news)

    @property
    def prompt_version(self) -> int:
        """Of the text that the agent reads. For a live task, the higher of the world's and live play's."""
        return max(self.world.prompt_version, self.world.live().prompt_version if self.live else 0)

    @property
    def news(self) -> tuple[News, ...]:
        """What a live task will reveal, in order. Keep it from the agent."""
        return self._news

    @property
    def whole(self) -> Task:
        """The ordinary task with all the news known, which the reference belongs to."""
        return Task(self.world, self._news[-1].known, self._reference) if self._news else self

    def __repr__(self) -> str:
        return f"<Task {self.id}: {self.world.name}, {self.split}, {self.tier}>"


def require_task(task: object) -> None:
    """Refuse what a public function was given in place of a task."""
    require_type(task, Task, "task", 'a Task, as from replan.load_pack("rail")[task_id]')


class WholePlan(list[dict[str, Any]]):
    """A plan that was made for a live task in hindsight, and so is known to be no commit."""


def judged_on(task: Task, plan: object) -> Task:
    """The ordinary task that a public function judges a plan on.

    A commit leaves out what its episode has frozen, and nothing tells it from a plan for the whole day.
    """
    require_task(task)
    if task.live and not isinstance(plan, WholePlan):
        raise ReplanError(
            f"{task.id} is live, so a commit counts only with its episode's past: use episode.grade, or give "
            "episode.known as the task. For a plan of the whole day in hindsight, give task.whole.",
            "live_task",
        )
    return task.whole

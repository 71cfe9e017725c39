"""A task: the public part that an agent may see, and apart from it the reference that it may not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from replan.core.errors import ReplanError
from replan.core.plans import Plan

if TYPE_CHECKING:
    from replan.core.world import World

SPLITS = ("train", "eval", "starter")


class PublicTask(Struct, frozen=True, kw_only=True, dict=True):
    """The fields that every world's task has. `dict=True` lets a world use `cached_property`."""

    task_id: str
    split: str
    difficulty: str  # the tier, under its published name
    notices: tuple[str, ...] = ()


class Reference(Struct, frozen=True, kw_only=True):
    """The answer. Only grading reads it, and no server gives out its plan."""

    optimal_cost: int
    optimal_plan: Plan
    floor_cost: int


class Task:
    """One task of a pack.

    It has no `__dict__` and is no dataclass, so no serialiser can walk into its reference by accident.
    """

    __slots__ = ("_reference", "public", "world")

    def __init__(
        self, world: World[Any, Any], public: PublicTask, reference: Reference | None = None
    ) -> None:
        self.world = world
        self.public = public
        self._reference = reference

    @property
    def id(self) -> str:
        return self.public.task_id

    @property
    def split(self) -> str:
        return self.public.split

    @property
    def tier(self) -> str:
        return self.public.difficulty

    @property
    def reference(self) -> Reference:
        if self._reference is None:
            raise ReplanError(f"Task {self.id} has no reference, so it can be solved but not graded.")
        return self._reference

    def __repr__(self) -> str:
        return f"<Task {self.id}: {self.world.name}, {self.split}, {self.tier}>"

"""Which wording an episode has, and the text that it gives."""

from typing import Any

from replan.core.drawer import seeded
from replan.core.errors import ReplanError, unknown
from replan.core.task import PublicTask, Task
from replan.core.wording import DEFAULT, HELD_OUT, MIXED, Detail, Wording
from replan.core.world import World


class _Default(Wording[Any]):
    def __init__(self, world: World[Any, Any]) -> None:
        self._world = world

    def rules_text(self, task: PublicTask, live: bool) -> str:
        return (self._world.live() if live else self._world).rules_text(task)

    def situation_text(self, task: PublicTask, detail: Detail) -> str:
        return self._world.situation_text(task, detail)


def wordings(world: World[Any, Any]) -> dict[str, Wording[Any]]:
    return {DEFAULT: _Default(world), **world.wordings()}


def situation_text(task: Task, wording: str, detail: Detail) -> str:
    """The situation, or a summary if no prompt holds it."""
    if task.world.too_long(task.public):
        return task.world.summary_text(task.public)
    return wordings(task.world)[wording].situation_text(task.public, detail)


def require_prompt(task: Task, code: bool = False) -> Task:
    """Refuse a task on which a model could only score 0, as it would never see the situation."""
    if not code and (size := task.world.too_long(task.public)):
        raise ReplanError(
            f"{task.id} is too long for a prompt, with {size}. A model can play it only with code: add "
            "--code, or code=True.",
            "too_long",
        )
    return task


def require_wording(world: World[Any, Any], name: str) -> None:
    """Refuse a name that the world lacks, before any task is chosen or proven."""
    if name not in (names := [*wordings(world), MIXED]):
        raise unknown("wording", name, names)


def wording_of(task: Task, name: str) -> str:
    """The wording that `name` stands for on this task."""
    require_wording(task.world, name)
    if name != MIXED:
        return name
    mixed = [it for it in wordings(task.world) if it != HELD_OUT]
    return mixed[int(seeded(f"wording {task.id}").random() * len(mixed))]

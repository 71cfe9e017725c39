"""What any visitor may read of the packs: the public part of each task, and nothing of its reference."""

from collections.abc import Iterable

from replan.core.errors import unknown
from replan.core.pack import Pack
from replan.core.task import Task
from replan.serve.viewer.models import TaskPage, TaskRow, WorldInfo


class Catalogue:
    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = {pack.world.name: pack for pack in packs}

    def pack(self, world: str) -> Pack:
        if world not in self.packs:
            raise unknown("world", world, self.packs)
        return self.packs[world]

    def task(self, world: str, task_id: str) -> Task:
        return self.pack(world)[task_id]

    def rows(self, world: str) -> list[TaskRow]:
        pack = self.pack(world)
        return [
            _row(pack[task_id], index)
            for split in pack.counts
            for index, task_id in enumerate(pack.ids(split))
        ]

    def page(self, world: str, task_id: str) -> TaskPage:
        task = self.task(world, task_id)
        rules = task.world.rules_text(task.public)
        situation = task.world.situation_text(task.public, "compact")
        index = self.pack(world).ids(task.split).index(task_id)
        return TaskPage(row=_row(task, index), task=task.public, prompt=f"{rules}\n\n{situation}")


def world_info(pack: Pack, plans: list[str]) -> WorldInfo:
    world = pack.world
    return WorldInfo(
        name=world.name, title=world.title, size_name=world.size_name, counts=pack.counts, plans=plans
    )


def _row(task: Task, index: int) -> TaskRow:
    size = task.world.size(task.public)
    return TaskRow(
        id=task.id, split=task.split, index=index, tier=task.tier, size=size, notices=task.public.notices
    )

"""What any visitor may read of the packs: the public part of each task, and nothing of its reference."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable

from replan.core.errors import unknown
from replan.core.task import Task
from replan.core.wording import DEFAULT
from replan.episode.wordings import situation_text, wordings
from replan.tasks.ids import levels
from replan.tasks.pack import Pack
from replan.viewer.models import TaskPage, TaskRow, WorldInfo

Find = Callable[[str], Awaitable[Task]]


class Catalogue:
    """The tasks on offer. `find` gives one by its id, on a server that proves in its own workers."""

    def __init__(self, packs: Iterable[Pack], find: Find | None = None) -> None:
        self.packs = {pack.world.name: pack for pack in packs}
        self._find = find

    def pack(self, world: str) -> Pack:
        if world not in self.packs:
            raise unknown("world", world, self.packs)
        return self.packs[world]

    async def task(self, world: str, task_id: str) -> Task:
        pack = self.pack(world)
        return await (self._find(task_id) if self._find else asyncio.to_thread(pack.__getitem__, task_id))

    def rows(self, world: str, split: str | None = None) -> list[TaskRow]:
        """The tasks of one split, or of all that the pack stores. Listing proves none."""
        pack = self.pack(world)
        return [
            _outline(pack, task_id, name, index)
            for name in ([split] if split else pack.counts)
            for index, task_id in enumerate(pack.ids(name))
        ]

    def generated_id(self, world: str, level: str, seed: str, live: bool = False) -> str:
        return self.pack(world).choose(level=level, seed=seed, live=live)

    def page(self, task: Task) -> TaskPage:
        pack = self.pack(task.world.name)
        ids = pack.ids(task.split) if task.split in pack.splits else []
        row = _row(task, ids.index(task.id) if task.id in ids else None)
        real_cost = task.world.real_cost(task.public)
        return TaskPage(row=row, task=task.public, prompt=prompt(task, task), real_cost=real_cost)


def prompt(task: Task, known: Task, wording: str = DEFAULT) -> str:
    """The rules of a task, and the situation as it is `known`."""
    rules = wordings(task.world)[wording].rules_text(task.public, task.live)
    return f"{rules}\n\n{situation_text(known, wording, 'compact')}"


def world_info(pack: Pack, plans: list[str]) -> WorldInfo:
    world = pack.world
    generates = "train" in pack.generates and world.has("generator")
    return WorldInfo(
        name=world.name,
        title=world.title,
        size_name=world.size_name,
        counts=pack.counts,
        companions=[split for split in pack.splits if split not in pack.counts],
        levels=[it.description for it in levels(world)] if generates else [],
        live=world.has("live"),
        plans=plans,
    )


def _outline(pack: Pack, task_id: str, split: str, index: int) -> TaskRow:
    if pack.needs_proof(task_id):
        return TaskRow(id=task_id, split=split, index=index, tier="generated")
    return _row(pack.parse(task_id), index)


def _row(task: Task, index: int | None) -> TaskRow:
    notices = task.public.notices
    words = set(re.findall(r"\w+", " ".join(notices)))
    return TaskRow(
        id=task.id,
        split=task.split,
        index=index,
        tier=task.tier,
        size=task.world.size(task.public),
        live=task.live,
        best_known=task.has_reference and not task.costs.proven,
        notices=notices,
        names=[
            f"{name} ({code})" for code, name in task.world.long_names(task.public).items() if code in words
        ],
    )

"""A pack in memory: an index of its tasks, each parsed when it is first used."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from replan.core.drawer import Source, seeded
from replan.core.errors import ReplanError, shown, unknown
from replan.core.plans import EntryProblemError, Plan, read_whole
from replan.core.task import SPLITS, Reference, Task
from replan.core.world import World


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The first line of a pack."""

    replan_pack: int  # the format's version
    world: str
    rules_version: int
    counts: dict[str, int]  # by split
    checksum: str  # SHA-256 of the lines that follow
    sources: Sequence[Source] = ()
    command: str = ""
    build: dict[str, Any] = {}  # the builder's own figures, such as drops by reason


@dataclass(slots=True)
class Row:
    """One line of a pack."""

    id: str
    split: str
    tier: str
    line: bytes
    task: Task | None = None


class _StoredReference(msgspec.Struct):
    optimal_cost: int | None = None
    optimal_plan: Plan = []
    floor_cost: int | None = None


class _Stored(msgspec.Struct):
    reference: _StoredReference | None = None


class Pack:
    """The tasks of one world. Index it by task id, or iterate over it."""

    def __init__(self, world: World[Any, Any], manifest: Manifest, rows: Sequence[Row]) -> None:
        self.world = world
        self.manifest = manifest
        self._rows = {row.id: row for row in rows}
        self._splits: dict[str, list[str]] = {split: [] for split in SPLITS}
        for row in rows:
            self._splits.setdefault(row.split, []).append(row.id)
        if len(self._rows) < len(rows):
            [(twice, _)] = Counter(row.id for row in rows).most_common(1)
            raise ReplanError(f"The pack has more than one task with the id {shown(twice)}.")

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Task]:
        return (self[task_id] for task_id in self._rows)

    def __contains__(self, task_id: object) -> bool:
        return isinstance(task_id, str) and task_id in self._rows

    def __getitem__(self, task_id: str) -> Task:
        if task_id not in self:
            raise unknown("task", task_id, self._rows)
        row = self._rows[task_id]
        if row.task is None:
            row.task = self._parse(row)
        return row.task

    def __repr__(self) -> str:
        return f"<Pack {self.world.name}: {self.counts}>"

    @property
    def counts(self) -> dict[str, int]:
        """The number of tasks in each split that has any."""
        return {split: len(ids) for split, ids in self._splits.items() if ids}

    def ids(self, split: str | None = None, tier: str | None = None) -> list[str]:
        """Task ids in pack order, found without parsing any task."""
        ids = self._rows if split is None else self._split(split)
        if tier is None:
            return list(ids)
        tiers = dict.fromkeys(row.tier for row in self._rows.values())
        if tier not in tiers:
            raise unknown("tier", tier, tiers)
        return [task_id for task_id in ids if self._rows[task_id].tier == tier]

    def subset(self, ids: Collection[str]) -> "Pack":
        """A pack of only these tasks, in pack order. It keeps the whole pack's manifest."""
        for task_id in ids:
            if task_id not in self:
                raise unknown("task", task_id, self._rows)
        wanted = set(ids)
        return Pack(self.world, self.manifest, [row for row in self._rows.values() if row.id in wanted])

    def pick(
        self, task_id: str | None = None, split: str | None = None, index: object = None, seed: object = None
    ) -> Task:
        """The task that a reset asks for: by id, else by index, else by seed, else at random.

        The split is `train` by default, or the first one there is in a pack without it.
        """
        if task_id is not None:
            return self[task_id]
        split = next(iter(self.counts), "train") if split is None else split
        ids = self._split(split)
        if index is not None:
            position = _whole(index, "index")
            if not 0 <= position < len(ids):
                raise ReplanError(f"Split {split} has indices 0 to {len(ids) - 1}, not {position}.")
            return self[ids[position]]
        if seed is None:
            return self[random.SystemRandom().choice(ids)]  # trainers seed the global generator
        number = seed if type(seed) is int else _whole(seed, "seed")
        return self[ids[int(seeded(f"seed {number:x}").random() * len(ids))]]

    def _split(self, split: str) -> list[str]:
        if not isinstance(split, str) or not self._splits.get(split):
            raise unknown("split", split, self.counts)
        return self._splits[split]

    def _parse(self, row: Row) -> Task:
        try:
            public = msgspec.json.decode(row.line, type=self.world.task_type)
            stored = msgspec.json.decode(row.line, type=_Stored).reference
        except msgspec.DecodeError as error:
            raise ReplanError(f"Task {row.id} is not a valid {self.world.name} task: {error}.") from None
        if stored is None or stored.optimal_cost is None:
            return Task(self.world, public)
        floor = self.world.floor(public) if stored.floor_cost is None else stored.floor_cost
        if floor > stored.optimal_cost:
            raise ReplanError(f"Task {row.id} has an optimum of {stored.optimal_cost}, below its floor.")
        reference = Reference(
            optimal_cost=stored.optimal_cost, optimal_plan=stored.optimal_plan, floor_cost=floor
        )
        return Task(self.world, public, reference)


def _whole(value: object, what: str) -> int:
    try:
        return read_whole(value, what)
    except EntryProblemError as problem:
        raise ReplanError(f"The {problem}.") from None

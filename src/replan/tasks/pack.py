"""A pack in memory: an index of its tasks, each parsed when it is used."""

import functools
import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from replan.core.drawer import Source
from replan.core.errors import ReplanError, shown, unknown
from replan.core.task import SPLITS, Task, split_of
from replan.core.world import World
from replan.tasks.ahead import each_proven
from replan.tasks.cache import generated
from replan.tasks.ids import read_id
from replan.tasks.selection import choose
from replan.tasks.task_line import decode_task, invalid_task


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


@dataclass(frozen=True, slots=True, eq=False)
class PackLine:
    """One task of a pack, unparsed."""

    id: str
    split: str
    tier: str
    live: bool
    text: bytes | None  # None for a generated task, which its id rebuilds


class Pack:
    """The tasks of one world. Index it by task id, or iterate over it.

    Its length, its iteration and `counts` cover the tasks that it stores. Asked by id or by split, it also
    gives generated tasks and, if it is the shipped pack, those of the companion splits, such as `unseen`.

    Examples
    --------
    >>> pack = replan.load_pack("rail")
    >>> pack.counts
    {'train': 1000, 'eval': 100, 'starter': 200}
    >>> pack[pack.ids("eval")[0]].split
    'eval'
    """

    def __init__(
        self,
        world: World[Any, Any],
        manifest: Manifest,
        rows: Sequence[PackLine],
        companions: Mapping[str, Callable[[], "Pack"]] | None = None,
        generates: Collection[str] = ("train", "eval"),
        chosen: bool = False,
    ) -> None:
        self.world = world
        self.manifest = manifest
        self.generates = generates  # the splits in which it offers the levels' tasks
        self.chosen = chosen  # whether its tasks were asked for by id or split
        self._companions = dict(companions or {})  # by split, each opened when it is asked for
        self._lines = {line.id: line for line in rows}
        self._tiers = tuple(dict.fromkeys(line.tier for line in rows))
        self._splits: dict[str, list[str]] = {split: [] for split in SPLITS}
        for line in rows:
            self._splits.setdefault(line.split, []).append(line.id)
        if len(self._lines) < len(rows):
            [(twice, _)] = Counter(line.id for line in rows).most_common(1)
            raise ReplanError(f"The pack has more than one task with the id {shown(twice)}.")

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Task]:
        proven = each_proven([(self.world, it) for it in self._lines if self.needs_proof(it)])
        return (next(proven) if self.needs_proof(it) else self[it] for it in self._lines)

    def __contains__(self, task_id: object) -> bool:
        return isinstance(task_id, str) and task_id in self._lines

    def __getitem__(self, task_id: str) -> Task:
        line = self._line(task_id)
        return generated(self.world, line.id) if line.text is None else _parsed(self.world, line.text)

    def __repr__(self) -> str:
        return f"<Pack {self.world.name}: {self.counts}>"

    @property
    def counts(self) -> dict[str, int]:
        """The number of tasks in each split that it stores."""
        return {split: len(ids) for split, ids in self._splits.items() if ids}

    @property
    def splits(self) -> list[str]:
        """Every split that can be asked for."""
        return [*self.counts, *self._companions]

    def for_split(self, split: str | None) -> "Pack":
        """The pack that stores a split, with its own manifest and checksum."""
        return self._companions[split]() if isinstance(split, str) and split in self._companions else self

    def ids(self, split: str | None = None, tier: str | None = None) -> list[str]:
        """Task ids in pack order, found without parsing any task."""
        if split is not None and split not in self.splits:
            raise unknown("split", split, self.splits)
        pack = self.for_split(split)
        ids = pack._lines if split is None else pack._splits[split]
        if tier is None:
            return list(ids)
        if tier not in pack.tiers():
            raise unknown("tier", tier, pack.tiers())
        return [task_id for task_id in ids if pack._lines[task_id].tier == tier]

    def tiers(self) -> list[str]:
        """The tiers of the tasks that it stores."""
        return list(self._tiers)

    def offers(self, task_id: object) -> bool:
        """Whether `pack[task_id]` names a task, stored here or not."""
        return self._find(task_id) is not None

    def needs_proof(self, task_id: str) -> bool:
        """Whether `pack[task_id]` has to be generated, which takes the solver and some time."""
        return self._line(task_id).text is None

    def is_live(self, task_id: str) -> bool:
        """`pack[task_id].live`, found without parsing or proving it."""
        return self._line(task_id).live

    def source_of(self, ids: Collection[str]) -> "Pack":
        """The one pack that has all these tasks. A run records its checksum."""
        if all(map(self.needs_proof, ids)):
            # An id names the same task anywhere, so all of a world's generated tasks count as one pack.
            checksum = hashlib.sha256(f"generated {self.world.name}".encode()).hexdigest()
            plain = {"counts": {}, "checksum": checksum, "sources": (), "command": "", "build": {}}
            return Pack(self.world, msgspec.structs.replace(self.manifest, **plain), [])
        for source in map(self.for_split, self.subset(ids).counts):
            if all(task_id in source for task_id in ids):
                return source
        raise ReplanError("Generated tasks, unseen, hard, live and large each need a run of their own.")

    def subset(self, ids: Collection[str], *, generates: Collection[str] = ()) -> "Pack":
        """A pack that offers only these tasks, in pack order. It keeps the whole pack's manifest."""
        wanted = {line.id: line for line in map(self._line, ids)}
        stored = [wanted.pop(task_id) for task_id in self._lines if task_id in wanted]
        return Pack(self.world, self.manifest, [*stored, *wanted.values()], generates=generates, chosen=True)

    def pick(
        self,
        task_id: str | None = None,
        split: str | None = None,
        index: object = None,
        seed: object = None,
        *,
        tier: str | None = None,
        level: object = None,
        live: bool | None = None,
    ) -> Task:
        """The task that a reset asks for: by id, else by level, else by index, else by seed, else at random.

        The split is `train` by default: a held-out task comes only if its split or id is named. With a
        `level`, the seed names a generated task.
        """
        return self[self.choose(task_id, split, index, seed, tier=tier, level=level, live=live)]

    choose = choose

    def outline(self, task_id: str) -> tuple[PackLine, int, str]:
        """A stored task's line, size and group, for a list."""
        line = self._line(task_id)
        if line.text is None:
            public = self[task_id].public
            return line, self.world.size(public), self.world.group(public)
        try:
            return line, *self.world.outline(line.text)
        except msgspec.DecodeError as error:
            raise invalid_task(self.world, line.text, error) from None

    def parse(self, task_id: str) -> Task:
        """`pack[task_id]`, for one pass over many tasks: it keeps none of them."""
        text = self._line(task_id).text
        return self[task_id] if text is None else decode_task(self.world, text)

    def validate(self) -> None:
        """Raise for the first stored task that could not be played, rather than when a trainer draws it."""
        for line in self._lines.values():
            if line.text is not None:
                _ = decode_task(self.world, line.text).costs

    def _line(self, task_id: object) -> PackLine:
        if (line := self._find(task_id)) is None:
            raise unknown("task", task_id, self._lines)
        return line

    def _find(self, task_id: object) -> PackLine | None:
        if not isinstance(task_id, str):
            return None
        if task_id in self._lines:
            return self._lines[task_id]
        if (parts := read_id(self.world, task_id)) and split_of(task_id, parts.split) in self.generates:
            return PackLine(task_id, split_of(task_id, parts.split), parts.tier, parts.live, None)
        lines = (opened()._lines.get(task_id) for opened in self._companions.values())
        return next(filter(None, lines), None)


_parsed = functools.lru_cache(maxsize=4096)(decode_task)  # the shipped packs fit, and a huge one is bounded


def source_checksum(pack: Pack) -> str:
    """The checksum of the pack that these tasks were first taken from, which a run's own pack remembers."""
    return str(pack.manifest.build.get("cut_from", pack.manifest.checksum))

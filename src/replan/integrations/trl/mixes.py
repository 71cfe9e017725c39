"""A dataset for TRL: tasks of several worlds, tiers and levels, mixed by weight."""

import functools
import heapq
import itertools
import math
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from replan.core.drawer import seeded
from replan.core.episode import Episode
from replan.core.errors import ReplanError, require_extra, require_type, shown, unknown
from replan.core.generation import generate
from replan.core.limits import whole_number
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.task import Task
from replan.core.task_list import read_task_list
from replan.integrations._common import PackPath, episode_options, require_training_split
from replan.worlds import world_pack

MAX_ROWS = 1_000_000

_LEVEL = re.compile(r"[^/]+/level-(\d{1,3})")

TaskList = Collection[str] | os.PathLike[str]


def task_rows(
    mix: str | Mapping[str, float],
    size: int | None = None,
    *,
    split: str | None = None,
    packs: Mapping[str, PackPath] | None = None,
    tasks: TaskList | None = None,
    seed: int = 0,
    live: bool = False,
    **options: Any,
) -> list[dict[str, Any]]:
    """Rows of tasks, mixed by weight so that every stretch of them has the same mix.

    Parameters
    ----------
    mix
        A weight for each "WORLD", "WORLD/TIER" or "WORLD/level-N", or one such name. A part goes through
        all its tasks before it repeats one. A level gives fresh tasks, which are proven here.
    size
        The number of rows: by default, that of the tasks in the mix. A level needs it.
    split
        By default `train`, and `starter` for the tier of that name.
    packs
        Your own pack for a world. A level that it holds is taken from it.
    tasks
        Exactly these ids, as a list or a file. One that the mix has no place for is an error.
    seed
        Sets the order, and the tasks of a level.
    live
        Make the tasks of a level live.
    options
        Those of `replan.Episode`.

    Examples
    --------
    >>> [row["tier"] for row in task_rows({"rail/starter": 2, "port/busy": 1}, 3)]
    ['starter', 'busy', 'starter']
    """
    settings = episode_options(options, "TRL")
    weights = _weights(mix)
    opened = _opened({part.partition("/")[0] for part in weights}, packs or {})
    stored = _listed(weights, opened, split, tasks) if tasks is not None else _stored(weights, opened, split)
    if live and len(stored) == len(weights):
        raise ReplanError('live needs a level in the mix, as in "rail/level-3".')
    if size is None and len(stored) < len(weights):
        raise ReplanError("A level has no last task, so the mix needs a size.")
    size = len({task.id for found in stored.values() for task in found}) if size is None else size

    def queue(part: str, weight: float) -> Iterator[tuple[float, Iterator[Task]]]:
        """When each of a part's turns is due: the heavier, the sooner."""
        name = f"{part} {seed}"
        source = _rounds(stored[part], name) if part in stored else _fresh(part, opened, name, live)
        return (((turn + 0.5) / weight, source) for turn in itertools.count())

    turns = heapq.merge(*itertools.starmap(queue, weights.items()), key=lambda turn: turn[0])
    row = functools.cache(lambda task: task_row(task, settings))
    count = whole_number(size, "size", 1, MAX_ROWS)
    return [dict(row(next(source))) for _, source in itertools.islice(turns, count)]


def task_dataset(mix: str | Mapping[str, float], size: int | None = None, **keywords: Any) -> Any:
    """`task_rows` as a `datasets.Dataset`."""
    require_extra("trl", "datasets")
    from datasets import Dataset

    return Dataset.from_list(task_rows(mix, size, **keywords))


def task_row(task: Task, options: EpisodeOptions) -> dict[str, Any]:
    return {
        "prompt": [{"role": "user", "content": Episode(task, **asdict(options)).prompt}],
        "environment": task.world.name,
        "task_id": task.id,
        "tier": task.tier,
        "live": task.live,
    }


def _weights(mix: str | Mapping[str, float]) -> dict[str, float]:
    weights = {mix: 1.0} if isinstance(mix, str) else mix
    require_type(weights, Mapping, "mix", 'a name or a dict of weights, as in {"rail": 2, "port/storm": 1}')
    for part, weight in weights.items():
        require_type(part, str, "A part of the mix", 'a name, as in "rail/level-3"')
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise ReplanError(f"The weight of {part} must be a number of at least 0, not {shown(weight)}.")
    if not any(weights.values()):
        raise ReplanError("The mix needs a part with a weight above 0.")
    return {part: weight for part, weight in weights.items() if weight}


def _opened(worlds: set[str], paths: Mapping[str, PackPath]) -> dict[str, Pack]:
    require_type(paths, Mapping, "packs", 'a dict of paths, as in {"rail": "mine.jsonl.gz"}')
    for world in set(paths) - worlds:
        raise unknown("world in packs", world, sorted(worlds))
    return {world: world_pack(world, paths.get(world)) for world in worlds}


def _stored(parts: Collection[str], packs: Mapping[str, Pack], split: str | None) -> dict[str, list[Task]]:
    """The tasks of every part but the levels that have to be generated."""
    found = {}
    for part in parts:
        world, _, tier = part.partition("/")
        if split is None and _LEVEL.fullmatch(part) and tier not in packs[world].tiers():
            continue
        chosen = split or ("starter" if tier == "starter" else "train")
        found[part] = [packs[world][task_id] for task_id in packs[world].ids(chosen, tier or None)]
        if not found[part]:
            raise ReplanError(f"{part} has no tasks in the {chosen} split.")
    return found


def _listed(
    parts: Collection[str], packs: Mapping[str, Pack], split: str | None, tasks: TaskList
) -> dict[str, list[Task]]:
    """The listed tasks that belong to each part. None is dropped."""
    found: dict[str, list[Task]] = {part: [] for part in parts}
    for task in _named(tasks, packs.values()):
        if split is None:
            require_training_split(task)
        homes = found.keys() & {task.world.name, f"{task.world.name}/{task.tier}"}
        if not homes or split not in (None, task.split):
            place = f"{task.world.name}/{task.tier} in the {task.split} split"
            raise ReplanError(f"{task.id} is in the list, but the mix and the split leave out {place}.")
        for part in homes:
            found[part].append(task)
    for part in parts:
        if not found[part]:
            raise ReplanError(f"{part} has no tasks in the list.")
    return found


def _named(tasks: TaskList, packs: Collection[Pack]) -> list[Task]:
    ids = read_task_list(Path(tasks)) if isinstance(tasks, str | os.PathLike) else tasks
    require_type(ids, Collection, "tasks", "a list of task ids, or the path of one")
    by_pack: dict[Pack, list[str]] = {pack: [] for pack in packs}
    for task_id in ids:
        # An id that no pack has goes to any of them, which raises.
        by_pack[max(packs, key=lambda pack: pack.offers(task_id))].append(task_id)
    return [task for pack, own in by_pack.items() for task in pack.subset(own)]


def _rounds(tasks: list[Task], seed: str) -> Iterator[Task]:
    random = seeded(seed)
    while True:
        yield from random.sample(tasks, len(tasks))


def _fresh(part: str, packs: Mapping[str, Pack], seed: str, live: bool) -> Iterator[Task]:
    world, _, level = part.partition("/level-")
    random = seeded(seed)
    while True:
        yield generate(packs[world].world, int(level), int(random.random() * 2**53), live)

"""A dataset for TRL: tasks of several worlds, tiers and levels, mixed by weight."""

import heapq
import itertools
import math
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from replan.core.drawer import seeded
from replan.core.errors import ReplanError, require_extra, require_type, shown, unknown, whole_number
from replan.core.task import Task
from replan.integrations._common import PackPath, training_episode, training_options
from replan.tasks.ids import level_of
from replan.tasks.loading import world_pack
from replan.tasks.pack import Pack
from replan.tasks.selection import Selection
from replan.tasks.task_list import read_task_list

MAX_ROWS = 1_000_000

_Named = tuple[str, str]  # a world, and the id of a task that may not be proven yet


def task_rows(
    mix: str | Mapping[str, float],
    size: int | None = None,
    *,
    split: str | None = None,
    packs: Mapping[str, PackPath] | None = None,
    tasks: Collection[str] | os.PathLike[str] | None = None,
    seed: int = 0,
    live: bool = False,
    **options: Any,
) -> list[dict[str, Any]]:
    """Rows of tasks, mixed by weight so that every stretch of them has the same mix.

    Parameters
    ----------
    mix
        A weight for each "WORLD", "WORLD/TIER" or "WORLD/level-N", or one such name. A part goes through
        all its tasks before it repeats one. A level gives fresh tasks, which are proven here, in
        the pool of workers.
    size
        Rows: by default as many as the mix has tasks, or as use all of `tasks`. A level needs it.
    split
        By default `train`, and `starter` for the tier of that name. A level's test tasks are `eval`.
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
    settings = training_options(options, "TRL")
    weights = _weights(mix)
    opened = _opened({part.partition("/")[0] for part in weights}, packs or {})
    stored = _stored(weights, opened, packs or (), split, None if tasks is None else _listed(tasks, opened))
    if live and len(stored) == len(weights):
        raise ReplanError('live needs a level in the mix, as in "rail/level-3".', "clashing_options")
    if size is None and len(stored) < len(weights):
        raise ReplanError("A level has no last task, so the mix needs a size.", "needs_size")
    sources = {
        part: _rounds(stored[part], f"{part} {seed}")
        if part in stored
        else _fresh(part, opened, split, f"{part} {seed}", live)
        for part in weights
    }
    drawn = _merged(weights, sources)
    ids = {task_id for found in stored.values() for _, task_id in found}
    if size is None and tasks is not None:
        chosen = list(_until_all(drawn, ids))
    else:
        count = whole_number(len(ids) if size is None else size, "size", 1, MAX_ROWS)
        chosen = list(itertools.islice(drawn, count))
    if tasks is not None and (unused := ids - {task_id for _, task_id in chosen}):
        raise ReplanError(
            f"{len(chosen)} rows would leave out {len(unused)} of the listed tasks. Raise size.", "left_out"
        )
    rows = {
        (world, task.id): task_row(task, settings)
        for world, pack in opened.items()
        for task in pack.subset([task_id for name, task_id in chosen if name == world])
    }
    return [dict(rows[it]) for it in chosen]


def task_dataset(mix: str | Mapping[str, float], size: int | None = None, **keywords: Any) -> Any:
    """`task_rows` as a `datasets.Dataset`."""
    require_extra("trl", "datasets")
    from datasets import Dataset

    return Dataset.from_list(task_rows(mix, size, **keywords))


def task_row(task: Task, options: Mapping[str, Any]) -> dict[str, Any]:
    episode = training_episode(task, options)
    return {
        "prompt": [{"role": "user", "content": episode.prompt}],
        "environment": task.world.name,
        "task_id": task.id,
        "tier": task.tier,
        "live": task.live,
        "wording": episode.wording,
    }


def _weights(mix: str | Mapping[str, float]) -> dict[str, float]:
    weights = {mix: 1.0} if isinstance(mix, str) else mix
    require_type(weights, Mapping, "mix", 'a name or a dict of weights, as in {"rail": 2, "port/storm": 1}')
    for part, weight in weights.items():
        require_type(part, str, "A part of the mix", 'a name, as in "rail/level-3"')
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise ReplanError(
                f"The weight of {part} must be a number of at least 0, not {shown(weight)}.", "out_of_range"
            )
    if not any(weights.values()):
        raise ReplanError("The mix needs a part with a weight above 0.", "out_of_range")
    return {part: weight for part, weight in weights.items() if weight}


def _opened(worlds: set[str], paths: Mapping[str, PackPath]) -> dict[str, Pack]:
    require_type(paths, Mapping, "packs", 'a dict of paths, as in {"rail": "mine.jsonl.gz"}')
    for world in set(paths) - worlds:
        raise unknown("world in packs", world, sorted(worlds))
    return {world: world_pack(world, paths.get(world)) for world in worlds}


def _listed(tasks: Collection[str] | os.PathLike[str], packs: Mapping[str, Pack]) -> dict[str, list[str]]:
    """The ids by world. One that no pack has goes to the first, which will refuse it."""
    ids = read_task_list(Path(tasks)) if isinstance(tasks, str | os.PathLike) else tasks
    require_type(ids, Collection, "tasks", "a list of task ids, or the path of one")
    by_world: dict[str, list[str]] = {world: [] for world in packs}
    for task_id in ids:
        by_world[max(packs, key=lambda world: packs[world].offers(task_id))].append(task_id)
    return by_world


def _stored(
    parts: Collection[str],
    packs: Mapping[str, Pack],
    own: Collection[str],
    split: str | None,
    listed: Mapping[str, list[str]] | None,
) -> dict[str, list[_Named]]:
    """The tasks of every part but the levels that have to be generated."""
    found = {}
    for part in parts:
        world, _, tier = part.partition("/")
        if listed and not listed[world]:
            raise ReplanError(f"{part} has no tasks in the list.", "no_tasks")
        if listed or level_of(tier) is None or (world in own and tier in packs[world].tiers()):
            wanted = Selection(split=split, tier=tier or None, task=tuple(listed[world] if listed else ()))
            if tier == "starter" and split in (None, tier) and tier not in packs[world].tiers():
                wanted = replace(wanted, split=tier, tier=None)  # its tiers are levels
            found[part] = [(world, task_id) for task_id in wanted.for_training(packs[world]).ids()]
    placed = {task_id for tasks in found.values() for _, task_id in tasks}
    for task_id in itertools.chain(*(listed or {}).values()):
        if task_id not in placed:
            raise ReplanError(
                f"{task_id} is in the list, but the mix and the split leave it out.", "left_out"
            )
    return found


def _merged(weights: Mapping[str, float], sources: Mapping[str, Iterator[_Named]]) -> Iterator[_Named]:
    """The parts' tasks without end. The heavier a part, the sooner its next turn is due."""

    def turns(part: str) -> Iterator[tuple[float, str]]:
        return (((turn + 0.5) / weights[part], part) for turn in itertools.count())

    return (next(sources[part]) for _, part in heapq.merge(*map(turns, weights), key=lambda turn: turn[0]))


def _until_all(drawn: Iterator[_Named], ids: set[str]) -> Iterator[_Named]:
    unused = set(ids)
    for world, task_id in itertools.islice(drawn, MAX_ROWS):
        yield world, task_id
        unused.discard(task_id)
        if not unused:
            return


def _rounds(tasks: list[_Named], seed: str) -> Iterator[_Named]:
    random = seeded(seed)
    while True:
        yield from random.sample(tasks, len(tasks))


def _fresh(
    part: str, packs: Mapping[str, Pack], split: str | None, name: str, live: bool
) -> Iterator[_Named]:
    world, _, tier = part.partition("/")
    random = seeded(name)
    for count in itertools.count():
        seed = count if split == "eval" else int(random.random() * 2**53)  # a test is the same for everyone
        yield world, packs[world].choose(split=split, seed=seed, level=level_of(tier), live=live)

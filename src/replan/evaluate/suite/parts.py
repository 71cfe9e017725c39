"""Which tasks the suite has. They never change within a version, so its runs need not store them."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from replan.core.task import Task
from replan.core.wording import HELD_OUT
from replan.episode.options import EpisodeOptions
from replan.tasks.ids import generated_id, is_generated
from replan.tasks.loading import load_pack
from replan.tasks.pack import Pack, source_checksum
from replan.tasks.selection import Selection
from replan.worlds import WORLDS

ALL = "all"  # in place of a world
VERSION = 1

LEVELS = (0, 2, 4, 6, 8)

# Tasks in the whole suite and in the quick one. For `levels`, those of each level.
_COUNTS = {
    "eval": {"rail": (30, 3), "port": (30, 3), "network": (20, 2)},
    "unseen": {"rail": (15, 2), "port": (15, 2)},
    "levels": {"rail": (4, 1), "port": (4, 1), "network": (4, 1)},
    "live": {"rail": (15, 2), "port": (15, 2)},
    "large": {"network": (10, 2)},
}
PARTS = tuple(_COUNTS)


@functools.cache
def suite_packs(*, code: bool, quick: bool = False) -> Sequence[Pack]:
    """A pack for each part and world. Only the code track has `large`."""
    return [
        _pack(part, world, few if quick else many)
        for part, worlds in _COUNTS.items()
        for world, (many, few) in worlds.items()
        if code or part != "large"
    ]


def suite_name(tasks: int, *, code: bool) -> str:
    """What a run of so many of its tasks has played."""
    quick = tasks < sum(map(len, suite_packs(code=code)))
    return f"{'quick ' * quick}suite {VERSION}{' with code' * code}"


def checksum(packs: Sequence[Pack]) -> str:
    """Of the packs that the parts are taken from, so the quick suite has that of the whole."""
    return hashlib.sha256(" ".join(map(source_checksum, packs)).encode()).hexdigest()


def part_of(task: Task) -> str:
    return "levels" if is_generated(task.world, task.id) else task.split


def options_for(task: Task, options: EpisodeOptions) -> EpisodeOptions:
    return replace(options, wording=HELD_OUT) if part_of(task) == "unseen" else options


def _pack(part: str, world: str, count: int) -> Pack:
    if part == "levels":
        ids = [generated_id(WORLDS[world], level, n, test=True) for level in LEVELS for n in range(count)]
        # As a run stores them, so that the suite starts at once and needs no solver.
        return load_pack(Path(__file__).with_name(f"{world}-levels.jsonl.gz")).subset(ids)
    return Selection(split=part, limit=count).for_testing(load_pack(world))

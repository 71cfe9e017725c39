"""What the integrations and the exports share."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from replan.core.errors import ReplanError, unknown
from replan.core.generation import generated_id
from replan.core.limits import whole_number
from replan.core.options import EpisodeOptions
from replan.core.task import Task
from replan.core.world import World

PackPath = str | os.PathLike[str]

TRAINING_SPLITS = ("train", "starter")
LEVEL_COUNT = 100
MAX_LEVEL_COUNT = 100_000


def require_tools_style(options: EpisodeOptions, host: str) -> EpisodeOptions:
    if options.style != "tools":
        raise ReplanError(f"{host} plays through tool calls, so it has no {options.style} style.")
    return options


def episode_options(keywords: Mapping[str, Any], host: str) -> EpisodeOptions:
    """The options among a public function's keywords."""
    names = [field.name for field in fields(EpisodeOptions)]
    for keyword in keywords:
        if keyword not in names:
            raise unknown("option", keyword, names)
    return require_tools_style(EpisodeOptions(**keywords), host)


def require_training_split(task: Task) -> Task:
    if task.split not in TRAINING_SPLITS:
        raise ReplanError(
            f"{task.id} is in the {task.split} split, which is held out. "
            f"Training takes only {' and '.join(TRAINING_SPLITS)} tasks."
        )
    return task


def level_ids(
    world: World[Any, Any], level: int, seed: int | None, count: int | None, live: bool
) -> list[str]:
    """The ids of `count` generated tasks, for the seeds from `seed` on. Nothing is proven yet."""
    count = whole_number(LEVEL_COUNT if count is None else count, "count", 1, MAX_LEVEL_COUNT)
    first = whole_number(seed or 0, "seed", 0, 2**63)
    return [generated_id(world, level, first + offset, live) for offset in range(count)]

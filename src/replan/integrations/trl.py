"""Training with TRL's `GRPOTrainer`, in process: an environment for each world, and a dataset of tasks."""

import functools
import heapq
import itertools
import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from replan.core.drawer import seeded
from replan.core.episode import Episode
from replan.core.errors import ReplanError, require_extra, shown, unknown
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.replies import PLAN_HELP, TOOLS
from replan.core.task import Task
from replan.core.task_list import read_task_list
from replan.integrations._common import PackPath, require_tools_style
from replan.worlds import world_pack

__all__ = ["environment_factory", "task_dataset", "task_rows"]

F = TypeVar("F", bound=Callable[..., str])


def _tool(method: F) -> F:
    """Give a tool the docstring from which TRL writes its schema."""
    method.__doc__ = TOOLS[method.__name__]
    if "plan" in method.__annotations__:
        method.__doc__ += f"\n\nArgs:\n    plan: {PLAN_HELP}"
    return method


class ReplanEnvironment:
    """One rollout at a time. TRL offers the model every public method but `reset` and `get_reward`."""

    def __init__(self, world: str, pack: PackPath | None, options: EpisodeOptions) -> None:
        self._pack = world_pack(world, pack)
        self._options = options
        self._episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        """For your own reward functions and logging."""
        if self._episode is None:
            raise ReplanError("There is no episode: call reset first.")
        return self._episode

    def reset(self, /, **row: Any) -> str | None:
        """Start the task that a dataset row names, and return its prompt unless the row has it already."""
        self._episode = None  # instances are pooled, and the last rollout's reward must not outlive it
        choice = {key: row.get(key) for key in ("task_id", "index", "seed")}
        if all(value is None for value in choice.values()):
            raise ReplanError(
                "A row needs a task_id, an index or a seed, or the rollouts of a group would get different "
                "tasks. task_dataset makes such rows."
            )
        task = self._pack.pick(split=row.get("split"), **choice)
        episode = Episode(task, **asdict(self._options))
        missing = _missing_prompt(episode, row.get("prompt") or [])
        self._episode = episode
        return missing

    def get_reward(self) -> float:
        return self.episode.reward

    @_tool
    def get_situation(self) -> str:
        return self.episode.get_situation().text

    @_tool
    def check_plan(self, plan: list[dict[str, Any]] | str) -> str:
        return self.episode.check(plan).text

    @_tool
    def submit_plan(self, plan: list[dict[str, Any]] | str) -> str:
        return self.episode.submit(plan).text


def _missing_prompt(episode: Episode, messages: list[dict[str, Any]]) -> str | None:
    given = "\n\n".join(text for message in messages for text in _texts(message))
    if episode.instructions in given and episode.situation in given:
        return None
    if episode.task.world.rules_text(episode.task.public) in given:
        raise ReplanError(
            f"The row's prompt is not that of {episode.task.id} in this environment. "
            "Give task_dataset and environment_factory the same pack and options."
        )
    # TRL appends it to the last message with no separator.
    return f"\n\n{episode.prompt}" if messages and any(_texts(messages[-1])) else episode.prompt


def _texts(message: dict[str, Any]) -> list[str]:
    content = message["content"]
    return [content] if isinstance(content, str) else [block.get("text") or "" for block in content]


def environment_factory(
    world: str, pack: PackPath | None = None, **options: Any
) -> Callable[[], ReplanEnvironment]:
    """The `environment_factory` of one world. `options` are those of `replan.Episode`."""
    settings = require_tools_style(EpisodeOptions(**options), "TRL")
    world_pack(world, pack)  # fails now if it cannot be opened; the factory holds only names, and so pickles
    return functools.partial(ReplanEnvironment, world, pack, settings)


def task_rows(
    mix: str | Mapping[str, float],
    size: int | None = None,
    *,
    split: str | None = None,
    packs: Mapping[str, PackPath] | None = None,
    tasks: Collection[str] | os.PathLike[str] | None = None,
    seed: int = 0,
    **options: Any,
) -> list[dict[str, Any]]:
    """Rows of tasks, mixed by weight so that every stretch of them has the same mix.

    `mix` maps "WORLD" or "WORLD/TIER" to a weight. Tasks come from `split`: by default `train`, and `starter`
    for the tier of that name. Each part goes through all its tasks before it repeats one. `size` is by
    default the number of tasks in the mix, `packs` replaces the shipped pack of a world, `tasks` keeps only
    those ids (a list, or a file of them), and `options` are those of `replan.Episode`.
    """
    settings = require_tools_style(EpisodeOptions(**options), "TRL")
    weights = _weights(mix)
    worlds = {part.partition("/")[0] for part in weights}
    opened = {world: world_pack(world, (packs or {}).get(world)) for world in worlds}
    for world in set(packs or ()) - worlds:
        raise unknown("world in packs", world, sorted(worlds))
    only = None if tasks is None else _known_ids(tasks, opened.values())
    parts = {part: _part(part, opened, split, only) for part in weights}
    if size is None:
        size = len({task for found in parts.values() for task in found})
    if type(size) is not int or size < 1:
        raise ReplanError(f"size must be a whole number of at least 1, not {shown(size)}.")
    queues = (_queue(parts[part], weight, f"{part} {seed}") for part, weight in weights.items())
    merged = heapq.merge(*queues, key=lambda turn: turn[0])
    prompt = functools.cache(lambda task: Episode(task, **asdict(settings)).prompt)
    return [
        {
            "prompt": [{"role": "user", "content": prompt(task)}],
            "environment": task.world.name,
            "task_id": task.id,
            "tier": task.tier,
        }
        for _, task in itertools.islice(merged, size)
    ]


def task_dataset(mix: str | Mapping[str, float], size: int | None = None, **keywords: Any) -> Any:
    """`task_rows` as a `datasets.Dataset`."""
    require_extra("trl", "datasets")
    from datasets import Dataset

    return Dataset.from_list(task_rows(mix, size, **keywords))


def _weights(mix: str | Mapping[str, float]) -> dict[str, float]:
    weights = {mix: 1.0} if isinstance(mix, str) else dict(mix)
    for part, weight in weights.items():
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise ReplanError(f"The weight of {part} must be a number of at least 0, not {shown(weight)}.")
    if not any(weights.values()):
        raise ReplanError("The mix needs a part with a weight above 0.")
    return {part: weight for part, weight in weights.items() if weight}


def _known_ids(tasks: Collection[str] | os.PathLike[str], packs: Collection[Pack]) -> set[str]:
    ids = read_task_list(Path(tasks)) if isinstance(tasks, str | os.PathLike) else tasks
    for task_id in ids:
        if not any(task_id in pack for pack in packs):
            raise unknown("task", task_id, ())
    return set(ids)


def _part(
    part: str, packs: Mapping[str, Pack], split: str | None, only: Collection[str] | None
) -> list[Task]:
    world, _, tier = part.partition("/")
    split = split or ("starter" if tier == "starter" else "train")
    ids = packs[world].ids(split, tier or None)
    found = [packs[world][task_id] for task_id in ids if only is None or task_id in only]
    if not found:
        raise ReplanError(
            f"{part} has no tasks in the {split} split{'' if only is None else ' and the list'}."
        )
    return found


def _queue(tasks: list[Task], weight: float, seed: str) -> Iterator[tuple[float, Task]]:
    """Shuffled rounds of the tasks without end, each with when it is due: the heavier, the sooner."""
    random = seeded(seed)
    rounds = (task for _ in itertools.count() for task in random.sample(tasks, len(tasks)))
    return (((turn + 0.5) / weight, task) for turn, task in enumerate(rounds))

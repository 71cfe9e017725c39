"""What the integrations and the exports share."""

import os
from collections.abc import Mapping
from typing import Any

from replan.core.errors import ReplanError, unknown
from replan.core.task import Task
from replan.core.wording import HELD_OUT
from replan.episode.calls import IN_THINKING, still_thinking
from replan.episode.episode import Episode
from replan.episode.options import OPTION_NAMES, EpisodeOptions
from replan.grading.rewards import RewardName
from replan.sandbox import require_sandbox

PackPath = str | os.PathLike[str]

TRAINING_REWARD: RewardName = "repaired"  # under the published one, a useless legal plan beats a near miss


def require_tools_style(options: EpisodeOptions, host: str) -> EpisodeOptions:
    if options.style != "tools":
        raise ReplanError(f"{host} plays through tool calls, so it has no {options.style} style.", "no_style")
    return options


def episode_options(keywords: Mapping[str, Any], host: str) -> EpisodeOptions:
    """The options among a public function's keywords."""
    for keyword in keywords:
        if keyword not in OPTION_NAMES:
            raise unknown("option", keyword, OPTION_NAMES)
    return require_tools_style(EpisodeOptions(**keywords), host)


def training_options(keywords: Mapping[str, Any], host: str) -> dict[str, Any]:
    """A trainer's keywords for `Episode`, checked. The reward may be a function."""
    options = {"reward": TRAINING_REWARD, **keywords}
    named = options | {"reward": TRAINING_REWARD} if callable(options["reward"]) else options
    if episode_options(named, host).code:
        require_sandbox()
    return options


def training_episode(task: Task, options: Mapping[str, Any]) -> Episode:
    """An episode that a model may learn from, or that validates it on a held-out task."""
    if options.get("wording") == HELD_OUT and not task.held_out:
        raise ReplanError(f"The {HELD_OUT} wording is for tests, and {task.id} is for training.", "held_out")
    return Episode(task, **options)


def answer_to(episode: Episode, name: str, arguments: object, said: str, cut_off: bool) -> str:
    """To one call of a reply whose text is `said`. A server may have lifted the call from its thinking."""
    if not cut_off and still_thinking(said):
        return episode.refuse(IN_THINKING).text
    return episode.step(name, arguments, cut_off=cut_off).text

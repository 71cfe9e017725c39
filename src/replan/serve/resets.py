"""What a reset asks for, read before any task is proven."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from replan.core.errors import ReplanError, shown
from replan.core.task import is_held_out
from replan.core.wording import HELD_OUT
from replan.episode.options import EpisodeOptions
from replan.episode.wordings import require_wording
from replan.tasks.pack import Pack

_TASK_ARGUMENTS = ("task_id", "split", "index", "seed", "tier", "level", "live")
_OPTIONS = ("detail", "reward", "wording")
_KNOWN = {*_TASK_ARGUMENTS, *_OPTIONS, "episode_id", "resumable"}
_MOST_NAMED = 20


@dataclass(frozen=True)
class Reset:
    task_id: str
    options: EpisodeOptions
    episode_id: str
    resumable: bool
    unknown: list[str]  # no error, as trainers pass whole dataset rows


def read_reset(given: dict[str, Any], pack: Pack, options: EpisodeOptions) -> Reset:
    """An argument of None counts as left out."""
    sent = {name: value for name, value in given.items() if value is not None}
    task_id = pack.choose(**{name: sent[name] for name in _TASK_ARGUMENTS if name in sent})
    options = replace(options, **{name: sent[name] for name in _OPTIONS if name in sent})
    if "wording" in sent:
        require_fit_wording(pack, options.wording, pack.subset([task_id]).counts)
    return Reset(
        task_id=task_id,
        options=options,
        episode_id=_episode_id(sent.get("episode_id")),
        resumable=_resumable(sent.get("resumable", False), options),
        unknown=_named([name for name in sent if name not in _KNOWN]),
    )


def require_fit_wording(pack: Pack, wording: str, splits: Iterable[str]) -> None:
    """A server cannot tell a test from training, so it keeps the held-out wording off training tasks."""
    require_wording(pack.world, wording)
    if wording == HELD_OUT and not all(map(is_held_out, splits)):
        raise ReplanError(
            "The held-out wording is only for held-out tasks. Name a split, as eval.", "held_out"
        )


def _episode_id(given: object) -> str:
    if given is None:
        return str(uuid.uuid4())
    if not isinstance(given, str | int) or len(str(given)) > 255:
        raise ReplanError(f"episode_id must be text of at most 255 characters, not {shown(given)}.")
    return str(given)


def _resumable(given: object, options: EpisodeOptions) -> bool:
    if given not in (False, True):
        raise ReplanError(f"resumable must be true or false, not {shown(given)}.")
    if given and options.style != "tools":
        raise ReplanError("Only the tools style has resumable episodes.")
    return bool(given)


def _named(names: list[str]) -> list[str]:
    rest = len(names) - _MOST_NAMED
    return [name[:60] for name in names[:_MOST_NAMED]] + [f"and {rest} more"] * (rest > 0)

"""A Gymnasium environment whose observations and actions are text. Importing this registers each world."""

import string
from pathlib import Path
from typing import Any, NoReturn

import gymnasium
from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory

from replan.core.errors import ReplanError, unknown
from replan.episode.episode import Episode
from replan.episode.wordings import require_wording
from replan.integrations._common import PackPath, training_episode, training_options
from replan.tasks.loading import world_pack
from replan.tasks.selection import offered
from replan.worlds import WORLDS

__all__ = ["ReplanEnv"]

_CHOICES = ("task_id", "split", "tier", "index", "level", "live")
_MOST_OBSERVED = 2**31 - 1  # a full check of a large task has no bound of its own
_SAMPLED = 64  # characters


class _AnyText(Text):
    """Text in any alphabet, since places have their own names and programs print what they like."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return super().sample(mask if mask or probability else (_SAMPLED, None), probability)

    @property
    def is_np_flattenable(self) -> bool:
        return False


@create_shared_memory.register(_AnyText)
def _no_shared_memory(space: _AnyText, *_: object, **__: object) -> NoReturn:
    """Gymnasium then says to pass `shared_memory=False`, where it would fail at the first foreign letter."""
    raise gymnasium.error.CustomSpaceError("Text in any alphabet has no array to share.")


class ReplanEnv(gymnasium.Env[str, str]):
    """Episodes in the arena style: an action is a whole reply, and an observation the prompt or an answer.

    Parameters
    ----------
    pack, tasks
        Your own pack, and a file of the only ids to offer.
    split, tier, level, live
        Which tasks a reset draws from. Its `options` replace these, and may name a `task_id` or an `index`.
    options
        The episode's. The reward is "repaired" by default.
    """

    def __init__(
        self,
        world: str,
        *,
        pack: PackPath | None = None,
        tasks: PackPath | None = None,
        split: str | None = None,
        tier: str | None = None,
        level: int | None = None,
        live: bool = False,
        render_mode: None = None,
        **options: Any,
    ) -> None:
        if options.pop("style", "arena") != "arena":
            raise ReplanError("Gymnasium's actions are text, so it has only the arena style.", "no_style")
        self._options = training_options(options, "Gymnasium") | {"style": "arena"}
        self._pack = world_pack(world, pack)
        if tasks:
            self._pack = offered(self._pack, [split] if split else [], Path(tasks))
        self._choice: dict[str, Any] = {"split": split, "tier": tier, "level": level, "live": live}
        self._pack.choose(seed=0, **self._choice)  # so that a mistake shows now
        if "wording" in options:
            require_wording(self._pack.world, options["wording"])
        self.observation_space = _AnyText(_MOST_OBSERVED)
        self.action_space = _AnyText(self._pack.world.plan_format.most_call_bytes)
        self.episode: Episode | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """A seed gives the task that it gives on a server, and settles those of the resets that follow."""
        super().reset(seed=seed)
        choice = self._choice | (options or {})
        for name in choice:
            if name not in _CHOICES:
                raise unknown("option", name, _CHOICES)
        if choice.get("index") is None:
            choice["seed"] = int(self.np_random.integers(2**48)) if seed is None else seed
        self.episode = training_episode(self._pack.pick(**choice), self._options)
        return self.episode.prompt, _info(self.episode)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Only a dead end truncates. The budget of calls is part of the task, so its end is final."""
        if self.episode is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        step = self.episode.reply(action)
        truncated = self.episode.end_reason == "dead_end"
        return step.text, step.reward, step.done and not truncated, truncated, _info(self.episode)


def _info(episode: Episode) -> dict[str, Any]:
    """Each key keeps one type, as vector environments need."""
    return {
        "task_id": episode.task.id,
        "tier": episode.task.tier,
        "stage": episode.stage,
        "checks_left": episode.checks_left,
        "calls_left": episode.calls_left,
        "end_reason": episode.end_reason or "",
        "legal": episode.grade is not None and episode.grade.legal,
    }


for _world in WORLDS:
    gymnasium.register(f"replan/{_world}-v0", f"{__name__}:ReplanEnv", kwargs={"world": _world})

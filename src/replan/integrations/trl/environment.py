"""An episode in the shape of a TRL environment."""

import functools
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any

from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.core.wording import DEFAULT, HELD_OUT
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.policies import replanner_reward
from replan.episode.tools import PLAN_HELP, TOOL_HELP, tools_of
from replan.episode.wordings import require_wording
from replan.grading.rewards import RewardName
from replan.integrations._common import TRAINING_REWARD, PackPath, training_episode, training_options
from replan.tasks.cache import with_commits
from replan.tasks.loading import world_pack


@functools.lru_cache(maxsize=256)
def _yardstick(task: Task, reward: RewardName) -> float:
    return replanner_reward(with_commits(task), reward)


def _tool(name: str, **declared: object) -> Callable[..., str]:
    """A method that carries whatever keys the model wrote to the episode, which answers and counts them.

    TRL writes the tool's schema from the signature and the docstring, so those have only the `declared` ones.
    """

    def carry(self: "ReplanEnvironment", plan: object = None, /, **arguments: object) -> str:
        return self.episode.step(name, {"plan": plan} | arguments).text

    kind = Parameter.POSITIONAL_OR_KEYWORD
    shown = [Parameter(key, kind, annotation=hint) for key, hint in declared.items()]
    carry.__signature__ = Signature([Parameter("self", kind), *shown])  # type: ignore[attr-defined]
    carry.__name__, carry.__annotations__ = name, declared
    carry.__doc__ = TOOL_HELP[name] + "".join(f"\n\nArgs:\n    {key}: {PLAN_HELP}." for key in declared)
    return carry


class ReplanEnvironment:
    """One rollout at a time. TRL offers the model every public method but `reset` and `get_reward`."""

    episode: Episode  # from a reset on, for your own reward functions and logging

    def __init__(self, world: str, pack: PackPath | None, options: Mapping[str, Any]) -> None:
        self._pack = world_pack(world, pack)
        self._options = options

    def reset(self, /, **row: Any) -> str | None:
        """Start the task that a dataset row names, and return its prompt unless the row has it already."""
        vars(self).pop("episode", None)  # instances are pooled, and a rollout's reward must not outlive it
        # Validation shares the training's factory, so its rows must be able to ask for the tests' wording.
        asked = {"wording": HELD_OUT} if row.get("wording") == HELD_OUT else {}
        episode = training_episode(self._pack.pick(**_choice(row)), {**self._options, **asked})
        missing = _missing_prompt(episode, row)
        self.episode = episode
        return missing

    def get_reward(self) -> float | None:
        """None if the news left no legal plan. TRL then leaves the rollout out of its group."""
        if not hasattr(self, "episode"):
            raise ReplanError("There is no episode: call reset first.", "not_reset")
        return None if self.episode.dead_end else self.episode.reward

    def _recount(self, messages: Sequence[Mapping[str, Any]], cut_off: bool) -> None:
        """Play the rollout again if TRL hid from it what other routes count.

        TRL answers an unknown tool itself, and carries out a call that the token limit has cut short.
        """
        episode = self.episode
        calls = [
            (*_carried(**call["function"]), cut_off and message is messages[-1])
            for message in messages
            for call in message.get("tool_calls") or ()
        ]
        if episode.grade and any(cut or name is None for name, _, cut in calls):
            self.episode = Episode(episode.task, **{**self._options, "wording": episode.wording})
            for name, given, cut in calls:
                self.episode.step(name, given, cut_off=cut)

    def _mastery(self) -> float:
        """The reward for a curriculum, on the scale that its bar is set for.

        That is not a user's own function. Nor is it hindsight, which no live player has.
        """
        episode = self.episode
        if callable(self._options["reward"]):
            episode = Episode(episode.task, **{**self._options, "reward": TRAINING_REWARD})
            for turn in self.episode.history:
                episode.call(turn.tool, turn.plan)
        if not (episode.task.live and episode.reward):
            return episode.reward
        return episode.reward / max(episode.reward, _yardstick(episode.task, episode.options.reward) or 1)

    get_situation = _tool("get_situation")
    check_plan = _tool("check_plan", plan=list[dict[str, Any]])
    submit_plan = _tool("submit_plan", plan=list[dict[str, Any]])


def _carried(name: str, arguments: object, **_: object) -> tuple[str | None, object]:
    """A call, with no name if TRL could not carry it out."""
    return name if name in tools_of(EpisodeOptions()) and isinstance(arguments, dict) else None, arguments


def _choice(row: dict[str, Any]) -> dict[str, Any]:
    if row.get("task_id") is not None:
        return {"task_id": row["task_id"]}
    if row.get("index") is None and row.get("seed") is None:
        raise ReplanError(
            "A row needs a task_id, an index or a seed, or the rollouts of a group would get different "
            "tasks. task_dataset makes such rows.",
            "no_task",
        )
    keys = ("split", "index", "seed", "tier", "level", "live")
    return {key: row[key] for key in keys if row.get(key) is not None}


def _missing_prompt(episode: Episode, row: Mapping[str, Any]) -> str | None:
    messages = row.get("prompt") or []
    given = "\n\n".join(text for message in messages for text in _texts(message))
    if episode.instructions in given and episode.situation in given:
        return None
    parts = episode.instructions.rpartition("\n\n")[0], episode.situation, Episode(episode.task).situation
    if row.get("wording") not in (None, episode.wording) or any(part in given for part in parts):
        raise ReplanError(
            f"The row's prompt is not that of {episode.task.id} in this environment. "
            "Give task_dataset and environment_factory the same pack and options.",
            "other_prompt",
        )
    # TRL appends it to the last message with no separator.
    return f"\n\n{episode.prompt}" if messages and any(_texts(messages[-1])) else episode.prompt


def _texts(message: dict[str, Any]) -> list[str]:
    content = message["content"]
    return [content] if isinstance(content, str) else [block.get("text") or "" for block in content]


def environment_factory(
    world: str, pack: PackPath | None = None, **options: Any
) -> Callable[[], ReplanEnvironment]:
    """The `environment_factory` of one world. It takes `replan.Episode`'s options, and pays `repaired`.

    Examples
    --------
    >>> environment = environment_factory("port", reward="dense")()
    >>> prompt = environment.reset(split="starter", index=0)
    >>> answer = environment.submit_plan(environment.episode.task.reference.optimal_plan)
    >>> environment.get_reward()
    1.0
    """
    settings = training_options(options, "TRL")
    # The pack fails now if it cannot be opened. The factory holds only its name, and so pickles.
    require_wording(world_pack(world, pack).world, settings.get("wording", DEFAULT))
    return functools.partial(ReplanEnvironment, world, pack, settings)

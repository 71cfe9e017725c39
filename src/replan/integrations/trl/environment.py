"""An episode in the shape of a TRL environment."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any, Literal

from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.core.wording import DEFAULT, HELD_OUT
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.policies import replanner_reward
from replan.episode.programs import sandbox_text
from replan.episode.tools import CODE_HELP, PLAN_HELP, PROPOSED_HELP, TOOL_HELP, tools_of
from replan.episode.wordings import require_wording
from replan.grading.rewards import RewardName
from replan.integrations._common import TRAINING_REWARD, PackPath, training_episode, training_options
from replan.sandbox import run
from replan.tasks.cache import with_commits
from replan.tasks.loading import world_pack


@functools.lru_cache(maxsize=256)
def _yardstick(task: Task, reward: RewardName) -> float:
    return replanner_reward(with_commits(task), reward)


def _tool(name: str, key: str = "", hint: object = str, about: str = "") -> Callable[..., str]:
    """A method that carries whatever keys the model wrote to the episode, which answers and counts them.

    TRL writes the tool's schema from the signature and the docstring, so those have only the one `key`.
    """

    def carry(self: "ReplanEnvironment", value: object = None, /, **arguments: object) -> str:
        return self.episode.step(name, {key: value} | arguments).text

    declared, kind = {key: hint} if key else {}, Parameter.POSITIONAL_OR_KEYWORD
    shown = [Parameter(key, kind, annotation=hint)] if key else []
    carry.__signature__ = Signature([Parameter("self", kind), *shown])  # type: ignore[attr-defined]
    carry.__name__, carry.__annotations__ = name, declared
    carry.__doc__ = TOOL_HELP[name] + (f"\n\nArgs:\n    {key}: {about}" if key else "")
    return carry


def _in_thread(tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    @functools.wraps(tool)
    async def wait(self: "_ParallelEnvironment", /, *value: object, **arguments: object) -> str:
        async with self._turn:  # the calls of one reply keep their order
            return await asyncio.to_thread(functools.partial(tool, self, *value, **arguments))

    return wait


class ReplanEnvironment:
    """One rollout at a time. TRL offers the model every public method but `reset` and `get_reward`."""

    episode: Episode  # from a reset on, for your own reward functions and logging

    def __init__(self, world: str, pack: PackPath | None, options: Mapping[str, Any]) -> None:
        self._pack = world_pack(world, pack)
        self._options = dict(options)

    def reset(self, /, **row: Any) -> str | None:
        """Start the task that a dataset row names, and return its prompt unless the row has it already."""
        vars(self).pop("episode", None)  # instances are pooled, and a rollout's reward must not outlive it
        self._options["sandbox"] = functools.cache(run)  # so that `_recount` runs no program again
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
            (*_carried(tools_of(episode.options), **call["function"]), cut_off and message is messages[-1])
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
    check_plan = _tool("check_plan", "plan", list[dict[str, Any]], f"{PLAN_HELP}.")
    submit_plan = _tool("submit_plan", "plan", list[dict[str, Any]], f"{PLAN_HELP}.")


class _CodeEnvironment(ReplanEnvironment):
    """TRL finds the tools on the class, so those of code play need their own."""

    check_plan = _tool("check_plan", "plan", str, PROPOSED_HELP)
    submit_plan = _tool("submit_plan", "plan", str, PROPOSED_HELP)
    run_python = _tool("run_python", "code", str, CODE_HELP)


class _ParallelEnvironment(ReplanEnvironment):
    """TRL calls plain tools one at a time, and awaits all rollouts' coroutines at once."""

    def __init__(self, world: str, pack: PackPath | None, options: Mapping[str, Any]) -> None:
        super().__init__(world, pack, options)
        self._turn = asyncio.Lock()

    get_situation = _in_thread(_CodeEnvironment.get_situation)  # type: ignore[assignment]
    check_plan = _in_thread(_CodeEnvironment.check_plan)  # type: ignore[assignment]
    submit_plan = _in_thread(_CodeEnvironment.submit_plan)  # type: ignore[assignment]
    run_python = _in_thread(_CodeEnvironment.run_python)


def _carried(tools: Container[str], name: str, arguments: object, **_: object) -> tuple[str | None, object]:
    """A call, with no name if TRL could not carry it out."""
    return name if name in tools and isinstance(arguments, dict) else None, arguments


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
    found = _prompt_in(given, episode.task, episode.options)
    if found == "ours":
        return None
    if found == "another" or row.get("wording") not in (None, episode.wording):
        raise ReplanError(
            f"The row's prompt is not that of {episode.task.id} in this environment. "
            "Give task_dataset and environment_factory the same pack and options.",
            "other_prompt",
        )
    # TRL appends it to the last message with no separator.
    return f"\n\n{episode.prompt}" if messages and any(_texts(messages[-1])) else episode.prompt


@functools.lru_cache(maxsize=16)  # so that a group writes its prompt once
def _prompt_in(text: str, task: Task, options: EpisodeOptions) -> Literal["ours", "another", "none"]:
    episode = Episode(task, **vars(options))
    if not options.code and "run_python" in text and sandbox_text(task) in text:
        return "another"
    if episode.instructions in text and episode.situation in text:
        return "ours"
    rules, usual = episode.instructions.rpartition("\n\n")[0], Episode(task, prompted=False).situation
    return "another" if any(part in text for part in (rules, episode.situation, usual)) else "none"


def _texts(message: dict[str, Any]) -> list[str]:
    content = message["content"]
    return [content] if isinstance(content, str) else [block.get("text") or "" for block in content]


def environment_factory(
    world: str, pack: PackPath | None = None, *, parallel: bool = False, **options: Any
) -> Callable[[], ReplanEnvironment]:
    """The `environment_factory` of one world. It takes `replan.Episode`'s options, and pays `repaired`.

    `parallel` goes with `code`. It makes the tools coroutines, so that TRL runs many programs at once.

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
    if parallel and not settings.get("code"):
        raise ReplanError("parallel is for programs. Add code=True.", "no_code")
    kind = (
        _ParallelEnvironment if parallel else _CodeEnvironment if settings.get("code") else ReplanEnvironment
    )
    return functools.partial(kind, world, pack, settings)

"""Inspect AI tasks: `inspect eval replan/WORLD`. Inspect imports this module through its entry point."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams

from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.policies import replanner_reward
from replan.episode.shortening import is_shortened
from replan.episode.tools import tool_schema, tools_of
from replan.episode.wordings import require_wording
from replan.grading.rewards import RewardName
from replan.integrations._common import answer_to, episode_options
from replan.tasks.loading import world_pack
from replan.tasks.pack import source_checksum
from replan.tasks.selection import Selection
from replan.worlds import WORLDS

_OUTCOME = "replan:outcome"


@solver
def play(world: str, pack: str | None, options: dict[str, Any]) -> Solver:
    """Pass every call to the episode.

    Inspect's own tool loop would refuse plans that the episode reads, let malformed calls go uncounted, and
    cut long replies.
    """
    tasks, rules = world_pack(world, pack), EpisodeOptions(**options)
    # Inspect asks most providers for strict mode, which closes every object, so the plan travels as text.
    tools = [
        ToolInfo(
            name=name,
            description=text,
            parameters=ToolParams(**tool_schema(tasks.world, name, "text", rules)),
        )
        for name, text in tools_of(rules).items()
    ]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode = Episode(tasks[str(state.sample_id)], **options)
        while not episode.done:
            before, state.output = state.output, await get_model().generate(state.messages, tools)
            sent = sum(len(message.text) for message in state.messages if message.role != "assistant")
            sent -= sum(len(turn.answer) for turn in episode.history if turn.code)  # it may take few tokens
            if _broken_off(state.output) or is_shortened(sent, _read(state.output), _read(before)):
                _store(state, episode, unscored="provider_failure")
                break
            calls = state.output.message.tool_calls or []
            cut_off = state.output.stop_reason in ("max_tokens", "model_length")
            replies: list[ChatMessageTool | ChatMessageUser] = [
                await _answer(episode, call, state.output.completion, cut_off) for call in calls
            ]
            out_of_context = state.output.stop_reason == "model_length"
            if not calls and not out_of_context:
                step = episode.reply(state.output.completion, cut_off=cut_off)
                replies.append(ChatMessageUser(content=step.text))
            _store(state, episode)  # first, since adding a message raises at Inspect's message limit
            state.messages.extend([state.output.message, *replies])
            if out_of_context:
                break
        return state

    return solve


def _broken_off(output: ModelOutput) -> bool:
    """Whether the provider failed. Inspect calls the end of an aborted reply `unknown`."""
    blank = not (output.completion or output.message.tool_calls)
    return output.stop_reason == "content_filter" or (
        output.stop_reason == "unknown" and bool(blank or output.error)
    )


def _read(output: ModelOutput) -> int:
    """The tokens of the request, cached or not."""
    usage = output.usage or ModelUsage()
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


async def _answer(episode: Episode, call: ToolCall, said: str, cut_off: bool) -> ChatMessageTool:
    """In a thread, since a program takes seconds."""
    # Of arguments that it could not parse, Inspect keeps only its complaint, which is no JSON either.
    arguments = call.parse_error or call.arguments
    text = await anyio.to_thread.run_sync(answer_to, episode, call.function, arguments, said, cut_off)
    return ChatMessageTool(content=text, tool_call_id=call.id, function=call.function)


def _store(state: TaskState, episode: Episode, unscored: str | None = None) -> None:
    outcome = {
        "unscored": unscored or ("dead_end" if episode.dead_end else None),
        "reward": episode.reward,
        "end_reason": episode.end_reason,
        "checks_used": episode.checks_used,
        "calls_used": episode.calls_used,
        "grade": episode.grade_fields(),
    }
    state.store.set(_OUTCOME, outcome)


@scorer(metrics=[mean(), stderr(cluster="group")])
def episode_reward() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        # A limit may stop a sample before its first call.
        outcome: dict[str, Any] = state.store.get(_OUTCOME, {"reward": 0.0})
        if why := outcome.get("unscored"):
            return Score.unscored(reason=why, explanation=why, metadata=outcome)
        return Score(value=outcome["reward"], explanation=outcome.get("end_reason"), metadata=outcome)

    return score


@scorer(metrics=[mean()])
def replanner(world: str, pack: str | None, reward: RewardName) -> Scorer:
    """What that policy earns on the same live tasks, where hindsight's 1.0 may be out of reach."""
    tasks = world_pack(world, pack)

    async def score(state: TaskState, target: Target) -> Score:
        outcome: dict[str, Any] = state.store.get(_OUTCOME, {})
        if why := outcome.get("unscored"):  # so that both means are of the same tasks
            return Score.unscored(reason=why)
        return Score(value=replanner_reward(tasks[str(state.sample_id)], reward))

    return score


def _sample(episode: Episode) -> Sample:
    played = episode.task
    about = {
        "tier": played.tier,
        "group": played.world.group(played.whole.public),
        "wording": episode.wording,
    }
    return Sample(id=played.id, input=episode.prompt, metadata=about)


def _register(world: str) -> None:
    @task(name=world)
    def world_task(
        split: str | None = None,
        tier: str | None = None,
        tasks: str | None = None,
        pack: str | None = None,
        system: str | None = None,
        level: int | None = None,
        seed: int | None = None,
        count: int | None = None,
        live: bool = False,
        **options: Any,
    ) -> Task:
        rules = episode_options(options, "Inspect")
        require_wording(WORLDS[world], rules.wording)
        listed = None if tasks is None else Path(tasks)
        chosen = Selection(
            split=split, tier=tier, tasks=listed, level=level, first_seed=seed, count=count, live=live
        ).for_testing(world_pack(world, pack))
        episodes = [Episode(each, **options) for each in chosen]
        yardstick = [replanner(world, pack, rules.reward)] if any(it.task.live for it in episodes) else []
        return Task(
            dataset=MemoryDataset(list(map(_sample, episodes)), name=world),
            solver=play(world, pack, asdict(rules)),
            scorer=[episode_reward(), *yardstick],
            config=GenerateConfig(system_message=system),
            version=f"{chosen.world.rules_version}.{max(each.prompt_version for each in episodes)}",
            metadata={"pack_checksum": source_checksum(chosen)},
        )


for _world in WORLDS:
    _register(_world)

"""Inspect AI tasks: `inspect eval replan/WORLD`. Inspect imports this module through its entry point."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageTool, ChatMessageUser, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams

from replan.core.episode import Episode, Step
from replan.core.errors import ReplanError
from replan.core.grading import RewardName
from replan.core.options import EpisodeOptions, Style
from replan.core.replies import TOOLS, tool_schema
from replan.core.task_list import read_task_list
from replan.core.world import Detail
from replan.integrations._common import level_ids, require_tools_style
from replan.worlds import WORLDS, world_pack

_OUTCOME = "replan:outcome"


@solver
def play(world: str, pack: str | None, options: dict[str, Any]) -> Solver:
    """Pass every call to the episode.

    Inspect's own tool loop would refuse plans that the episode reads, let malformed calls go uncounted, and
    cut long replies.
    """
    tasks = world_pack(world, pack)
    # Inspect asks most providers for strict mode, which closes every object, so the plan travels as text.
    tools = [
        ToolInfo(name=name, description=text, parameters=ToolParams(**tool_schema(tasks.world, name, "text")))
        for name, text in TOOLS.items()
    ]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode = Episode(tasks[str(state.sample_id)], **options)
        while not episode.done:
            state.output = await get_model().generate(state.messages, tools)
            calls = state.output.message.tool_calls or []
            cut_off = state.output.stop_reason in ("max_tokens", "model_length")
            replies: list[ChatMessageTool | ChatMessageUser] = [
                ChatMessageTool(
                    content=_answer(episode, call, cut_off and call is calls[-1]).text,
                    tool_call_id=call.id,
                    function=call.function,
                )
                for call in calls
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


def _answer(episode: Episode, call: ToolCall, cut_off: bool) -> Step:
    # Of arguments that it could not parse, Inspect keeps only its complaint, which is no JSON either.
    return episode.step(call.function, call.parse_error or call.arguments, cut_off=cut_off)


def _store(state: TaskState, episode: Episode) -> None:
    outcome = {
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
        return Score(value=outcome["reward"], explanation=outcome.get("end_reason"), metadata=outcome)

    return score


def _register(world: str) -> None:
    @task(name=world)
    def world_task(
        split: str | None = None,
        tier: str | None = None,
        tasks: str | None = None,
        pack: str | None = None,
        reward: RewardName = "standard",
        style: Style = "tools",
        detail: Detail = "compact",
        max_checks: int | None = None,
        max_calls: int | None = None,
        level: int | None = None,
        seed: int | None = None,
        count: int | None = None,
        live: bool = False,
    ) -> Task:
        options = EpisodeOptions(
            reward=reward, style=style, detail=detail, max_checks=max_checks, max_calls=max_calls
        )
        settings = asdict(require_tools_style(options, "Inspect"))
        opened = world_pack(world, pack)
        if level is None and (seed is not None or count is not None or live):
            raise ReplanError("seed, count and live need a level. The shipped live tasks are split=live.")
        if level is not None and (split or tier or tasks):
            raise ReplanError("A level's tasks are generated, so it takes no split, tier or tasks.")
        if level is None:
            split = split or (None if tasks else "starter" if tier == "starter" else "eval")
            ids = (opened if tasks is None else opened.subset(read_task_list(Path(tasks)))).ids(split, tier)
        else:
            ids = level_ids(opened.world, level, seed, count, live)
        samples = [
            Sample(
                id=found.id,
                input=Episode(found, **settings).prompt,
                metadata={"tier": found.tier, "group": found.world.group(found.public)},
            )
            for found in map(opened.pick, ids)
        ]
        return Task(
            dataset=MemoryDataset(samples, name=world),
            solver=play(world, pack, settings),
            scorer=episode_reward(),
            version=f"{opened.world.rules_version}.{opened.world.prompt_version}",
            metadata={"pack_checksum": opened.for_split(split).manifest.checksum},
        )


for _world in WORLDS:
    _register(_world)

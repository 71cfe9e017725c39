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
from replan.core.grading import RewardName
from replan.core.options import EpisodeOptions, Style
from replan.core.replies import CUT_OFF, NO_CALL, TOOLS, tool_schema
from replan.core.task_list import read_task_list
from replan.core.world import Detail
from replan.integrations._common import require_tools_style
from replan.worlds import WORLDS, world_pack

_OUTCOME = "replan:outcome"


@solver
def play(world: str, pack: str | None, options: dict[str, Any]) -> Solver:
    """Pass every call to the episode.

    Inspect's own tool loop would refuse plans that the episode reads, let malformed calls go uncounted, and
    cut long replies.
    """
    tasks = world_pack(world, pack)
    tools = [
        ToolInfo(name=name, description=text, parameters=ToolParams(**tool_schema(tasks.world, name)))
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
                replies.append(ChatMessageUser(content=episode.refuse(NO_CALL).text))
            _store(state, episode)  # first, since adding a message raises at Inspect's message limit
            state.messages.extend([state.output.message, *replies])
            if out_of_context:
                break
        return state

    return solve


def _answer(episode: Episode, call: ToolCall, cut_off: bool) -> Step:
    if cut_off:  # some APIs close the brackets, and half a plan must not pass for whole
        return episode.refuse(CUT_OFF)
    if call.parse_error:
        return episode.refuse("The arguments of the call are not valid JSON.")
    return episode.call(call.function, call.arguments.get("plan"))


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
    ) -> Task:
        options = EpisodeOptions(
            reward=reward, style=style, detail=detail, max_checks=max_checks, max_calls=max_calls
        )
        settings = asdict(require_tools_style(options, "Inspect"))
        opened = world_pack(world, pack)
        split = split or (None if tasks else "eval")
        chosen = opened if tasks is None else opened.subset(read_task_list(Path(tasks)))
        samples = [
            Sample(
                id=found.id,
                input=Episode(found, **settings).prompt,
                metadata={"tier": found.tier, "group": found.world.group(found.public)},
            )
            for found in (chosen[task_id] for task_id in chosen.ids(split, tier))
        ]
        return Task(
            dataset=MemoryDataset(samples, name=world),
            solver=play(world, pack, settings),
            scorer=episode_reward(),
            version=f"{opened.world.rules_version}.{opened.world.prompt_version}",
            metadata={"pack_checksum": opened.manifest.checksum},
        )


for _world in WORLDS:
    _register(_world)

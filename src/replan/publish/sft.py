"""Conversations that check and then submit the optimal plan, as a warm start."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from replan.core.episode import Episode
from replan.core.errors import ReplanError
from replan.core.files import replacing
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.replies import compact, function_tools
from replan.core.task import Task
from replan.publish.licences import licence_lines
from replan.publish.splits import training_tasks

Message = dict[str, Any]


def write_sft(path: Path, pack: Pack, ids: list[str], options: EpisodeOptions) -> None:
    if options.checks < 1 or options.calls < 2:
        raise ReplanError("A conversation checks and then submits, so it needs at least 1 check and 2 calls.")
    shared: dict[str, Any] = {"licence": " ".join(licence_lines(pack))}
    if options.style == "tools":
        shared["tools"] = function_tools(pack.world)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as lines:
        for task in training_tasks(pack, ids):
            row = {"messages": _conversation(task, options), "task_id": task.id}
            print(compact(row | shared), file=lines)


def _conversation(task: Task, options: EpisodeOptions) -> list[Message]:
    episode = Episode(task, **asdict(options))
    turn = _tool_turn if options.style == "tools" else _arena_turn
    messages = [{"role": "user", "content": episode.prompt}]
    messages += turn(episode, "check_plan") + turn(episode, "submit_plan")
    if episode.reward != 1.0:
        raise ReplanError(
            f"The stored plan of {task.id} scores {episode.reward:.4f}, not 1: rebuild the pack."
        )
    if options.style == "arena":
        return messages[:-1]
    # A trainer that has no signal for the end stops a rollout at the first reply without a call.
    return [*messages, {"role": "assistant", "content": "The plan is submitted."}]


def _tool_turn(episode: Episode, tool: str) -> list[Message]:
    plan = episode.task.reference.optimal_plan
    call_id = f"call{episode.calls_used:05}"  # Mistral's template wants nine letters or digits
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": {"plan": plan}}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "name": tool, "content": episode.call(tool, plan).text},
    ]


def _arena_turn(episode: Episode, tool: str) -> list[Message]:
    plan = episode.task.reference.optimal_plan
    return [
        {"role": "assistant", "content": compact({"tool": tool, "plan": plan})},
        {"role": "user", "content": episode.call(tool, plan).text},
    ]

"""For verl and other trainers that take one reply: a prompt that asks for the plan, and its score."""

import re
from collections.abc import Mapping
from typing import Any

from replan.core.episode import Episode
from replan.core.errors import ReplanError
from replan.core.grading import RewardName
from replan.core.replies import GOAL, compact
from replan.core.task import Task
from replan.core.world import Detail
from replan.integrations._common import PackPath
from replan.worlds import world_pack

__all__ = ["compute_score"]

SOURCE_PREFIX = "replan/"

_LIST_OF_ENTRIES = re.compile(r"\[\s*\{")  # a [] or a [2] in prose is no plan


def single_turn_prompt(task: Task, detail: Detail) -> str:
    world, public = task.world, task.public
    how_to_reply = (
        f"{GOAL} You have one reply and no tools. End it with the whole plan in a code block, as in:\n"
        f"```json\n{compact(world.example_plan(public))}\n```"
    )
    return "\n\n".join([world.rules_text(public), how_to_reply, world.situation_text(public, detail)])


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    reward: RewardName | None = None,
    pack: PackPath | None = None,
    thinking: bool = False,
    **_: Any,
) -> float:
    """The reward for the plan in a reply to a row of `replan export --prompts`.

    No reply makes it raise. A row that cannot be graded does, because a score of 0 would hide that.
    `reward` and `pack` replace what the row says. Set `thinking` if the chat template opens `<think>` itself.
    """
    row = extra_info or {}
    tasks = world_pack(data_source.removeprefix(SOURCE_PREFIX), pack or row.get("pack") or None)
    if row.get("pack_checksum") not in (None, tasks.manifest.checksum):
        raise ReplanError(
            "These prompts come from another pack. Export them again, or pass theirs as `pack`."
        )
    episode = Episode(tasks[ground_truth], reward=reward or row.get("reward") or "standard")
    return episode.submit(final_plan("<think>" * thinking + solution_str)).reward


def final_plan(reply: str) -> str | None:
    """The one plan that a reply stands by: its last code block, or else its only list of entries.

    Thinking is no answer, and no earlier draft stands in for a last one that was cut off.
    """
    answer = reply.rpartition("</think>")[2]
    if "<think>" in answer:
        return None
    *before, after = answer.split("```")
    if before:
        return None if len(before) % 2 else f"```{before[-1]}```"
    start, end = _LIST_OF_ENTRIES.search(after), after.rfind("]")
    if start is None:
        return after
    return None if "[" in after[end:] else after[start.start() : end + 1]

"""For verl and other trainers that take one reply: a prompt that asks for the plan, and its score."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

from replan.core.errors import ReplanError, require_type
from replan.core.plans import PlanFormat, compact, final_plan, without_thinking
from replan.core.task import Task
from replan.episode.calls import PROPOSED
from replan.episode.episode import Episode
from replan.episode.programs import sandbox_text
from replan.episode.tools import GOAL
from replan.episode.wordings import wordings
from replan.grading.grade import Reward
from replan.integrations._common import TRAINING_REWARD, PackPath
from replan.tasks.ahead import each_proven
from replan.tasks.ids import is_generated
from replan.tasks.loading import world_pack
from replan.worlds import WORLDS

__all__ = ["compute_score"]

SOURCE_PREFIX = "replan/"
AGENT_NAME = "replan"  # of the loop in verl_loop.py

_NOTHING_MORE = re.compile(r"(?:[\s}]|<[^<>\s]+>)*")  # a wrapper's brace or tag, or a reply's last token


def single_turn_prompt(episode: Episode) -> str:
    world, public = episode.task.world, _without_news(episode.task).public
    example = compact(world.example_plan(public))
    if episode.options.code:
        how_to_reply = (
            f"{GOAL} You have one reply and no tools. End it with a Python program in a code block, and "
            "write nothing after that. The program reads the dict `task`, and calls `propose(plan)` with a "
            f"whole plan such as {example}. Its last proposal is submitted, even if it fails or runs out of "
            f"its {episode.options.code_seconds:g} seconds, which `seconds_left()` counts down. "
            f"{sandbox_text(episode.task)}"
        )
    else:
        how_to_reply = (
            f"{GOAL} You have one reply and no tools. End it with the whole plan in a code block, and write "
            f"nothing after that, as in:\n```json\n{example}\n```"
        )
    rules = wordings(world)[episode.wording].rules_text(public, False)
    return "\n\n".join([rules, how_to_reply, episode.situation])


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    reward: Reward | None = None,
    pack: PackPath | None = None,
    thinking: bool = False,
    **_: Any,
) -> float:
    """The reward for the plan that ends a reply to a row of `replan export --prompts`.

    If the row has `code`, the reply ends with a program, and the plan is the last that this proposes.
    No reply makes it raise. A row that cannot be graded does, because a score of 0 would hide that.
    `reward` and `pack` replace what the row says. `thinking` says that the chat template opened the thinking.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> compute_score("replan/port", "I have no plan.", task.id)
    0.0
    """
    require_type(solution_str, str, "solution_str", "the reply as text")
    row = extra_info or {}
    task = _without_news(row_task(data_source, ground_truth, row, pack))
    episode = Episode(task, reward=reward or row.get("reward") or TRAINING_REWARD, **code_options(row))
    opened = "<think>" if thinking or row.get("thinking") else ""
    answer = _answer(opened + solution_str, task.world.plan_format)
    if episode.options.code and answer:
        episode.run_python(answer)
        answer = PROPOSED
    return episode.call("submit_plan", answer).reward


def code_options(row: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an `extra_info`. Joined with a file that has code, a row without it has nulls there."""
    return {name: row[name] for name in ("code", "code_seconds") if row.get(name) is not None}


def _answer(reply: str, form: PlanFormat) -> str | None:
    """Unless thinking is seen to end, the template may have opened it, so a plan amid text is a draft."""
    plan = final_plan(reply, form)
    if plan and without_thinking(reply) == reply and not _NOTHING_MORE.fullmatch(reply.rpartition(plan)[2]):
        return None
    return plan


def row_task(data_source: str, task_id: str, row: Mapping[str, Any], pack: PackPath | None) -> Task:
    """The task of an exported row, whose `extra_info` is `row`."""
    require_type(data_source, str, "data_source", 'text, as in "replan/rail"')
    tasks = world_pack(data_source.removeprefix(SOURCE_PREFIX), pack or row.get("pack") or None)
    if row.get("pack_checksum") not in (None, "", tasks.manifest.checksum):
        raise ReplanError(
            "These prompts come from another pack. Export them again, or pass theirs as `pack`.", "other_pack"
        )
    return tasks[task_id]


def prove_rows(rows: Iterable[Mapping[str, Any]], loaders: int) -> None:
    """Put these rows' generated tasks in the cache, where the processes that play and score them look."""
    wanted = []
    for row in rows:
        if row["data_source"].startswith(SOURCE_PREFIX) and not row["extra_info"].get("pack_checksum"):
            world = WORLDS[row["data_source"].removeprefix(SOURCE_PREFIX)]
            if is_generated(world, task_id := row["reward_model"]["ground_truth"]):
                wanted.append((world, task_id))
    deque(each_proven(wanted, ranks=loaders), maxlen=0)


def _without_news(task: Task) -> Task:
    if task.live:
        raise ReplanError(
            f"{task.id} is live: its news answers a submit, and a single reply gets no answer. "
            "Export it with --episodes.",
            "live_task",
        )
    return task

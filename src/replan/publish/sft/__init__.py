"""Conversations that check and then submit the best plan, as a warm start."""

from collections.abc import Sequence
from pathlib import Path

from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.episode.options import EpisodeOptions
from replan.episode.policies import REPLANNER, stage_plan
from replan.publish.sft.dialogue import Dialogue
from replan.publish.sft.repairs import repair_a_draft
from replan.publish.sft.writing import Written, write_dialogues
from replan.tasks.pack import Pack
from replan.tasks.selection import require_training


def write_sft(
    path: Path,
    packs: Sequence[Pack],
    options: EpisodeOptions,
    repairs: bool = False,
    *,
    turns: bool = False,
    model: str | None = None,
) -> Written:
    """Write a conversation for each task. With `repairs`, each repairs a planted draft first.

    A live task is played stage by stage, and passed over if the news leaves the replanner no legal plan.
    """
    checks = 2 if repairs else 1
    if options.checks < checks or options.calls <= checks:
        what = "checks a draft and its repair" if repairs else "checks"
        least = f"{checks} check{'s' * repairs} and {checks + 1} calls"
        message = f"A conversation {what} and then submits, so it needs at least {least}."
        raise ReplanError(message, "out_of_range")
    tasks = [require_training(task) for pack in packs for task in pack]
    dialogues = (_played(task, options, repairs) for task in tasks)
    return write_dialogues(path, packs, filter(None, dialogues), turns or repairs, model)


def _played(task: Task, options: EpisodeOptions, repairs: bool) -> Dialogue | None:
    if task.world.too_long(task.public):
        message = f"{task.id} is too long for a prompt, so only a run with code can show how to plan it."
        raise ReplanError(message, "too_long")
    dialogue = Dialogue(task, options)
    episode = dialogue.episode
    while not episode.done:
        best = stage_plan(episode, REPLANNER)
        if repairs:
            repair_a_draft(dialogue, best)
        else:
            dialogue.ask("check_plan", best)
            dialogue.ask("submit_plan", best)
    if not task.live and episode.reward != 1.0:
        raise ReplanError(
            f"The stored plan of {task.id} scores {episode.reward:.4f}, not 1: rebuild the pack.",
            "not_optimal",
        )
    return dialogue if episode.grade and episode.grade.legal else None

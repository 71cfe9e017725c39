"""A model's own good episodes, from a run of `replan eval`, as conversations to train on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from replan.core.errors import ReplanError, shown
from replan.episode.calls import PROPOSED
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.api import load_run
from replan.evaluate.run.log import EpisodeLog, LoggedCall
from replan.publish.sft.dialogue import Dialogue
from replan.publish.sft.writing import Written, write_dialogues
from replan.tasks.selection import require_training


def write_sft_from_run(
    path: Path, world: str, folder: Path, min_reward: float, *, turns: bool = False, model: str | None = None
) -> Written:
    """Write the episodes that earn at least `min_reward` under the run's reward.

    Each is played again, so its prompt and answers are today's, but for its programs' output. One that
    has a malformed or cut-off reply is passed over, since a model would learn that too.
    """
    if not 0 <= min_reward <= 1:
        raise ReplanError(f"--min-reward must be from 0 to 1, not {shown(min_reward)}.", "out_of_range")
    run = load_run(folder)
    if run.header.world != world:
        raise ReplanError(f"{folder} is a run of {shown(run.header.world)}, not of {world}.", "other_world")
    for task_id in run.header.tasks:
        require_training(run.pack[task_id])
    return write_dialogues(path, [run.pack], _good(run, min_reward), turns, model)


def _good(run: GradedRun, min_reward: float) -> Iterator[Dialogue]:
    for log in run:
        if log.end == "submitted" and _well_formed(log):
            dialogue = _replayed(run, log)
            episode = dialogue.episode
            if episode.grade and episode.reward >= min_reward and not any(t.problem for t in episode.history):
                yield dialogue


def _well_formed(log: EpisodeLog) -> bool:
    whole = all(reply.calls and not reply.cut_off for reply in log.replies)
    return whole and all(call.tool and not call.problem for call in log.calls)


def _replayed(run: GradedRun, log: EpisodeLog) -> Dialogue:
    options = replace(run.header.options, wording=log.wording)
    ran = [(call.plan, call.answer) for call in log.calls if call.code is not None]
    dialogue = Dialogue(run.pack[log.task_id], options, run.header.sampling.system, ran)
    for reply in log.replies:
        if options.style == "tools":
            asked = [(call.tool or "", _given(call)) for call in reply.calls]
            dialogue.call(asked, reply.text, reply.reasoning)
        else:
            dialogue.reply(reply.text, reply.reasoning)
    return dialogue


def _given(call: LoggedCall) -> object:
    """The argument of a call. Chat templates take a plan as objects."""
    if call.code is not None or call.proposed:
        return call.code or PROPOSED
    with suppress(ValueError, RecursionError):
        return call.plan and json.loads(call.plan)
    return call.plan

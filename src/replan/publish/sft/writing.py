"""Conversations as JSON Lines, and what a trainer must know to take them whole."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from replan.core.errors import ReplanError
from replan.core.plans import compact
from replan.episode.tools import function_tools
from replan.files.writing import replacing
from replan.publish.licences import licence_lines
from replan.publish.sft.dialogue import Dialogue
from replan.publish.sft.template import ChatTemplate, estimated_length
from replan.tasks.pack import Pack


@dataclass
class Written:
    tiers: Counter[str] = field(default_factory=Counter)  # of conversations
    rows: int = 0
    max_length: int = 0  # tokens that hold the longest row
    lost: Counter[str] = field(default_factory=Counter)  # rows in which the model's template drops each part


def write_dialogues(
    path: Path, packs: Sequence[Pack], dialogues: Iterable[Dialogue], turns: bool, model: str | None
) -> Written:
    """Write a row for each conversation, or with `turns` for each reply, and try them on a `model`."""
    template = ChatTemplate(model) if model else None
    licences, written = {pack.world: " ".join(licence_lines(pack)) for pack in packs}, Written()
    with replacing(path) as new, new.open("w", encoding="utf-8", errors="replace", newline="\n") as lines:
        for dialogue in dialogues:
            task = dialogue.episode.task
            tools = function_tools(task.world, "plain", dialogue.episode.options)
            offered = {"tools": tools} if dialogue.episode.options.style == "tools" else {}
            for said in dialogue.turns() if turns else [dialogue.whole()]:
                row = {**said, "task_id": task.id, "licence": licences[task.world], **offered}
                lines.write(compact(row) + "\n")
                length = template.length(row) if template else estimated_length(row)
                written.rows, written.max_length = written.rows + 1, max(written.max_length, length)
                written.lost.update(template.lost(row) if template else ())
            written.tiers[task.tier] += 1
        if not written.rows:
            raise ReplanError(f"No episode is good enough, so {path} was not written.", "nothing_to_write")
    return written

"""How a task and a grade show in a notebook. Names come from users' files, so all text is escaped."""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING, Any, Self

from replan.core.errors import ReplanError
from replan.core.fitting import fit

if TYPE_CHECKING:
    from replan.core.grading import Grade
    from replan.core.task import Task
    from replan.core.verdict import Verdict

_LISTED_TOKENS = 800


class Charted:
    """A result that remembers its task for the chart alone: the task is in no field, copy or pickle."""

    __slots__ = ("_task",)

    def _of(self, task: Task) -> Self:
        object.__setattr__(self, "_task", type(task)(task.world, task.public))
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


def task_html(task: Task) -> str:
    """The situation, and the chart of doing nothing. It shows no answer, and no news that is to come."""
    situation = task.world.situation_text(task.public, "compact")
    return (
        f"<p><b>{escape(task.id)}</b> ({escape(f'{task.world.name}, {task.split}, {task.tier}')})</p>"
        f"{_chart(task, task.world.simulate(task.public, []))}"
        f'<pre style="white-space: pre-wrap">{escape(situation)}</pre>'
    )


def grade_html(grade: Grade, task: Task | None) -> str:
    outcome = f"Legal, cost {grade.cost}" if grade.legal else "Illegal"
    breaks = fit([*grade.problems, *(violation.text for violation in grade.violations)], _LISTED_TOKENS)
    listed = "".join(f"<li>{escape(line)}</li>" for line in breaks)
    chart = _chart(task, grade.verdict) if task and grade.verdict else ""
    return f"<p><b>{outcome}.</b> Reward {grade.reward:.4f}.</p><ul>{listed}</ul>{chart}"


def _chart(task: Task, verdict: Verdict) -> str:
    """As an image, since an inline SVG's styles would reach the rest of the notebook."""
    with suppress(ReplanError):  # a world need not draw
        svg = b64encode(task.world.chart(task.public, verdict).encode()).decode()
        return (
            f'<img alt="The plan as a chart" style="max-width: 100%" src="data:image/svg+xml;base64,{svg}">'
        )
    return ""

"""Making a nearby legal plan of an illegal one, with the simulator as the judge of every repair."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from replan.core.plans import Plan, read_plan
from replan.core.task import Task
from replan.core.verdict import Verdict

ANEW = math.inf  # the distance of something that the repair had to plan by itself


class Change(NamedTuple):
    """What a repair did to one of the things that a task plans."""

    subject: str
    distance: float  # how far it was moved, where a number off by one is 1
    text: str


class Mended(NamedTuple):
    """A world's repair: a legal plan, and one change for each subject that it treats differently."""

    plan: Plan
    changes: Sequence[Change]


@dataclass(frozen=True)
class Repair:
    """The legal plan that `repair` made.

    Attributes
    ----------
    plan, cost
        Both are None if no legal plan was found.
    changes
        A sentence for each change, or one that says that nothing was found. Empty if the plan was legal.
    """

    plan: Plan | None
    cost: int | None
    changes: tuple[str, ...] = ()


def repair(task: Task, plan: object) -> Repair:
    """The nearby legal plan that a dispatcher would make of a plan."""
    entries = read_plan(plan)
    verdict = task.world.simulate(task.public, entries)
    if verdict.legal:
        return Repair(entries, verdict.cost)  # type: ignore[arg-type]
    if (found := mend(task, entries)) is None:
        return Repair(None, None, ("No legal plan was found near this one.",))
    mended, outcome = found
    left_out = [f"{problem} It is left out." for problem in verdict.problems]
    return Repair(mended.plan, outcome.cost, (*left_out, *(change.text for change in mended.changes)))


def mend(task: Task, entries: list[object]) -> tuple[Mended, Verdict] | None:
    """The world's repair and its verdict. None unless it is legal, so a faulty repair is never paid."""
    mended = task.world.repair(task.public, entries)
    if mended is None:
        return None
    verdict = task.world.simulate(task.public, list(mended.plan))
    return (mended, verdict) if verdict.legal else None

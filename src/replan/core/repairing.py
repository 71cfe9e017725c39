"""Making a nearby legal plan of an illegal one, with the simulator as the judge of every repair."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple, cast

from replan.core.plans import Plan, read_plan
from replan.core.task import Task, require_task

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

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> replan.repair(task, task.reference.optimal_plan).changes
    ()
    """

    plan: Plan | None
    cost: int | None
    changes: tuple[str, ...] = ()


def repair(task: Task, plan: object) -> Repair:
    """The nearby legal plan that a dispatcher would make of a plan. A legal plan comes back unchanged.

    It is deterministic, needs no solver and never reads the reference. A live task is taken with all its
    news known. An unreadable plan raises `ReplanError`.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> first, *others = task.reference.optimal_plan
    >>> mended = replan.repair(task, [first | {"berth_hour": 9}, *others])
    >>> mended.cost, mended.changes
    (0, ('Ship 0 gets hour 10 instead of 9.',))
    """
    require_task(task)
    task, entries = task.whole, read_plan(plan)
    verdict = task.world.simulate(task.public, entries)
    if verdict.legal:
        return Repair(cast(Plan, deepcopy(entries)), verdict.cost)
    if (found := mend(task, entries)) is None:
        return Repair(None, None, ("No legal plan was found near this one.",))
    mended, cost = found
    left_out = [f"{problem} It is left out." for problem in verdict.problems]
    return Repair(mended.plan, cost, (*left_out, *(change.text for change in mended.changes)))


def mend(task: Task, entries: list[object]) -> tuple[Mended, int] | None:
    """The world's repair and its cost. None unless it is legal, so that a faulty repair is never paid."""
    mended = task.world.repair(task.public, entries)
    if mended is None:
        return None
    verdict = task.world.simulate(task.public, list(mended.plan))
    return (mended, verdict.cost) if verdict.legal else None

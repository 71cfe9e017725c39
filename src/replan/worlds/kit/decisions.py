"""Keeping the drafts that need a decision: those that no rule of thumb settles.

Generators keep or drop drafts by this, so it may not change.
"""

from collections.abc import Callable, Iterable
from typing import Any

from replan.core.drawer import DroppedError
from replan.core.plans import Plan
from replan.core.task import Task

GAP_K_EACH = 2  # for each train or ship, so that a small task's reward is as sharp as a large one's

Policy = Callable[[Any], Plan]


def is_far(cost: float, best: int, scale: int, gap: int) -> bool:
    """Whether a cost misses the best by `gap` percent of the reward's scale."""
    return 100 * (cost - best) >= gap * scale


def most_missed(cost: int, floor: int, gap_k: int, gap: int) -> int:
    """The highest optimum that a cost `misses`."""
    return (100 * cost + gap * (floor - gap_k)) // (100 + gap)


def misses(task: Task, cost: float, gap: int) -> bool:
    """`is_far` from a proven task's optimum."""
    best = task.costs.optimal_cost
    return is_far(cost, best, best - task.costs.floor_cost + task.world.gap_k(task.public), gap)


def require_misses(task: Task, policies: Iterable[Policy], gap: int) -> None:
    """Drop a task unless each policy ends illegally or far from the optimum. Put the best of them first."""
    for policy in policies:
        if (cost := _played(task, policy)) is not None and not misses(task, cost, gap):
            raise DroppedError("a rule of thumb settles it")


def _played(task: Task, policy: Policy) -> int | None:
    """The cost that a policy ends with, planning again at each piece of news."""
    world, known = task.world, task.public
    for news in (*task.news, None):
        plan: list[object] = list(policy(known))
        if not (verdict := world.simulate(known, plan)).legal:
            return None
        if news:
            known = world.live().advance(known, plan, news)
    return int(verdict.cost)

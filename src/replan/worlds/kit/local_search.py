"""A fixed, weak local search.

Generators keep or drop drafts by the gap that it leaves, so neither it nor a world's moves may change.
"""

import math
from collections.abc import Iterator

from replan.core.drawer import DroppedError
from replan.core.plans import Plan
from replan.core.task import Task
from replan.core.verdict import Verdict
from replan.worlds.kit.decisions import misses


def descent(task: Task, plan: Plan) -> Iterator[tuple[Plan, float]]:
    """The plan and its cost, and then each cheaper legal one that the world's moves, taken in turn, give."""
    world, public = task.world, task.public
    verdict = world.simulate(public, list(plan))
    yield plan, _cost(verdict)
    moves = list(world.generator().moves(public))
    turn = failures = 0
    while failures < len(moves):
        nearby = moves[turn % len(moves)](plan, verdict)
        turn, failures = turn + 1, failures + 1
        if nearby is None or nearby == plan:
            continue
        if _cost(tried := world.simulate(public, list(nearby))) < _cost(verdict):
            plan, verdict, failures = nearby, tried, 0
            yield plan, verdict.cost


def require_gaps(task: Task, plan: Plan, at_first: int, at_last: int) -> None:
    """Drop a proven task unless a plan misses its optimum by so much, before and after the search.

    Both are in percent of the reward's scale.
    """
    costs = (cost for _, cost in descent(task, plan))
    if not misses(task, next(costs), max(at_first, at_last)):
        raise DroppedError("too easy for first come, first served")
    if at_last and not all(misses(task, cost, at_last) for cost in costs):
        raise DroppedError("too easy for the local search")


def _cost(verdict: Verdict) -> float:
    return verdict.cost if verdict.legal else math.inf

"""A fixed local search. The gap that it leaves measures how much a task's decisions interact."""

import math

from replan.core.plans import Plan
from replan.core.task import Task
from replan.core.verdict import Verdict


def local_search(task: Task) -> Plan:
    """From greedy's plan, take each of the world's moves that gives a cheaper legal one, until none does."""
    world, public = task.world, task.public
    plan = world.policies["greedy"](public)
    verdict = world.simulate(public, list(plan))
    moves = list(world.generator().moves(public))
    turn = failures = 0
    while failures < len(moves):
        nearby = moves[turn % len(moves)](plan, verdict)
        turn, failures = turn + 1, failures + 1
        if nearby is not None and _cost(tried := world.simulate(public, list(nearby))) < _cost(verdict):
            plan, verdict, failures = nearby, tried, 0
    return plan


def _cost(verdict: Verdict) -> float:
    return verdict.cost if verdict.legal else math.inf

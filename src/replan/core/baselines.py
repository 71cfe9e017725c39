"""The plans that can be asked for by name: a world's policies, and the stored optimum."""

from typing import Any

from replan.core.errors import unknown
from replan.core.plans import Plan
from replan.core.task import Task
from replan.core.world import World

OPTIMUM = "optimum"


def baseline_names(world: World[Any, Any]) -> list[str]:
    return [OPTIMUM, *world.policies]


def baseline_plan(task: Task, name: str) -> Plan:
    """`optimum` is the reference's plan, so nothing that serves episodes may offer it."""
    if name not in baseline_names(task.world):
        raise unknown("policy", name, baseline_names(task.world))
    return task.reference.optimal_plan if name == OPTIMUM else task.world.policies[name](task.public)

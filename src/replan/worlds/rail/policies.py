"""Baselines that take no thought."""

from replan.core.plans import Plan
from replan.worlds.rail.plan import write_plan
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Order


def empty(task: RailTask) -> Plan:
    """Change nothing."""
    return []


def cancel_all(task: RailTask) -> Plan:
    """Cancel every train that has not left: the lazy plan that a reward must not favour."""
    return write_plan(Order(train=run.id, cancel=True) for run in task.runs if run.fixed_arr is None)

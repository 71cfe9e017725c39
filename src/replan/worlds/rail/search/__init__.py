"""A conflict-based search, which needs no solver.

Each set has its cheapest day alone (`visits`, `planner`, `days`). Where days clash (`board`), one set or
another must give way (`clashes`, `corridors`), and these choices make a `tree`. `sweep` goes through that for
good plans, and `bounds` for a proof.
"""

from replan.core.plans import Plan
from replan.worlds.rail.model.past import still_to_do
from replan.worlds.rail.model.plan import write_plan
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.plans.greedy import greedy
from replan.worlds.rail.search.sweep import Sweep
from replan.worlds.rail.search.tree import Tree, fits

_STEPS = 400
_MOST_STEPS = 4000  # while it has no legal plan


def search(task: RailTask) -> Plan:
    """The best plan of some sweeps. If they find none, or the task is too large for them, greedy's."""
    if not fits(task):
        return greedy(task)
    tree = Tree(task)
    for steps, _ in enumerate(Sweep(tree).steps(), 1):
        if steps >= (_MOST_STEPS if tree.orders is None else _STEPS):
            break
    return greedy(task) if tree.orders is None else write_plan(still_to_do(task, tree.orders).values())

"""An exact solver: look for plans within a cap above the floor, and raise the cap until there is one."""

from replan.core.solving import Limits, Solution
from replan.worlds.cpsat import Search
from replan.worlds.rail.floor import Alone
from replan.worlds.rail.greedy import greedy
from replan.worlds.rail.plan import read_orders, write_plan
from replan.worlds.rail.simulator import simulate
from replan.worlds.rail.solver.model import RailModel
from replan.worlds.rail.solver.tidy import tidy
from replan.worlds.rail.task import RailTask

_PARAMETERS = {"linearization_level": 0, "cp_model_probing_level": 0, "symmetry_level": 0}


def solve(task: RailTask, limits: Limits) -> Solution:
    search = Search(limits)
    alone = [Alone(task, duty) for duty in task.layout.duties]
    floor = sum(costs.floor or 0 for costs in alone)
    if any(costs.floor is None for costs in alone):
        return Solution(None, None, floor, floor, infeasible=True)
    bound, cap, most = 0, 15, sum(costs.most_excess() for costs in alone)
    while search.left > 0:
        model = RailModel(task, alone, cap)
        outcome = search.run(model.model, **_PARAMETERS)
        if outcome.found:
            orders = tidy(task, model.orders(outcome.solver))
            cost = (
                floor + round(outcome.solver.objective_value)
                if outcome.finished
                else simulate(task, orders).cost
            )
            return Solution(write_plan(orders.values()), cost, floor + max(bound, outcome.bound), floor)
        if not outcome.finished:
            break
        if cap >= most:
            return Solution(None, None, floor + cap, floor, infeasible=True)
        bound, cap = cap + 1, cap * 3 // 2 + 10
    plan = greedy(task)
    verdict = simulate(task, *read_orders(task, list(plan)))
    return (
        Solution(plan, verdict.cost, floor + bound, floor)
        if verdict.legal
        else Solution(None, None, floor + bound, floor)
    )

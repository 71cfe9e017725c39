"""The exact solver: plan ships apart, and merge only those whose plans clash.

Taking ships out of a legal plan leaves it legal, and changes no other ship's cost. So the optima of groups
that are planned apart add up to a lower bound, and a legal plan at that cost is optimal. Each ship starts as
a group of its own. One that does not fit beside the others is merged with those in its way. A group that is
slow to prove gets a good plan for now, and is proven once nothing clashes.
"""

import math
from collections.abc import Collection
from dataclasses import replace

from ortools.sat.python.cp_model import IntVar

from replan.core.plans import Plan
from replan.core.solving import Limits, Solution
from replan.worlds.cpsat import UNPREPARED, Search
from replan.worlds.port.model.past import around
from replan.worlds.port.model.plan import write_plan
from replan.worlds.port.model.simulator import simulate
from replan.worlds.port.model.task import PortTask
from replan.worlds.port.model.verdict import Stay, total
from replan.worlds.port.plans.diagram import Diagram, can_berth
from replan.worlds.port.plans.policies import first_come
from replan.worlds.port.solve.floor import floor
from replan.worlds.port.solve.groups import Group, combine, merge
from replan.worlds.port.solve.model import BerthModel
from replan.worlds.port.solve.prices import Priced, price_cranes
from replan.worlds.port.solve.search import STEPS_PER_SECOND, improved

_PARAMETERS = UNPREPARED | {"new_linear_propagation": False, "use_sat_inprocessing": False}
_FIRST_STEP = 400  # divided by a group's ships: how far above its bound the optimum is first looked for
_GROWTH = 3
_QUICK_WORK = 0.01  # deterministic seconds for a proof that may be given up
_QUICK_STEPS = 150  # of the search, for a group that may yet be merged
_STEPS_BY_GAP = 0.25  # and before a hard proof: for each ship, and each unit of cost above the bound
_MOST_STEPS = 10_000
_PART_SHARE = 0.6  # of a group's ships. A larger part is nearly as hard to prove as the whole
_PRICED_SHARE = 0.25  # of what ships cost each other, which crane prices must explain to be worth modelling


def solve(task: PortTask, limits: Limits) -> Solution:
    """The cheapest legal plan. It has no entry for a ship that has berthed, but counts its cost."""
    return solve_around(task, [], [str(ship.id) for ship in task.ships], limits)


def solve_around(task: PortTask, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
    """The cheapest legal plan in which every ship but those in `free` has the stay that `plan` gives it."""
    kept = [stay for stay in simulate(task, list(plan)).stays if stay.ship not in task.berthed]
    kept = [stay for stay in kept if str(stay.ship) not in free]
    settled = simulate(task, list(write_plan(kept)))
    rest, least = around(task, settled.stays), floor(task)
    clash = any(violation.rule != "missing" for violation in settled.violations)
    if clash or not all(can_berth(rest, ship) for ship in rest.ships):
        return Solution(plan=None, cost=None, bound=least, floor=least, infeasible=True)
    stays, bound = _Solver(rest, replace(limits, most=limits.most - settled.cost)).solve()
    cost = settled.cost + total(stays)
    return Solution(plan=write_plan([*kept, *stays]), cost=cost, bound=settled.cost + bound, floor=least)


class _Solver:
    def __init__(self, task: PortTask, limits: Limits) -> None:
        self.task = task
        self.search = Search(limits)
        empty = Diagram(task)
        self.alone = {ship.id: empty.cheapest(ship) for ship in task.ships}

    def solve(self) -> tuple[list[Stay], int]:
        """The best plan found, and a bound on every plan's cost."""
        task, plans, most = self.task, [], self.search.limits.most
        groups = [Group([stay], stay.cost) for stay in self.alone.values()]
        while True:
            combined = combine(task, groups)
            plans.append(combined.stays)
            bound = sum(group.bound for group in groups)
            if total(combined.stays) == bound or not self.search.left or bound > most:
                break
            if combined.clashes:
                known, groups = groups, merge(task, groups, combined.clashes)
                for group in groups:
                    if group not in known and sum(it.bound for it in groups) <= most:
                        self._plan(group)
            elif rough := [it for it in groups if not it.proven and not it.polished]:
                self._polish(rough[0], most - bound)  # a better plan may clash
            else:  # hard proofs wait until now, since a merge would waste them
                smallest = min((it for it in groups if not it.proven), key=lambda group: len(group.stays))
                self._prove(smallest, most - bound)
        if total(plans[-1]) > bound:
            plans.append(first_come(task, task.ships))
        return min(plans, key=total), bound

    def _plan(self, group: Group) -> None:
        """Prove a new group's optimum if that is quick, and otherwise find it a good plan.

        Most optima are just above the bound, where each ship has few hours to choose from.
        """
        step, quick = _FIRST_STEP // len(group.stays) + 1, all(part.proven for part in group.parts)
        while quick and not group.proven and self.search.left:
            quick = self._solve(group, min(group.bound + step, group.cost - 1), _QUICK_WORK)
            step *= _GROWTH
        self._improve(group, _QUICK_STEPS)

    def _prove(self, group: Group, spare: float = math.inf) -> None:
        """Prove its optimum, or that this is more than `spare` above its bound.

        Small parts come first: they are far cheaper to prove, and their bounds leave the whole less room.
        """
        enough = group.bound + spare
        for part in group.parts_within(_PART_SHARE * len(group.stays)):
            if not part.proven:
                self._polish(part)
                self._prove(part)
        group.add_up()
        most = int(min(group.cost - 1, enough))
        if most < group.bound or not self.search.left:
            return
        priced = price_cranes(self.task, group.caps(most), most)
        if priced:
            group.bound = max(group.bound, priced.bound)
            alone = total(self.alone[ship] for ship in group.ships)
            if priced.bound - alone < _PRICED_SHARE * (most - alone):
                priced = None  # cranes are not what these ships are short of
        if group.bound <= most:
            self._solve(group, most, math.inf, priced)

    def _polish(self, group: Group, spare: float = math.inf) -> None:
        """Search for longer, the harder its proof looks."""
        self._improve(group, _STEPS_BY_GAP * len(group.stays) * min(group.cost - group.bound, spare))
        group.polished = True

    def _improve(self, group: Group, steps: float) -> None:
        """A plan that meets the bound is proven without CP-SAT. Any other makes its model smaller."""
        steps = int(min(steps, _MOST_STEPS, self.search.left * STEPS_PER_SECOND))
        group.stays = improved(self.task, group.stays, steps, group.bound)

    def _solve(self, group: Group, most: int, work: float, priced: Priced | None = None) -> bool:
        """Look for the group's best plan that costs at most `most`. False if that is cut short."""
        model = BerthModel(self.task, group.caps(most))
        model.model.minimize(_cost(model, group, most))
        if priced:
            model.limit_extras(priced)
        outcome = self.search.run(model.model, work, **_PARAMETERS)
        if outcome.found:
            group.stays = model.stays(outcome.solver)
            group.bound = max(group.bound, outcome.bound)
        elif outcome.finished:
            group.bound = most + 1
        return outcome.finished


def _cost(model: BerthModel, group: Group, most: int) -> IntVar:
    """The group's cost as a sum of its parts' costs, so that the search knows each part's bound."""
    spare = most - sum(part.bound for part in group.parts)
    terms = [_cost(model, part, part.bound + spare) for part in group.parts]
    return model.subtotal(terms or [model.cost(ship) for ship in group.ships], group.bound, most)

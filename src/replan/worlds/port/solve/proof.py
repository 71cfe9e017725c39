"""The exact solver: plan ships apart, and merge only those whose plans clash. docs/port.md explains it."""

import math
from collections.abc import Collection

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

_FIRST_STEP = 20  # how far above its bound a group's optimum is first looked for
_GROWTH = 3
_QUICK_WORK = 0.02  # deterministic seconds for a search that may be given up
_PRICED_SHARE = 0.25  # of what ships cost each other, which crane prices must explain to be worth modelling
_NEIGHBOURS = 6  # ships that are re-planned at a time to improve a hard group's plan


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
    stays, bound = _Solver(rest, limits).solve()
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
        task, plans = self.task, []
        groups = [Group([stay], stay.cost) for stay in self.alone.values()]
        while True:
            combined = combine(task, groups)
            plans.append(combined.stays)
            bound = sum(group.bound for group in groups)
            if total(combined.stays) == bound or not self.search.left:
                break
            if combined.clashes:
                known, groups = groups, merge(task, groups, combined.clashes)
                for group in groups:
                    if group not in known:
                        self._plan(group)
            else:  # hard proofs wait until now, since a merge would waste them
                self._prove(min((g for g in groups if not g.proven), key=lambda group: len(group.stays)))
        if total(plans[-1]) > bound:
            plans.append(first_come(task, task.ships))
        return min(plans, key=total), bound

    def _plan(self, group: Group) -> None:
        """Prove a new group's optimum if that is quick, and otherwise find it a good plan.

        Most optima are just above the bound, where each ship has few hours to choose from.
        """
        step = _FIRST_STEP
        while not group.proven and self.search.left:
            if not self._search(group, min(group.bound + step, group.cost - 1), _QUICK_WORK):
                self._improve(group)
                return
            step *= _GROWTH

    def _prove(self, group: Group) -> None:
        """Parts first: they are far cheaper to prove, and their bounds leave the whole less room."""
        for part in group.parts:
            if not part.proven:
                self._prove(part)
        group.bound = max(group.bound, sum(part.bound for part in group.parts))
        if group.proven or not self.search.left:
            return
        most = group.cost - 1
        priced = price_cranes(self.task, group.caps(most), most)
        if priced:
            group.bound = max(group.bound, priced.bound)
            alone = total(self.alone[ship] for ship in group.ships)
            if priced.bound - alone < _PRICED_SHARE * (most - alone):
                priced = None  # cranes are not what these ships are short of
        if not group.proven:
            self._search(group, most, math.inf, priced)

    def _search(self, group: Group, most: int, work: float, priced: Priced | None = None) -> bool:
        """Look for the group's best plan that costs at most `most`. False if the search is cut short."""
        model = BerthModel(self.task, group.caps(most))
        model.model.minimize(_cost(model, group, most))
        if priced:
            model.limit_extras(priced)
        outcome = self.search.run(model.model, work, **UNPREPARED)
        if outcome.found:
            group.stays = model.stays(outcome.solver)
            group.bound = max(group.bound, outcome.bound)
        elif outcome.finished:
            group.bound = most + 1
        return outcome.finished

    def _improve(self, group: Group) -> None:
        """Re-plan a few ships at a time around the rest, for as long as that pays. It proves nothing."""
        before = math.inf
        while group.cost < before and len(group.stays) > _NEIGHBOURS:
            before = group.cost
            for first in range(0, len(group.stays) - _NEIGHBOURS // 2, _NEIGHBOURS // 2):
                if group.proven or not self.search.left:
                    return
                self._replan(group, first)

    def _replan(self, group: Group, first: int) -> None:
        stays = sorted(
            group.stays, key=lambda stay: self.task.ship_by_id[stay.ship].arrival + stay.berth_hour
        )
        free, fixed = stays[first : first + _NEIGHBOURS], stays[:first] + stays[first + _NEIGHBOURS :]
        least = {stay.ship: self.alone[stay.ship].cost for stay in free}
        spare = total(free) - 1 - sum(least.values())
        if spare >= 0:
            model = BerthModel(self.task, {ship: cost + spare for ship, cost in least.items()}, fixed)
            model.model.minimize(model.subtotal([model.cost(ship) for ship in least], 0, total(free) - 1))
            outcome = self.search.run(model.model, _QUICK_WORK / 4, **UNPREPARED)
            if outcome.found:
                group.stays = fixed + model.stays(outcome.solver)


def _cost(model: BerthModel, group: Group, most: int) -> IntVar:
    """The group's cost as a sum of its parts' costs, so that the search knows each part's bound."""
    spare = most - sum(part.bound for part in group.parts)
    terms = [_cost(model, part, part.bound + spare) for part in group.parts]
    return model.subtotal(terms or [model.cost(ship) for ship in group.ships], group.bound, most)

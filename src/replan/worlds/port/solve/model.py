"""A CP-SAT model of some of a task's ships. The others are absent, or fixed where they are."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import Domain, IntervalVar, IntVar, LinearExpr

from replan.worlds.port.model.cost import MOVE_COST
from replan.worlds.port.model.motion import first_calm, stay_of, time_cost, work_hours
from replan.worlds.port.model.occupancy import crane_use
from replan.worlds.port.model.task import PortTask, Ship
from replan.worlds.port.model.verdict import Stay
from replan.worlds.port.plans.diagram import crane_choices
from replan.worlds.port.solve.prices import Priced

Cost = LinearExpr | int


@dataclass(frozen=True)
class _Box:
    """The hours and sections that a ship, a block or a fixed stay holds."""

    start: IntVar | int
    end: IntVar | int
    section: IntVar | int
    size: int
    starts: range  # the values that `start` may take lie in this, and likewise for `end` and `section`
    ends: range
    sections: range


@dataclass(frozen=True)
class _Berthing:
    ship: Ship
    box: _Box
    cranes: IntVar
    work: IntervalVar
    cost: Cost


class BerthModel:
    """The legal plans for the ships in `caps`, less hours at which one would cost more than its cap."""

    def __init__(self, task: PortTask, caps: Mapping[int, int], fixed: Sequence[Stay] = ()) -> None:
        self.task, self.fixed = task, fixed
        self.model = cp_model.CpModel()
        ships = [task.ship_by_id[ship] for ship in caps]
        horizon = _horizon(task, ships, fixed)
        self.berthings = {ship.id: self._berthing(ship, caps[ship.id], horizon) for ship in ships}
        self.boxes = [berthing.box for berthing in self.berthings.values()]
        self.hours = range(min(b.starts.start for b in self.boxes), max(b.ends.stop for b in self.boxes))
        self._overlap()
        self._crane_pool()
        self._movements()

    def cost(self, ship: int) -> Cost:
        """At least what the ship costs, and just that where the objective is least."""
        return self.berthings[ship].cost

    def subtotal(self, costs: Sequence[Cost], least: int, most: int) -> IntVar:
        subtotal = self.model.new_int_var(least, most, "")
        self.model.add(subtotal == LinearExpr.sum(list(costs)))
        return subtotal

    def limit_extras(self, priced: Priced) -> None:
        """Allow only hours and cranes whose extras, at the prices of cranes, add up to what can be spared."""
        model, extras = self.model, []
        for ship, bands in priced.bands.items():
            berthing, chosen = self.berthings[ship], [model.new_bool_var("") for _ in bands]
            extras.append(model.new_int_var(0, priced.spare, ""))
            model.add_exactly_one(chosen)
            for band, literal in zip(bands, chosen, strict=True):
                hours = Domain.from_values(band.hours)
                model.add_linear_expression_in_domain(berthing.box.start, hours).only_enforce_if(literal)
                model.add(berthing.cranes == band.cranes).only_enforce_if(literal)
                model.add(extras[-1] >= band.extra).only_enforce_if(literal)
        model.add(LinearExpr.sum(extras) <= priced.spare)

    def stays(self, solver: cp_model.CpSolver) -> list[Stay]:
        value = solver.value
        return [
            stay_of(self.task, each.ship, value(each.box.start), value(each.box.section), value(each.cranes))
            for each in self.berthings.values()
        ]

    def _berthing(self, ship: Ship, cap: int, horizon: int) -> _Berthing:
        """One ship's variables. Their domains hold the rules `arrival`, `wind`, `quay` and `crane_range`."""
        task, model = self.task, self.model
        hours = range(first_calm(task, ship, ship.arrival), horizon)
        # Cost never falls with the berthing hour, so the hours within the cap are the first ones.
        affordable = {
            cranes: starts
            for cranes in crane_choices(task, ship)
            if (starts := hours[: bisect_right(hours, cap, key=lambda h: time_cost(task, ship, h, cranes))])
        }
        starts = max(affordable.values(), key=len)
        finishes = range(
            starts[0] + work_hours(ship, max(affordable)),
            max(within[-1] + work_hours(ship, cranes) for cranes, within in affordable.items()) + 1,
        )
        start = model.new_int_var_from_domain(self._calm(ship, starts), "")
        finish = self._var(finishes)
        cranes, length = self._cranes(ship, list(affordable))
        ends = range(first_calm(task, ship, finishes[0]), first_calm(task, ship, finishes[-1]) + 1)
        places = range(task.first_section, task.last_section - ship.sections + 2)
        end = self._departure(ship, finish, finishes, ends)
        box = _Box(start, end, self._var(places), ship.sections, starts, ends, places)
        work = model.new_interval_var(start, length, finish, "")
        return _Berthing(ship, box, cranes, work, self._price(ship, box))

    def _var(self, values: range) -> IntVar:
        return self.model.new_int_var(values[0], values[-1], "")

    def _calm(self, ship: Ship, hours: range) -> Domain:
        winds = Domain.from_intervals([[spell[0], spell[-1]] for spell in self.task.winds[ship.id]])
        return Domain(hours[0], hours[-1]).intersection_with(winds.complement())

    def _cranes(self, ship: Ship, choices: list[int]) -> tuple[IntVar, IntVar]:
        """The cranes and the hours of work, tied by a literal for each "at most this many cranes"."""
        model = self.model
        cranes = model.new_int_var_from_domain(Domain.from_values(choices), "")
        length = model.new_int_var_from_domain(Domain.from_values([work_hours(ship, n) for n in choices]), "")
        for most in choices[:-1]:
            few = model.new_bool_var("")
            model.add(cranes <= most).only_enforce_if(few)
            model.add(cranes > most).only_enforce_if(~few)
            model.add(length >= work_hours(ship, most)).only_enforce_if(few)
            model.add(length < work_hours(ship, most)).only_enforce_if(~few)
        return cranes, length

    def _departure(self, ship: Ship, finish: IntVar, finishes: range, ends: range) -> IntVar:
        model = self.model
        spells = [spell for spell in self.task.winds[ship.id] if _meet(spell, finishes)]
        if not spells:
            return finish
        departure = model.new_int_var_from_domain(self._calm(ship, ends), "")
        caught = [model.new_bool_var("") for _ in spells]
        for spell, waits in zip(spells, caught, strict=True):
            model.add_linear_constraint(finish, spell[0], spell[-1]).only_enforce_if(waits)
            model.add(departure == spell.stop).only_enforce_if(waits)
        model.add(departure == finish).only_enforce_if([~waits for waits in caught])
        model.add(departure >= finish)
        return departure

    def _price(self, ship: Ship, box: _Box) -> Cost:
        cost: Cost = ship.sections * ship.weight * self._hours_after(box.end, box.ends, ship.due)
        if ship.berth_deadline is not None:
            cost += ship.deadline_penalty * self._hours_after(box.start, box.starts, ship.berth_deadline)
        if ship.planned_section is not None:
            moved = self.model.new_bool_var("")
            self.model.add(box.section == ship.planned_section).only_enforce_if(~moved)
            self.model.add(box.section != ship.planned_section).only_enforce_if(moved)
            cost += MOVE_COST * moved
        return cost

    def _hours_after(self, hour: IntVar | int, hours: range, limit: int) -> Cost:
        if hours[-1] <= limit:
            return 0
        if hours[0] >= limit:
            return hour - limit
        late = self.model.new_int_var(0, hours[-1] - limit, "")
        self.model.add(late >= hour - limit)
        return late

    def _overlap(self) -> None:
        obstacles = [_fixed(b.start, b.end, b.first, b.last) for b in self.task.blocks if b.start < b.end]
        obstacles += [_fixed(s.berth_hour, s.departure, s.section, s.last_section) for s in self.fixed]
        for a, b in combinations(self.boxes, 2):
            self._keep_apart(a, b)
        for a in self.boxes:
            for b in obstacles:
                self._keep_apart(a, b)

    def _keep_apart(self, one: _Box, other: _Box) -> None:
        """One is before the other, or below it. Literals for this learn far better than `no_overlap_2d`."""
        if one.ends[-1] <= other.starts[0] or other.ends[-1] <= one.starts[0]:
            return
        ways = []
        for a, b in (one, other), (other, one):
            if a.ends[0] <= b.starts[-1]:
                ways.append(self.model.new_bool_var(""))
                self.model.add(a.end <= b.start).only_enforce_if(ways[-1])
            if a.sections[0] + a.size <= b.sections[-1]:
                ways.append(self.model.new_bool_var(""))
                self.model.add(a.section + a.size <= b.section).only_enforce_if(ways[-1])
        self.model.add_bool_or(ways)

    def _crane_pool(self) -> None:
        pool = self.task.rules.crane_pool
        spells = [berthing.work for berthing in self.berthings.values()]
        cranes: list[IntVar | int] = [berthing.cranes for berthing in self.berthings.values()]
        for use in crane_use(self.task, self.fixed):
            # Blocks and outages may exceed the pool between them. That only shuts the planned ships out.
            taken = min(pool - use.pool + use.used, pool)
            if taken and _meet(range(use.start, use.end), self.hours):
                spells.append(self.model.new_fixed_size_interval_var(use.start, use.end - use.start, ""))
                cranes.append(taken)
        self.model.add_cumulative(spells, cranes, pool)

    def _movements(self) -> None:
        limit = self.task.rules.max_moves_per_hour
        fixed = Counter(block.end for block in self.task.alongside)
        fixed.update(hour for stay in self.fixed for hour in (stay.berth_hour, stay.departure))
        moves: list[tuple[IntVar | int, int]] = [(h, 1) for box in self.boxes for h in (box.start, box.end)]
        moves += [(hour, min(count, limit)) for hour, count in fixed.items() if hour in self.hours]
        hours = [self.model.new_fixed_size_interval_var(hour, 1, "") for hour, _ in moves]
        self.model.add_cumulative(hours, [count for _, count in moves], limit)


def _horizon(task: PortTask, ships: Sequence[Ship], fixed: Sequence[Stay]) -> int:
    """An hour before which all these ships berth in some optimal plan.

    After the last arrival, block, outage and wind, an hour in which no ship is alongside or leaves can be
    cut out: that breaks no rule and raises no cost. A ship fills at most its longest work and one hour more.
    """
    last = max(task.last_trouble, *(ship.arrival for ship in ships), *(stay.departure for stay in fixed))
    return last + 1 + sum(work_hours(ship, ship.min_cranes) + 1 for ship in ships)


def _fixed(start: int, end: int, first: int, last: int) -> _Box:
    starts, ends, sections = (range(value, value + 1) for value in (start, end, first))
    return _Box(start, end, first, last - first + 1, starts, ends, sections)


def _meet(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop

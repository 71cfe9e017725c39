"""What is taken in each hour, for building a plan one ship at a time."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from heapq import heappop, heappush
from operator import or_

from replan.worlds.port.model.motion import finish_and_departure, first_calm, stay_of, time_cost, work_hours
from replan.worlds.port.model.task import PortTask, Ship
from replan.worlds.port.model.verdict import Stay


class Diagram:
    """The sections, cranes and movements that blocks, outages and the stays added so far take.

    A set of sections is an integer, in which bit n stands for section n. It knows of no past: in live play,
    give it `past.remaining(task)`.
    """

    def __init__(self, task: PortTask) -> None:
        self.task = task
        self.sections: dict[int, int] = defaultdict(int)
        self.cranes: dict[int, int] = defaultdict(int)
        self.moves: dict[int, int] = defaultdict(int)
        self._last_hour = task.last_trouble  # nothing is taken after it
        for block in task.blocks:
            for hour in range(block.start, block.end):
                self.sections[hour] |= section_set(block.first, block.last)
            if block.kind == "alongside":
                self._work(block.start, block.end, block.cranes)
                self.moves[block.end] += 1
        for outage in task.rules.crane_outages:
            self._work(outage.start, outage.end, outage.cranes)

    def add(self, stay: Stay) -> Stay:
        """Take what a stay needs, and return it. It must fit."""
        self._change(stay, 1)
        self._last_hour = max(self._last_hour, stay.departure)
        return stay

    def remove(self, stay: Stay) -> None:
        """Give back what an added stay took."""
        self._change(stay, -1)

    def _change(self, stay: Stay, sign: int) -> None:
        held = section_set(stay.section, stay.last_section)
        for hour in range(stay.berth_hour, stay.departure):
            self.sections[hour] ^= held  # only stays that fit are added, so no section is taken twice
        self._work(stay.berth_hour, stay.finish, sign * stay.cranes)
        self.moves[stay.berth_hour] += sign
        self.moves[stay.departure] += sign

    def _work(self, start: int, end: int, cranes: int) -> None:
        for hour in range(start, end):
            self.cranes[hour] += cranes

    def places(self, ship: Ship, hour: int, cranes: int) -> int:
        """The set of lowest sections at which the ship can berth at this hour, breaking no rule."""
        task, rules = self.task, self.task.rules
        finish, departure = finish_and_departure(task, ship, hour, cranes)
        if (
            hour < ship.arrival
            or first_calm(task, ship, hour) > hour
            or max(self.moves[hour], self.moves[departure]) >= rules.max_moves_per_hour
            or max(map(self.cranes.__getitem__, range(hour, finish))) + cranes > rules.crane_pool
        ):
            return 0
        return self._room(ship, reduce(or_, map(self.sections.__getitem__, range(hour, departure))))

    def _room(self, ship: Ship, taken: int) -> int:
        places = free = section_set(self.task.first_section, self.task.last_section) & ~taken
        for offset in range(1, ship.sections):
            places &= free >> offset
        return places

    def first_fit(self, ship: Ship, hour: int, cranes: int) -> int:
        """The first hour from this one on at which the ship has a place. It must be able to berth."""
        while not self.places(ship, hour, cranes):
            hour = self._last_obstacle(ship, hour, cranes) + 1
        return hour

    def _last_obstacle(self, ship: Ship, hour: int, cranes: int) -> int:
        """An hour up to which berthing later does not help, since the work would still meet an obstacle."""
        taken, spare = 0, self.task.rules.crane_pool - cranes
        for later in range(hour + work_hours(ship, cranes) - 1, hour, -1):
            before, taken = taken, taken | self.sections[later]
            if self.cranes[later] > spare or (taken != before and not self._room(ship, taken)):
                return later
        return hour

    def fits(self, stay: Stay) -> bool:
        """Whether adding the stay would break no rule."""
        ship = self.task.ship_by_id[stay.ship]
        return bool(self.places(ship, stay.berth_hour, stay.cranes) >> stay.section & 1)

    def cheapest(self, ship: Ship) -> Stay:
        """The ship's cheapest stay that fits, and of those the earliest with the fewest cranes."""
        best = self.within(ship, math.inf)
        assert best is not None, "only a ship that cannot berth at all has no stay"
        return best

    def within(self, ship: Ship, most: float) -> Stay | None:
        """That stay, if it costs at most `most`."""
        task, best = self.task, None
        hour, alone = first_calm(task, ship, ship.arrival), max(ship.arrival, self._last_hour + 1)
        # Cost never falls with the hour, and once all else is over a later hour offers nothing new.
        hopes = sorted((time_cost(task, ship, hour, n), hour, n) for n in crane_choices(task, ship))
        to_beat: tuple[float, float, int] = most, math.inf, 0
        while hopes and hopes[0] < to_beat:
            _, hour, cranes = heappop(hopes)
            if places := self.places(ship, hour, cranes):
                stay = stay_of(task, ship, hour, nearest(ship, places), cranes)
                if (stay.cost, hour, cranes) < to_beat:
                    best, to_beat = stay, (stay.cost, hour, cranes)
            else:
                hour = self._last_obstacle(ship, hour, cranes)
            if (hour := first_calm(task, ship, hour + 1)) <= alone:
                heappush(hopes, (time_cost(task, ship, hour, cranes), hour, cranes))
        return best


def can_berth(task: PortTask, ship: Ship) -> bool:
    """Whether the ship fits the quay and its pool when nothing else is there, as in the end nothing is."""
    return ship.sections <= task.width and ship.min_cranes <= task.rules.crane_pool


def crane_choices(task: PortTask, ship: Ship) -> list[int]:
    """The numbers of cranes worth having. One more crane that saves no hour only takes from the pool."""
    numbers = range(ship.min_cranes, min(ship.max_cranes, task.rules.crane_pool) + 1)
    return [n for n in numbers if n == ship.min_cranes or work_hours(ship, n) < work_hours(ship, n - 1)]


def section_set(first: int, last: int) -> int:
    """The set of these sections and all between them."""
    return (1 << last + 1) - (1 << first)


def members(sections: int) -> Iterator[int]:
    """The sections of a set, lowest first."""
    return (section for section in range(sections.bit_length()) if sections >> section & 1)


def nearest(ship: Ship, places: int) -> int:
    """The place nearest to the planned one, or for an unscheduled ship the lowest."""
    return nearest_place(places, ship.planned_section or 0)


def nearest_place(places: int, wanted: int) -> int:
    """Of two that are equally near, the lower."""
    if places >> wanted & 1:
        return wanted
    return min(members(places), key=lambda section: abs(section - wanted))

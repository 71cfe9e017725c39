"""The quay as one integer, so that a few shifts find every hour and place at which a ship fits.

Each hour has a row of bits: one for each section, then a count of cranes, then a count of movements. A count
starts so high that passing its limit sets its top bit. To take or give back a stay is to add or subtract.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from replan.worlds.port.model.cost import MOVE_COST, delay_cost
from replan.worlds.port.model.motion import first_calm, work_hours
from replan.worlds.port.model.occupancy import crane_use
from replan.worlds.port.model.task import PortTask, Ship
from replan.worlds.port.model.verdict import Stay
from replan.worlds.port.plans.diagram import crane_choices, section_set


class Grid:
    """Where each thing's bits lie, for some hours. No stay may reach outside them."""

    def __init__(self, task: PortTask, hours: range) -> None:
        self.task, self.hours = task, hours
        self.crane_bit = task.width
        self.move_bit = self.crane_bit + task.rules.crane_pool.bit_length() + 1
        self.row = self.move_bit + task.rules.max_moves_per_hour.bit_length() + 1
        self.each_hour = ((1 << self.row * len(hours)) - 1) // ((1 << self.row) - 1)
        self.quay = self.sections(task.first_section, task.last_section)
        self._held = self.each_hour * self.quay
        self._tops = (self.each_hour << self.move_bit - 1) | (self.each_hour << self.row - 1)

    def fits(self, footprint: int, taken: int) -> bool:
        """Whether it shares no section, and takes no count past its limit."""
        return not (footprint & taken & self._held or footprint + taken & self._tops)

    def during(self, start: int, end: int) -> int:
        """The lowest bit of each of these hours."""
        start, end = max(start, self.hours.start), min(end, self.hours.stop)
        if start >= end:
            return 0
        return (self.each_hour & (1 << self.row * (end - start)) - 1) << self.at(start)

    def at(self, hour: int) -> int:
        """The number of an hour's lowest bit."""
        return self.row * (hour - self.hours.start)

    def sections(self, first: int, last: int) -> int:
        """Their bits in one row, less any that are off the quay."""
        task = self.task
        first, last = max(first, task.first_section), min(last, task.last_section)
        return section_set(first - task.first_section, last - task.first_section) if first <= last else 0

    def empty(self) -> int:
        """What is taken before any ship is planned."""
        task, pool, limit = self.task, self.task.rules.crane_pool, self.task.rules.max_moves_per_hour
        taken = 0
        for block in task.blocks:
            taken |= self.during(block.start, block.end) * self.sections(block.first, block.last)
        cranes = self.each_hour * ((1 << pool.bit_length()) - 1 - pool)
        for use in crane_use(task, []):
            cranes += self.during(use.start, use.end) * min(pool - use.pool + use.used, pool)
        moves = self.each_hour * ((1 << limit.bit_length()) - 1 - limit)
        for hour, count in Counter(block.end for block in task.alongside).items():
            moves += self.during(hour, hour + 1) * min(count, limit)
        return taken + (cranes << self.crane_bit) + (moves << self.move_bit)

    def footprint(self, stay: Stay) -> int:
        """What a stay takes."""
        held = self.during(stay.berth_hour, stay.departure) * self.sections(stay.section, stay.last_section)
        cranes = self.during(stay.berth_hour, stay.finish) * stay.cranes
        moves = (1 << self.at(stay.berth_hour)) + (1 << self.at(stay.departure))
        return held + (cranes << self.crane_bit) + (moves << self.move_bit)


class Taste(NamedTuple):
    """What counts beside the cost, when one of a ship's stays is chosen."""

    crane: float = 0  # for each one that it uses
    hour: float = 0  # for each one until it finishes


class Room(NamedTuple):
    """An hour and cranes with which a ship fits."""

    cost: int
    hour: int
    cranes: int
    places: int  # the bits of the sections at which it costs that


class Finder:
    """Finds room for one ship. Its hours and rows count from its arrival."""

    def __init__(self, grid: Grid, ship: Ship) -> None:
        self.grid, self.ship, task = grid, ship, grid.task
        calm = grid.during(ship.arrival, grid.hours.stop)
        for spell in task.winds[ship.id]:
            calm &= ~grid.during(spell.start, spell.stop)
        places = grid.sections(task.first_section, task.last_section - ship.sections + 1)
        self._berths = calm * places >> grid.at(ship.arrival)
        planned = ship.planned_section
        self._planned = places if planned is None else grid.sections(planned, planned)
        self._leaving = cache(partial(_leaving, task, ship))
        self._work = {cranes: work_hours(ship, cranes) for cranes in crane_choices(task, ship)}
        self.least = {cranes: self._leaving(0, work)[1] for cranes, work in self._work.items()}

    def best(self, taken: int, most: int, taste: Taste, choices: Iterable[int], shun: int = 0) -> Room | None:
        """The best that costs at most `most`, with one of these numbers of cranes and no place in `shun`."""
        grid, ship, row = self.grid, self.ship, self.grid.row
        span = self._span(most)
        window = (1 << row * (span + 1)) - 1
        taken, each_hour = taken >> grid.at(ship.arrival) & window, grid.each_hour & window
        crowded = _spread(taken, ship.sections, 1)
        busy = taken + (each_hour << grid.move_bit) >> row - 1 & each_hour
        berths = self._berths & window & ~(busy * grid.quay | each_hour * shun)
        best, lowest = None, math.inf
        biases = {cranes: taste.crane * cranes + taste.hour * self._work[cranes] for cranes in choices}
        for hope, cranes in sorted([(self.least[it] + bias, it) for it, bias in biases.items()]):
            if hope >= lowest:
                break
            work = self._work[cranes]
            short = taken + (each_hour * cranes << grid.crane_bit) >> grid.move_bit - 1 & each_hour
            free = berths & ~_spread(crowded | short * grid.quay, work, row)
            while free:
                wait = ((free & -free).bit_length() - 1) // row
                leaves, cost = self._leaving(wait, work)
                bias = biases[cranes] + taste.hour * wait
                if cost > most or leaves > span or cost + bias >= lowest:
                    break
                places = free >> row * wait & grid.quay
                free ^= places << row * wait
                if leaves > wait + work:  # it keeps its sections while it waits for the wind
                    places &= ~_spread(crowded >> row * (wait + work), leaves - wait - work, row)
                if not places or busy >> row * leaves & 1:
                    continue
                cost += 0 if places & self._planned else MOVE_COST
                if cost <= most and cost + bias < lowest:
                    best = Room(cost, ship.arrival + wait, cranes, places & self._planned or places)
                    lowest = cost + bias
                free &= each_hour * self._planned  # a later hour is no better, unless it saves the move
        return best

    def _span(self, most: int) -> int:
        """The hours within which it must leave, to cost no more."""
        ship, last = self.ship, self.grid.hours.stop - 1
        if ship.weight:
            last = min(last, ship.due + most // (ship.sections * ship.weight))
        return last - ship.arrival


def _leaving(task: PortTask, ship: Ship, wait: int, work: int) -> tuple[int, int]:
    """The hours from arrival to departure, and the cost less any move."""
    departure = first_calm(task, ship, ship.arrival + wait + work)
    return departure - ship.arrival, delay_cost(ship, ship.arrival + wait, departure)


def _spread(bits: int, count: int, step: int) -> int:
    """Each bit, set if any of `count` bits from it upwards, `step` apart, is."""
    for shift in _doublings(count, step):
        bits |= bits >> shift
    return bits


@lru_cache(maxsize=4096)
def _doublings(count: int, step: int) -> list[int]:
    return [step * min(1 << power, count - (1 << power)) for power in range((count - 1).bit_length())]

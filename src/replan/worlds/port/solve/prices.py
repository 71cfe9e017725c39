"""A lower bound from pricing cranes by the hour (a Lagrangian relaxation of the crane pool).

Charge each ship for the crane-hours that it uses, and refund the price of the whole pool. A legal plan uses
no more than the pool, so at any prices of 0 or more this makes it no dearer. Every ship can then choose by
itself, and the total of their cheapest choices is a bound. Any other choice adds its `extra` to that bound.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replan.worlds.port.model.cost import MOVE_COST, is_moved
from replan.worlds.port.model.motion import time_cost, work_hours
from replan.worlds.port.model.task import PortTask
from replan.worlds.port.plans.diagram import Diagram, crane_choices, nearest

_MOST_HOURS = 400  # for a ship to choose from; with more, the bound is not worth its time
_ROUNDS = 300
_BANDS = 16  # steps of extra that are told apart. Finer ones make a model larger, and no quicker
_SCALE = 1024  # the bound is worked out in whole numbers, so that no rounding can make it false

Integers = NDArray[np.int64]


class Band(NamedTuple):
    """A ship's choices with one number of cranes, and about the same extra."""

    hours: list[int]
    cranes: int
    extra: int  # the least of theirs, rounded down


@dataclass(frozen=True)
class Priced:
    bound: int
    spare: int  # the most that the extras can add up to
    bands: dict[int, list[Band]]  # by ship, of the choices whose extra is within `spare`


class _Table:
    """Every way to berth each ship around the blocks, a ship's rows together. Hours count from `zero`."""

    def __init__(self, empty: Diagram, rows: list[tuple[int, int, int, int, int]]) -> None:
        self.ship, start, finish, self.cranes, self.cost = np.array(rows, dtype=np.int64).T
        self.zero = int(start.min())
        self.start, self.finish = start - self.zero, finish - self.zero
        self.firsts = np.flatnonzero(np.diff(self.ship, prepend=-1))
        taken = np.array([empty.cranes[hour] for hour in range(self.zero, finish.max() + 1)])
        self.pool = np.maximum(empty.task.rules.crane_pool - taken, 0)

    def charge(self, prices: Integers) -> tuple[int, Integers]:
        """The bound at these prices, and each row's extra, all in units of 1 / `_SCALE`."""
        until = prices.cumsum() - prices
        charged = self.cost * _SCALE + self.cranes * (until[self.finish] - until[self.start])
        least = np.minimum.reduceat(charged, self.firsts)
        return int(least.sum() - prices @ self.pool), charged - least[self.ship]

    def excess(self, extras: Integers) -> NDArray[np.float64]:
        """By hour, how many more cranes than the pool the ships' cheapest choices use."""
        cheapest = np.flatnonzero(extras == 0)
        rows = cheapest[np.searchsorted(cheapest, self.firsts)]
        taken = np.bincount(self.start[rows], self.cranes[rows], len(self.pool))
        freed = np.bincount(self.finish[rows], self.cranes[rows], len(self.pool))
        return np.asarray((taken - freed).cumsum() - self.pool, dtype=np.float64)


def price_cranes(task: PortTask, caps: Mapping[int, int], most: int) -> Priced | None:
    """What holds for every plan of these ships that costs at most `most`, and each ship at most its cap."""
    table = _tabulate(task, caps)
    if table is None:
        return None
    bound, extras = table.charge(_best_prices(table, most + 1))
    spare = most * _SCALE - bound
    alike = defaultdict(list)
    for row in np.flatnonzero(extras <= spare):
        alike[table.ship[row], table.cranes[row], extras[row] * _BANDS // (spare + 1)].append(row)
    ships = list(caps)
    bands: dict[int, list[Band]] = {ship: [] for ship in ships}
    for (number, cranes, _), rows in alike.items():
        hours = (table.start[rows] + table.zero).tolist()
        bands[ships[number]].append(Band(hours, int(cranes), int(extras[rows].min()) // _SCALE))
    return Priced(min(-(-bound // _SCALE), most + 1), spare // _SCALE, bands)


def _tabulate(task: PortTask, caps: Mapping[int, int]) -> _Table | None:
    empty, rows = Diagram(task), []
    for number, (ship_id, cap) in enumerate(caps.items()):
        ship = task.ship_by_id[ship_id]
        for cranes in crane_choices(task, ship):
            if time_cost(task, ship, ship.arrival + _MOST_HOURS, cranes) <= cap:
                return None
            hour = ship.arrival
            while (cost := time_cost(task, ship, hour, cranes)) <= cap:
                if places := empty.places(ship, hour, cranes):
                    cost += MOVE_COST * is_moved(ship, nearest(ship, places))
                    rows.append((number, hour, hour + work_hours(ship, cranes), cranes, cost))
                hour += 1
    return _Table(empty, rows)


def _best_prices(table: _Table, target: int) -> Integers:
    """Raise the price of hours that are short of cranes and lower the rest, in ever smaller steps."""
    prices = np.zeros(len(table.pool))
    direction = np.zeros(len(table.pool))
    best, highest = prices.astype(np.int64), -1
    for done in range(_ROUNDS):
        whole = prices.astype(np.int64)
        bound, extras = table.charge(whole)
        if bound > highest:
            best, highest = whole, bound
        direction = 0.7 * direction + 0.3 * table.excess(extras)
        direction[(prices == 0) & (direction < 0)] = 0
        if bound >= target * _SCALE or not direction.any():
            break
        step = 0.5 * 0.985**done * (target * _SCALE - bound) / (direction**2).sum()
        prices = np.clip(prices + step * direction, 0, target * _SCALE)
    return best

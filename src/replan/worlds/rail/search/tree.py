"""The tree that is searched. At its root each set has its cheapest day, and each branch bans something."""

from collections.abc import Iterable, Iterator
from copy import copy
from operator import attrgetter
from typing import NamedTuple

from replan.worlds.rail.model.plan import orders_of
from replan.worlds.rail.model.simulator import simulate
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Order
from replan.worlds.rail.search.board import Board, Clash
from replan.worlds.rail.search.clashes import Clashes
from replan.worlds.rail.search.days import Day, TrainSet
from replan.worlds.rail.search.visits import NEVER, Ban

_MOST_POSITIONS = 120  # on one set's runs, since the planner goes six calls deeper with each
_MOST_POINT_MINUTES = 20_000  # since every day that is kept has a copy of the board


class Node(NamedTuple):
    """No plan below it costs less than its days do."""

    cost: int
    days: tuple[Day, ...]
    deadlines: tuple[tuple[Ban, ...], ...]  # bans that a set gets only once a day of its breaks them


class Branch(NamedTuple):
    """A set's day under a ban, and how much more it costs."""

    price: int
    set: int
    ban: Ban
    day: Day


class Tree:
    """It keeps the cheapest legal `orders` that it has been shown, and their `cost`."""

    def __init__(self, task: RailTask) -> None:
        self._task, self._board, self._clashes = task, Board(task), Clashes(task)
        sets = (TrainSet(task, number, self._board) for number in range(len(task.units)))
        days = tuple(it.free for it in sets)
        self.root = Node(sum(day.cost for day in days), days, ((),) * len(days))
        self.orders: dict[str, Order] | None = None
        self.cost = NEVER
        self._whole = True

    def without(self, number: int) -> "Tree":
        """The tree of the other sets, as if this one were in nobody's way. Its bounds hold for ours."""
        others, days = copy(self), self.root.days
        others.root = self.root._replace(days=(*days[:number], days[number].absent(), *days[number + 1 :]))
        others._whole = False
        return others

    def overfull(self, node: Node) -> int:
        return self._board.overfull(day.bits for day in node.days)

    def clashes(self, node: Node, overfull: int) -> Iterator[Clash]:
        """The earliest first. Where the board shows none, the simulator has the last word."""
        if overfull:
            yield from self._board.clashes(overfull)
            return
        if not self._whole:
            self.cost = min(self.cost, node.cost)
            return
        orders = {order.train: order for day in node.days for order in day.orders()}
        verdict = simulate(self._task, orders)
        assert verdict.cost == node.cost, "The planner and the simulator disagree."
        if verdict.legal and verdict.cost < self.cost:
            self.orders, self.cost = orders_of(self._task, verdict), node.cost
        for violation in verdict.violations:
            ends = [self._task.layout.index[code] for code in violation.place]
            yield Clash(spot=ends[0] + ends[-1], minute=violation.first)

    def branches(self, node: Node, clash: Clash) -> list[Branch]:
        """The ways out of a clash that may lead to a cheaper plan than the best, the cheapest first."""
        branches = []
        for number, ban in self._clashes.ways_out(node.days, clash):
            before = node.days[number]
            day, too_dear = before.under(ban), before.cost + self.cost - node.cost
            deadlines = node.deadlines[number]
            while day.cost < too_dear and (missed := next(filter(day.breaks, deadlines), None)):
                day = day.under(missed)
            if day.cost < too_dear:
                branches.append(Branch(day.cost - before.cost, number, ban, day))
        return sorted(branches, key=attrgetter("price"))


def fits(task: RailTask) -> bool:
    """Whether a task is small enough for a tree."""
    positions = max((sum(len(path.points) for path in duty.paths) for duty in task.layout.duties), default=0)
    point_minutes = len(task.network.points) * (task.end - task.start)
    return positions <= _MOST_POSITIONS and point_minutes <= _MOST_POINT_MINUTES


def children(node: Node, branches: Iterable[Branch]) -> Iterator[Node]:
    """The plans that keep a branch's ban are all below it, so the branches after it get its deadline."""
    deadlines = list(node.deadlines)
    for price, number, ban, day in branches:
        days = (*node.days[:number], day, *node.days[number + 1 :])
        yield Node(node.cost + price, days, tuple(deadlines))
        deadlines[number] += (ban.deadline(),)

"""A search that has a good legal plan at any time. It needs no solver.

It dispatches the trains in a few orders, and then anneals the best of those plans one window at a time.
If that gets stuck early, it starts again from another order.
"""

import math
import time
from collections.abc import Callable, Sequence

from replan.core.dice import Dice
from replan.core.plans import Plan
from replan.worlds.network.model.plan import write_plan
from replan.worlds.network.model.task import NetworkTask, Train
from replan.worlds.network.plans.diagram import Diagram, cost_of
from replan.worlds.network.plans.dispatch import dispatch
from replan.worlds.network.plans.routing import Style
from replan.worlds.network.plans.steps import SHIFT, Way
from replan.worlds.network.plans.timing import Order, timed
from replan.worlds.network.solve.floor import cost_alone
from replan.worlds.network.solve.window import Mood, Window

WORK_PER_SECOND = 300_000  # a little more than one core does

_POLICY_SECONDS = 0.15  # of counted work, at least
_POLICY_SECONDS_EACH = 3e-4  # for each operation
_DISPATCH_SHARE = 0.2  # of the time
_DISPATCHES = 30
_SHUT = 50  # headways
_HALF_WIDTHS = (3, 5, 8, 16, 1000)  # of a window, in headways

Clock = Callable[[], float] | None


def searched_plan(task: NetworkTask) -> Plan:
    """The policy `search`, whose work grows with the task. It is empty if no legal plan is found."""
    operations = sum(len(train.operations) for train in task.fleet)
    order = search(task.fleet, max(_POLICY_SECONDS, operations * _POLICY_SECONDS_EACH), clock=None)
    return [] if order is None else write_plan(task, timed(task.fleet, order))


def search(
    fleet: Sequence[Train], seconds: float, clock: Clock = time.process_time, known: Order | None = None
) -> Order | None:
    """The cheapest legal order that it finds in that time, or `known`. It stops at the floor.

    Without a clock it counts its work instead, and gives the same result on every run.
    """
    return _Search(fleet, seconds, clock).run(known)


class _Search:
    def __init__(self, fleet: Sequence[Train], seconds: float, clock: Clock) -> None:
        self._began, self._seconds = clock() if clock else 0, seconds
        self._diagram, self._dice = Diagram(fleet), Dice("search")
        self._clock = clock or (lambda: self._diagram.work / WORK_PER_SECOND)
        floors = [cost_alone(train) for train in fleet]
        self._hopeless, self._floors = None in floors, [it or 0 for it in floors]
        coeffs = sum(it.coeff for train in fleet for operation in train.operations for it in operation.delays)
        self._rate = max(0.05, coeffs / max(1, len(fleet)))
        self._starts = [_start_and_slack(ways, self._diagram) for ways in self._diagram.ways]
        self._best: Order | None = None
        self._least = math.inf  # the best order's excess over the floor
        self._excess: list[int] = []  # by train, in the diagram

    def run(self, known: Order | None) -> Order | None:
        if known is not None:
            self._go_to(known)
        tries, took = 0, 0.0
        while (left := self._left()) > 0:
            if self._best is not None and (tries >= _DISPATCHES or left - took < 1 - _DISPATCH_SHARE):
                self._anneal(self._best)
                break
            self._dispatch(shake=self._dice.random() * (1 if self._best else tries))
            tries, took = tries + 1, left - self._left()
        while self._left() > 0:
            if self._dispatch(shake=10 * self._dice.random()):
                self._anneal(self._diagram.order())
        return self._best

    def _left(self) -> float:
        """The share of the time."""
        if self._hopeless or not self._least or not self._seconds:
            return 0
        return 1 - (self._clock() - self._began) / self._seconds

    def _dispatch(self, shake: float) -> bool:
        """Those that must set out soonest come first, give or take."""
        diagram, dice, headway = self._diagram, self._dice, self._diagram.headway
        style = Style(2 * headway, self._rate / 200, self._rate / 200, grain=headway // 10)
        due = [
            start + slack + shake * dice.random() * (3 * slack + 2 * headway) for start, slack in self._starts
        ]
        order = sorted(range(len(due)), key=due.__getitem__)
        if legal := dispatch(diagram, order, style, lambda: self._left() > 0):
            self._record()
        diagram.work += len(due)
        return legal

    def _anneal(self, home: Order) -> None:
        """From `home`, until it is stuck while there is time to get as far again from another start."""
        began, least, stale = self._left(), self._go_to(home), 0
        while (left := self._left()) > 0 and (
            stale < 10 + 2 * len(self._floors) or left < 2 * (began - left)
        ):
            typical = least / len(self._floors) + self._rate
            excess, stale = self._improve(typical, left), stale + 1
            if excess < least:
                home, least, stale = self._diagram.order(), int(excess), 0
            elif excess > least + 2 * typical * left:
                self._go_to(home)

    def _improve(self, typical: float, left: float) -> float:
        """Search one window, most likely round a long wait of a costly train. Returns the excess then."""
        diagram, dice = self._diagram, self._dice
        train = dice.choices(diagram.fleet, [it + typical / 2 for it in self._excess])[0]
        steps = diagram.steps_of(train.number)
        centre = dice.choices(steps, [step.wait + 1 for step in steps])[0].time
        half = dice.choice(_HALF_WIDTHS) * diagram.headway << SHIFT
        haste = min(self._rate, typical / diagram.headway) * (0.002 + left / 25)
        mood = Mood(temperature=typical * left / 20, haste=haste, rate=self._rate)
        before = diagram.work
        window = Window(diagram, centre - half, centre + half, mood)
        work = 5000 + 4 * (diagram.work - before)  # so that opening it is a small part
        window.improve(dice, self._excess, work, lambda: self._left() > 0)
        return self._record() if window.close() else math.inf

    def _go_to(self, order: Order) -> int:
        self._diagram.draw(order)
        return self._record()

    def _record(self) -> int:
        """Price the diagram, and keep its order if it is the best. Returns its excess."""
        diagram = self._diagram
        self._excess = [cost_of(diagram.steps_of(train)) - floor for train, floor in enumerate(self._floors)]
        diagram.work += 1 + sum(map(len, diagram.ways)) // 16
        if sum(self._excess) < self._least:
            self._least, self._best = sum(self._excess), diagram.order()
        return sum(self._excess)


def _start_and_slack(ways: Sequence[Way], diagram: Diagram) -> tuple[int, int]:
    """When a train can take its first resource, and how much of a delay then it could make up.

    One that shuts a track for hours goes last. Each other would rather wait than push it, and all would pay.
    """
    choices = {it for way in ways if len(way.successors) > 1 for it in way.successors}
    if any(it.duration >> SHIFT > _SHUT * diagram.headway and it.uses and it not in choices for it in ways):
        return diagram.horizon, 0
    remaining: dict[Way, int] = {}
    for way in reversed(ways):
        remaining[way] = way.duration + min([remaining[it] for it in way.successors], default=0)
    first = next((way for way in ways if way.uses), ways[0])
    return first.earliest >> SHIFT, max(0, ways[-1].earliest - first.earliest - remaining[first] >> SHIFT)

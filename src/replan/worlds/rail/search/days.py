"""A set's day: its cheapest way under some bans, and what that takes of the line."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from replan.worlds.rail.model.motion import Course
from replan.worlds.rail.model.plan import order_for
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Order
from replan.worlds.rail.search.board import Board, Use
from replan.worlds.rail.search.planner import Planner, Way
from replan.worlds.rail.search.visits import NONE, Ban, Visit, Visits

_REMEMBERED = 2000  # days of each set


class TrainSet:
    """Plans one set's days, and remembers them: a search asks for the same ones again and again."""

    def __init__(self, task: RailTask, number: int, board: Board) -> None:
        self.number, self.duty, self.board = number, task.layout.duties[number], board
        self._task, self._unbanned = task, Planner(task, self.duty)
        visits = Visits(task, self.duty)
        self.free = Day(self, frozenset(), self._unbanned.way(visits.first, visits.since))
        self._days: dict[frozenset[Ban], Day] = {}

    def day(self, bans: frozenset[Ban], old: Way, step: int) -> "Day":
        """`old` is the way under all the bans but one, which is at this step."""
        if (day := self._days.get(bans)) is None:
            if len(self._days) >= _REMEMBERED:
                self._days.clear()
            planner = Planner(self._task, self.duty, bans, self._unbanned)
            day = self._days[bans] = Day(self, bans, planner.amended(old, step))
        return day


class Day:
    """Most days are planned only to learn their cost, so the rest is worked out when it is asked for."""

    def __init__(self, train_set: TrainSet, bans: frozenset[Ban], way: Way) -> None:
        self._set, self._bans, self._way = train_set, bans, way
        self.cost = way.cost

    def under(self, ban: Ban) -> "Day":
        """The same set's day with one more ban. It costs NEVER if no way is left."""
        return self._set.day(self._bans | {ban}, self._way, ban.place.step)

    def absent(self) -> "Day":
        """A day of the same cost that takes nothing of the line."""
        return Day(self._set, self._bans, Way(Visit(step=NONE, onward=[]), 0, self.cost))

    def breaks(self, ban: Ban) -> bool:
        way, place = self._way, ban.place
        while way.then and way.then.visit.step <= place.step:
            way = way.then
        if place == way.visit.platform:
            return ban.covers(way.arrives, way.leaves)
        if way.then and place == way.visit.track:
            return ban.covers(way.leaves, way.then.arrives)
        return ban.needed and place.step in way.visit.skips

    @cached_property
    def uses(self) -> dict[int, list[Use]]:
        """By spot."""
        uses, number = defaultdict(list), self._set.number
        for way in self._ways():
            visit = way.visit
            if place := visit.platform:
                uses[place.spot].append(Use(number, visit, place, way.arrives, way.leaves))
            if way.then and (place := visit.track):
                uses[place.spot].append(Use(number, visit, place, way.leaves, way.then.arrives))
        return uses

    @cached_property
    def bits(self) -> int:
        return self._set.board.taken_by(use for there in self.uses.values() for use in there)

    def orders(self) -> Iterator[Order]:
        """With a hold wherever a train may wait."""
        for path in self._set.duty.paths:
            ways = [way for way in self._ways() if way.visit.path is path]
            holds = {way.visit.position: way.leaves for way in ways if way.visit.waits}
            course = Course(ways[0].visit.position, ways[-1].visit.position, holds) if ways else None
            yield order_for(path, course)

    def _ways(self) -> Iterator[Way]:
        way: Way | None = self._way
        while way:
            yield way
            way = way.then

"""The plans that come of settling conflicts one by one, by saying which train gives way.

The generator drafts by these plans, so they may not change, and it shares nothing with the solver's search.
They rest on what invented tasks have: release times above 0, and no bound on how late a train may be.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

from msgspec import Struct

from replan.worlds.network.model.task import Operation, Train
from replan.worlds.network.model.verdict import Journey


class Trip(NamedTuple):
    journey: Journey
    held: dict[str, tuple[int, int]]  # from when to when it keeps each resource from other trains
    end: int


def _trip_of(train: Train, journey: Journey) -> Trip:
    held: dict[str, tuple[int, int]] = {}
    for number, start, end in zip(journey.route, journey.starts, journey.starts[1:], strict=False):
        for resource, release_time in train.operations[number].resources.items():
            held[resource] = held[resource][0] if resource in held else start, end + release_time
    return Trip(journey, held, journey.starts[-1])


class _Arrival(Struct, gc=False):
    start: int
    leave_by: float
    operation: int
    before: "_Arrival | None"


_Held = defaultdict[str, list[tuple[int, int]]]  # by resource, when other trains keep it


def around(train: Train, others: Sequence[Trip]) -> Trip:
    """The train's earliest way through the gaps that the others leave."""
    operations, held = train.operations, _Held(list)
    for other in others:
        for resource, span in other.held.items():
            held[resource].append(span)
    arrivals: list[list[_Arrival]] = [[] for _ in operations]  # the earliest in each gap of the one before
    reached = [_Arrival(operations[0].earliest, math.inf, 0, None)]
    for number, operation in enumerate(operations):
        if number:
            reached = _entering(operations, number, arrivals[number], held)
        for successor in operation.successors:
            arrivals[successor] += reached
    steps = [reached[0]]
    while steps[-1].before:
        steps.append(steps[-1].before)
    steps.reverse()
    return _trip_of(train, Journey(train.number, [it.operation for it in steps], [it.start for it in steps]))


def _entering(
    operations: Sequence[Operation], number: int, arrivals: Sequence[_Arrival], held: _Held
) -> list[_Arrival]:
    """The earliest start of an operation in each of its gaps."""
    operation, reached = operations[number], []
    for opens, closes in _gaps(operation, held):
        best, first = None, closes - operation.duration + 1
        for before in arrivals:
            start = max(before.start + operations[before.operation].duration, opens)
            if start < first and start <= before.leave_by:
                best, first = before, start
        if best:
            reached.append(_Arrival(int(first), closes, number, best))
    return reached


def _gaps(operation: Operation, held: _Held) -> list[tuple[int, float]]:
    """The first start and the last end, of each stretch in which the operation is in nobody's way."""
    if held.keys().isdisjoint(operation.resources):
        return [(operation.earliest, math.inf)]
    taken = [
        (start - release_time, end)
        for resource, release_time in operation.resources.items()
        for start, end in held.get(resource, ())
    ]
    opens, gaps = operation.earliest, []
    for closes, free in sorted(taken):
        if opens + operation.duration <= closes:
            gaps.append((opens, closes))
        opens = max(opens, free)
    return [*gaps, (opens, math.inf)]


def in_turn(trains: Iterable[Train]) -> list[Trip]:
    """Each train goes round those before it. The trips are in the task's order."""
    trips: list[Trip] = []
    for train in trains:
        trips.append(around(train, trips))
    return sorted(trips, key=lambda trip: trip.journey.train)


class _Trips:
    """Works out each trip of a fleet once. Equal trips are one object, so their `id` stands for them."""

    def __init__(self) -> None:
        self._by_journey: dict[tuple[int, ...], Trip] = {}
        self._by_others: dict[tuple[int, frozenset[int]], Trip] = {}

    def around(self, train: Train, others: Sequence[Trip]) -> Trip:
        key = train.number, frozenset(map(id, others))
        if key not in self._by_others:
            trip = around(train, others)
            journey = train.number, *trip.journey.route, *trip.journey.starts
            self._by_others[key] = self._by_journey.setdefault(journey, trip)
        return self._by_others[key]


class _Conflict(NamedTuple):
    time: int
    trains: tuple[int, int]  # the one that is there, and the one that comes


@dataclass
class Traffic:
    """The trains' trips after some decisions. Each further one is worked out once, for all rules."""

    fleet: Sequence[Train]
    trips: list[Trip]
    conflicts: list[_Conflict]
    yields: list[frozenset[int]]  # by train: those that it gives way to
    moves_left: int  # three trains can give way to each other in a circle for ever
    _known: _Trips
    _after: dict[int, "Traffic"] = field(default_factory=dict)

    @classmethod
    def left_alone(cls, fleet: Sequence[Train]) -> Self:
        known = _Trips()
        trips = [known.around(train, ()) for train in fleet]
        conflicts = [found for pair in combinations(trips, 2) for found in _conflicts(*pair)]
        return cls(fleet, trips, conflicts, [frozenset()] * len(fleet), len(fleet) ** 2, known)

    @cached_property
    def conflict(self) -> tuple[int, int]:
        """The two trains of the earliest conflict, in the order in which a check names them."""
        return min(self.conflicts).trains

    def after(self, train: int) -> "Traffic":
        """What comes of it if this one of the two gives way."""
        if train not in self._after:
            trips, yields = list(self.trips), list(self.yields)
            yields[train] |= set(self.conflict) - {train}
            trips[train] = moved = self._known.around(self.fleet[train], [trips[it] for it in yields[train]])
            conflicts = [it for it in self.conflicts if train not in it.trains]
            conflicts += (
                found for other in trips if other is not moved for found in _conflicts(moved, other)
            )
            self._after[train] = Traffic(
                self.fleet, trips, conflicts, yields, self.moves_left - 1, self._known
            )
        return self._after[train]

    def settled(self, rule: Callable[["Traffic"], int]) -> list[Trip] | None:
        """The legal trips that a rule ends in. It is asked once for each pair of trains."""
        traffic = self
        while traffic.conflicts and traffic.moves_left:
            first, second = traffic.conflict
            if first in traffic.yields[second]:
                traffic = traffic.after(second)
            else:
                traffic = traffic.after(first if second in traffic.yields[first] else rule(traffic))
        return None if traffic.conflicts else traffic._tightened

    @cached_property
    def _tightened(self) -> list[Trip]:
        """Each train in turn goes round all the others again, which ends waits that are no longer needed."""
        trips = list(self.trips)
        for at in sorted(range(len(trips)), key=lambda train: trips[train].end):
            if self.yields[at]:
                trips[at] = self._known.around(self.fleet[at], [*trips[:at], *trips[at + 1 :]])
        return trips


def _conflicts(one: Trip, other: Trip) -> Iterator[_Conflict]:
    for resource in one.held.keys() & other.held.keys():
        ours, theirs = one.held[resource], other.held[resource]
        if ours[0] < theirs[1] and theirs[0] < ours[1]:
            (_, first), ((time, _), second) = sorted(
                [(ours, one.journey.train), (theirs, other.journey.train)]
            )
            yield _Conflict(time, (first, second))

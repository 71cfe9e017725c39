"""Each set alone on the line, by dynamic programming over its events and the minutes that they happen.

This gives the floor. It also gives every event's *excess* at every minute: how far above its floor the set
must then be. Other trains only take choices away, so a plan within `cap` of the floor has no event whose
excess is above `cap`.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from replan.worlds.rail.model.layout import Duty, TrainPath
from replan.worlds.rail.model.motion import Course
from replan.worlds.rail.model.task import Progress, RailTask

Costs = NDArray[np.float32]  # by minute; whole numbers below 2**24 are exact
Minutes = NDArray[np.intp]
Kind = Literal["ready", "cancel", "start", "arr", "through", "dep", "end"]
Kept = Mapping[str, Course | None]  # by train, what orders that may not change make it do

NEVER = np.float32(np.inf)


class Event(NamedTuple):
    """Something that a set does once: `run` counts within the set.

    `ready` and `cancel` are at a point, the rest at a position on the route. An arrival or a departure is
    `stopped` if the train stands where it has no scheduled stop.
    """

    kind: Kind
    run: int
    place: int
    stopped: bool = False


@dataclass(slots=True)
class _Arc:
    source: Event
    target: Event
    to: Minutes | None  # the target's minute for each of the source's. None: the same
    wait: bool  # or any later minute


def floor(task: RailTask) -> int:
    """The sum of the sets' least costs. A set with no legal way to run adds nothing."""
    return sum(Alone(task, duty).floor or 0 for duty in task.layout.duties)


def horizon(task: RailTask, busy_until: int) -> int:
    """A minute by which some optimal plan is over, if no order that must be kept acts after `busy_until`.

    `max_delay` bounds only stops: a train may wait for hours where it has none. But once all closures are
    over and all stops out of reach, any spell with no train moving can be cut down to `pause` without a
    rule break or a cost. What is left is at most one pause and one crossing for each section that can
    still be run.
    """
    rules, paths = task.rules, task.layout.paths.values()
    quiet = max(
        task.now,
        busy_until,
        *(left.minute + rules.max_delay for done in task.layout.done.values() for left in done.left[-1:]),
        *(closure.end + closure.extra for closure in task.closures),
        *(duty.ready for duty in task.layout.duties),
        *(max(max(path.dep) + rules.max_delay, path.run.fixed_arr or 0) for path in paths),
    )
    pause = 1 + max(rules.h_follow, rules.h_opp, rules.turn_min) + 2 * rules.stop_loss
    return quiet + pause + sum(path.seg[i] + pause for path in paths for i in _stopless(path))


def _stopless(path: TrainPath) -> Iterator[int]:
    """The sections from which a run can get to a turn point, and end, without reaching a stop."""
    can_end = False
    for i in reversed(range(path.first, path.last)):
        can_end = not path.stops[i + 1] and (can_end or i + 1 in path.turns)
        if can_end:
            yield i


class Alone:
    """One set's least costs. `floor` is None if it has no legal way to run."""

    def __init__(
        self, task: RailTask, duty: Duty, kept: Kept = MappingProxyType({}), busy_until: int = 0
    ) -> None:
        self._task, self.duty, self.kept = task, duty, kept
        fixed_arr = duty.paths[0].run.fixed_arr
        self._zero = duty.ready if fixed_arr is None else fixed_arr
        self._clock = np.arange(self._zero, horizon(task, busy_until) + 2)  # the last is "never"
        self._arcs: list[_Arc] = []
        self._costs: dict[Event, Costs | np.float32 | int] = {}
        self._sources = self._begin()
        for number, path in enumerate(duty.paths):
            self._add_run(number, path)
            if path.run.id in kept:
                self._keep(number, path, kept[path.run.id])
            elif task.past:
                self._frozen(number, path, task.layout.done.get(path.run.id, Progress(train=path.run.id)))
        before, after = self._forward(), self._backward()
        totals = {event: before[event] + after[event] for event in before if event in after}
        least = min((totals[event].min() for event in self._sources if event in totals), default=NEVER)
        self.floor = None if least == NEVER else int(least)
        self._excess = {event: total - least for event, total in totals.items() if least < NEVER}
        self._least = {event: float(costs.min()) for event, costs in self._excess.items()}

    def can(self, cap: int, event: Event) -> bool:
        """Whether the event can happen with the set at most `cap` above its floor."""
        return self._least.get(event, math.inf) <= cap

    def minutes(self, cap: int, *events: Event) -> list[int]:
        """The minutes at which any of these events can."""
        possible = [self._excess[event] <= cap for event in events if self.can(cap, event)]
        return self._clock[reduce(np.logical_or, possible)].tolist() if possible else []

    @cached_property
    def most_excess(self) -> int:
        """A cap that prunes nothing."""
        costs = np.array(list(self._excess.values()))
        return int(costs.max(where=costs < NEVER, initial=0))

    def _begin(self) -> dict[Event, int]:
        path = self.duty.paths[0]
        if not path.moving:
            return {Event("ready", 0, self.duty.at): 0}
        sources = {Event("arr", 0, path.first): 0}
        if True in path.ways[path.first]:
            sources[Event("arr", 0, path.first, True)] = self._task.rules.stop_loss
        return sources

    def _add_run(self, run: int, path: TrainPath) -> None:
        if not path.moving:
            for point in self._places(run):
                cancel = Event("cancel", run, point)
                self._costs[cancel] = self._task.rules.cancel_cost * sum(path.stops)
                self._link(Event("ready", run, point), cancel)
                self._link(cancel, Event("ready", run + 1, point))
        for i in range(path.first, path.last + 1):
            if i > 0 and path.stops[i]:
                late = np.where(self._clock < self._task.start, 0, np.maximum(0, self._clock - path.arr[i]))
                self._costs[Event("arr", run, i)] = _costs(late, late <= self._task.rules.max_delay)
            if i in path.turns:
                self._add_turns(run, path, i)
            if i < path.last:
                self._add_call(run, path, i)
                self._add_section(run, path, i)

    def _frozen(self, run: int, path: TrainPath, done: Progress) -> None:
        """Rule out the events that go against what the run has done, and new departures before now."""
        route = path.run.route
        left = {route.index(departure.point): departure for departure in done.left}
        for i in path.turns:
            if done.cancelled or (left and i != min(left)):
                self._costs[Event("start", run, i)] = NEVER
            if (left and i <= max(left)) or done.ended not in (None, route[i]):
                self._costs[Event("end", run, i)] = NEVER
        if left:
            self._costs |= {Event("cancel", run, point): NEVER for point in self._places(run)}
        for i in range(path.first, path.last):
            for stopped in path.ways[i]:
                allowed = self._clock >= self._task.now
                if i in left:
                    stood = not path.stops[i] and (left[i].held or (i == min(left) and not path.moving))
                    allowed = (self._clock == left[i].minute) & (stopped == stood)
                self._costs[Event("dep", run, i, stopped)] = _costs(0, allowed)

    def _keep(self, run: int, path: TrainPath, course: Course | None) -> None:
        """Rule out other routes, and leaving before a hold. Only the model rules out waiting for longer."""
        if course is None:
            self._costs |= {Event("start", run, i): NEVER for i in path.turns}
            return
        self._costs |= {Event("cancel", run, point): NEVER for point in self._places(run)}
        self._costs |= {Event("start", run, i): NEVER for i in path.turns if i != course.first}
        self._costs |= {Event("end", run, i): NEVER for i in path.turns if i != course.last}
        for i, minute in course.holds.items():
            for stopped in path.ways[i]:
                self._costs[Event("dep", run, i, stopped)] = _costs(0, self._clock >= minute)

    def _places(self, run: int) -> list[int]:
        """Where the set could be before a run."""
        earlier = (path.points[i] for path in self.duty.paths[:run] for i in path.turns)
        return sorted({self.duty.at, *earlier})

    def _add_turns(self, run: int, path: TrainPath, i: int) -> None:
        rules, point = self._task.rules, path.points[i]
        if not path.moving and i < path.last:
            start = Event("start", run, i)
            self._costs[start] = rules.cancel_cost * sum(path.stops[:i])
            self._link(Event("ready", run, point), start, np.maximum(self._clock, path.dep[i]), wait=True)
            self._link(start, Event("dep", run, i, not path.stops[i]))
        if i == path.last or (i > 0 and self._task.network.points[point].turn):
            end = Event("end", run, i)
            self._costs[end] = rules.cancel_cost * sum(path.stops[i + 1 :])
            self._link(Event("arr", run, i, not path.stops[i] and i > path.first), end)
            self._link(end, Event("ready", run + 1, point), self._clock + rules.turn_min)

    def _add_call(self, run: int, path: TrainPath, i: int) -> None:
        """From arrival to departure."""
        soonest = self._task.start if path.moving else self._zero
        if path.stops[i]:
            soonest = max(soonest, path.dep[i])
        for stopped in path.ways[i]:
            # A hold stops a train only if it is later than the minute that the train would pass.
            dwell = stopped and self._task.rules.stop_loss == 0
            leaves = np.maximum(self._clock + dwell, soonest)
            target = Event("through" if i in path.turns else "dep", run, i, stopped)
            self._link(Event("arr", run, i, stopped), target, leaves, wait=stopped or path.stops[i])
            if i in path.turns:
                self._link(target, Event("dep", run, i, stopped))

    def _add_section(self, run: int, path: TrainPath, i: int) -> None:
        clock, loss = self._clock, self._task.rules.stop_loss
        unhindered = clock + path.seg[i]
        reaches = unhindered
        for zone in path.slow[i]:
            reaches = np.maximum(
                reaches, unhindered + zone.extra * ((zone.start <= clock) & (clock < zone.end))
            )
        for was_stopped in path.ways[i]:
            for stopped in path.ways[i + 1]:
                arrives = np.maximum(reaches + loss * was_stopped, path.arr[i + 1]) + loss * stopped
                for closure in self._task.layout.closed[path.sections[i]]:
                    arrives[(clock < closure.end) & (arrives > closure.start)] = clock[-1]
                self._link(Event("dep", run, i, was_stopped), Event("arr", run, i + 1, stopped), arrives)

    def _link(self, source: Event, target: Event, to: Minutes | None = None, wait: bool = False) -> None:
        """Arcs are added in an order in which every event's incoming ones precede its outgoing ones."""
        index = None if to is None else np.minimum(to - self._zero, len(self._clock) - 1)
        self._arcs.append(_Arc(source, target, index, wait))

    def _forward(self) -> dict[Event, Costs]:
        """The least cost up to each event, without its own."""
        before = {event: _costs(0, self._clock == self._zero + at) for event, at in self._sources.items()}
        for arc in self._arcs:
            if arc.source in before:
                costs = before[arc.source] + self._costs.get(arc.source, 0)
                if arc.to is not None:
                    costs, moved = np.full_like(costs, NEVER), costs
                    np.minimum.at(costs, arc.to, moved)
                _lower(before, arc.target, np.minimum.accumulate(costs) if arc.wait else costs)
        return before

    def _backward(self) -> dict[Event, Costs]:
        """The least cost from each event on, with its own."""
        duty, runs = self.duty, len(self.duty.paths)
        then = duty.unit.after
        handed_on = np.maximum(0, self._clock - then.dep) * then.stops if then else 0
        ends = self._places(runs) if duty.home is None else [duty.home]
        after = {
            Event("ready", runs, point): _costs(handed_on, self._clock < self._clock[-1]) for point in ends
        }
        for arc in reversed(self._arcs):
            if arc.target in after:
                costs = after[arc.target]
                if arc.wait:
                    costs = np.minimum.accumulate(costs[::-1])[::-1]
                _lower(
                    after,
                    arc.source,
                    (costs if arc.to is None else costs[arc.to]) + self._costs.get(arc.source, 0),
                )
        return after


def _costs(values: Minutes | int, allowed: NDArray[np.bool_]) -> Costs:
    return np.where(allowed, values, NEVER).astype(np.float32)


def _lower(table: dict[Event, Costs], event: Event, costs: Costs) -> None:
    table[event] = np.minimum(table[event], costs) if event in table else costs

"""All that one set may do, as a graph of visits to points.

*Spots* count along the line: point n is spot 2n, and the section after it is spot 2n + 1. *Steps* count
through a set's day: each position on each of its runs is one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from msgspec import Struct

from replan.worlds.rail.model.layout import Duty, TrainPath
from replan.worlds.rail.model.task import Closure, Departure, Progress, RailTask

NEVER = 10**9  # as a cost or a wait
EVER = 2 * NEVER  # as a minute: so far off that a wait for it is NEVER
NONE = -1  # as a spot or a step


class Place(Struct, frozen=True, gc=False, cache_hash=True):
    """A spot, as one set comes to it at one step."""

    step: int
    spot: int
    up: bool
    comes_by: int = NONE  # for a point, the section that the set arrived through


class Ban(Struct, frozen=True, gc=False, cache_hash=True):
    """Rules out using a place so that the use both begins and ends within these minutes."""

    place: Place
    begins_from: int = -EVER
    begins_by: int = EVER
    ends_from: int = -EVER
    ends_by: int = EVER
    needed: bool = False  # it also rules out leaving the step out

    def covers(self, begins: int, ends: int) -> bool:
        return self.begins_from <= begins <= self.begins_by and self.ends_from <= ends <= self.ends_by

    def deadline(self) -> "Ban":
        """What a set that breaks this ban does not do: wait until it is over, or stay away."""
        if self.ends_by < EVER:
            return Ban(self.place, ends_from=self.ends_by + 1, needed=True)
        return Ban(self.place, begins_from=self.begins_by + 1, needed=True)


@dataclass(slots=True, eq=False, kw_only=True)
class Visit:
    """A set comes to a point, stands there, and goes on through a section to one of the `onward` visits.

    Ending a run and cancelling one are visits too, which take no time and no track. In the last visit, which
    has none onward, the set stays for good.
    """

    step: int  # the first that it takes or leaves out
    onward: list["Visit"]  # the likeliest first, and detours last
    path: TrainPath | None = None  # of the run that it is part of
    position: int = 0
    skips: range = range(0)  # the steps that it leaves out
    price: int = 0  # of the stops among them
    # Coming.
    loss: int = 0  # minutes of braking, where the timetable has no stop
    due: int = EVER  # at a scheduled stop
    detour: bool = False  # it stops, but could have passed
    # Standing.
    platform: Place | None = None
    dwell: int = 0
    soonest: int = -EVER
    waits: bool = False  # it may stand for longer than it must
    # Going.
    track: Place | None = None
    running: int = 0
    not_before: int = -EVER  # the timetable's minute at the next point
    slow: tuple[Closure, ...] = ()
    bans: tuple[Ban, ...] = ()  # by closures, and by the past


class Visits:
    """The graph begins with the set's coming to `first` at the minute `since`."""

    def __init__(self, task: RailTask, duty: Duty) -> None:
        self._task, self._duty, self._rules = task, duty, task.rules
        self._choices, self._arrivals = cache(self._choices_at), cache(self._arrivals_at)
        self._past = [_past(task, path) for path in duty.paths]
        path = duty.paths[0]
        arrives, entered = path.run.fixed_arr, path.run.fixed_from
        if arrives is None:
            resting = self._resting(duty.at, duty.paths[-1].up, NONE)
            self.since = duty.since
            self.first = Visit(step=NONE, onward=self._choices(0, resting, duty.ready - duty.since))
        else:
            self.since = arrives if entered is None else entered
            self.first = Visit(step=NONE, onward=self._arrivals(0, path.first), running=arrives - self.since)
            if entered is not None:
                self.first.track = Place(NONE, _section(path, path.first - 1), path.up)

    def _choices_at(self, run: int, resting: Place, turn: int) -> list[Visit]:
        """Start a run or cancel it, for a set that is ready `turn` minutes after it came to rest."""
        point = resting.spot // 2
        if run == len(self._duty.paths):
            stay = Visit(step=resting.step, onward=[], platform=resting, dwell=turn, soonest=EVER)
            return [stay] if self._duty.home in (None, point) else []
        path, first, choices = self._duty.paths[run], self._step(run, 0), []
        done, left = self._past[run]
        for i in path.turns[:-1]:
            if path.points[i] == point and not done.cancelled and i == min(left, default=i):
                start = self._leaving(run, i, resting.comes_by, stopped=not path.stops[i])
                start.step, start.skips = first, range(first, first + i)
                start.price, start.dwell, start.soonest = self._price(path.stops[:i]), turn, path.dep[i]
                choices.append(start)
        if not left:
            onward, skips = self._choices(run + 1, resting, turn), range(first, first + path.last)
            choices.append(Visit(step=first, onward=onward, skips=skips, price=self._price(path.stops)))
        return [visit for visit in choices if visit.onward]

    def _arrivals_at(self, run: int, i: int) -> list[Visit]:
        """Call or pass, stop out of course, or end, for a run that reaches a position."""
        path = self._duty.paths[run]
        comes_by = _section(path, i - 1) if i > path.first else NONE
        choices = [*self._goings_on(run, i, comes_by), *self._endings(run, i, comes_by)]
        if i > 0 and path.stops[i]:
            for visit in choices:
                visit.due = path.arr[i]
        return sorted((visit for visit in choices if visit.onward), key=lambda it: (it.detour, it.price))

    def _goings_on(self, run: int, i: int, comes_by: int) -> Iterator[Visit]:
        path, loss = self._duty.paths[run], self._rules.stop_loss
        _, left = self._past[run]
        ways = (left[i].held and not path.stops[i],) if i in left else path.ways[i]
        for stopped in ways if i < path.last else ():
            visit = self._leaving(run, i, comes_by, stopped)
            visit.loss, visit.detour = loss * stopped, stopped and len(ways) > 1
            # A hold stops a train only if it is later than the minute that the train would pass.
            visit.dwell = int(stopped and loss == 0)
            visit.soonest = path.dep[i] if path.stops[i] else -EVER
            if path.moving:
                visit.soonest = max(visit.soonest, self._task.start)
            yield visit

    def _endings(self, run: int, i: int, comes_by: int) -> Iterator[Visit]:
        path = self._duty.paths[run]
        done, left = self._past[run]
        turns = i == path.last or (i > 0 and self._task.network.points[path.points[i]].turn)
        if turns and i > max(left, default=NONE) and done.ended in (None, path.run.route[i]):
            resting = self._resting(path.points[i], path.up, comes_by)
            yield Visit(
                step=self._step(run, i),
                onward=self._choices(run + 1, resting, self._rules.turn_min),
                path=path,
                position=i,
                skips=range(self._step(run, i), self._step(run, path.last)),
                price=self._price(path.stops[i + 1 :]),
                loss=self._rules.stop_loss * (not path.stops[i] and i > path.first),
            )

    def _leaving(self, run: int, i: int, comes_by: int, stopped: bool) -> Visit:
        """`stopped`: it pulls away from where the timetable has no stop."""
        path, step = self._duty.paths[run], self._step(run, i)
        track = Place(step, _section(path, i), path.up)
        return Visit(
            step=step,
            onward=self._arrivals(run, i + 1),
            path=path,
            position=i,
            platform=Place(step, 2 * path.points[i], path.up, comes_by),
            waits=stopped or path.stops[i],
            track=track,
            running=path.seg[i] + self._rules.stop_loss * stopped,
            not_before=path.arr[i + 1],
            slow=tuple(path.slow[i]),
            bans=tuple(self._bans(run, i, track)),
        )

    def _bans(self, run: int, i: int, track: Place) -> Iterator[Ban]:
        for closure in self._task.layout.closed[track.spot // 2]:
            yield Ban(track, begins_by=closure.end - 1, ends_from=closure.start + 1)
        _, left = self._past[run]
        if i in left:
            yield Ban(track, begins_by=left[i].minute - 1)
            yield Ban(track, begins_from=left[i].minute + 1)
        elif self._task.past:
            yield Ban(track, begins_by=self._task.now - 1)

    def _resting(self, point: int, up: bool, comes_by: int) -> Place:
        """The place of a set that works no further run."""
        return Place(self._step(len(self._duty.paths), 0), 2 * point, up, comes_by)

    def _step(self, run: int, i: int) -> int:
        return run * len(self._task.network.points) + i

    def _price(self, unserved: tuple[bool, ...]) -> int:
        return self._rules.cancel_cost * sum(unserved)


def _past(task: RailTask, path: TrainPath) -> tuple[Progress, dict[int, Departure]]:
    """What a run has done, and its departures by position."""
    done = task.layout.done.get(path.run.id, Progress(train=path.run.id))
    return done, {path.run.route.index(left.point): left for left in done.left}


def _section(path: TrainPath, i: int) -> int:
    """The spot that follows a position."""
    return 2 * path.sections[i] + 1

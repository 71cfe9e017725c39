"""From a plan to its verdict: each set works its runs, and then the rules are checked."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from replan.worlds.rail import cost, rules
from replan.worlds.rail.continuity import Continuity
from replan.worlds.rail.layout import Duty, Path
from replan.worlds.rail.motion import Course, Times, move
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Journey, Order, RailVerdict, RailViolation, Stay


def simulate(task: RailTask, orders: Mapping[str, Order], problems: Sequence[str] = ()) -> RailVerdict:
    day = _Day(task, orders)
    for duty in task.layout.duties:
        day.work(duty)
    journeys = [day.journeys[run.id] for run in task.runs]
    used = rules.occupancy(task, journeys, day.stays)
    violations = [*day.continuity.violations, *rules.track_violations(task, used), *day.too_late]
    violations.sort(key=lambda violation: violation.first)
    blamed = {train for violation in violations for train in violation.trains}
    served = delay = unserved = handed_on = cancelled = 0
    for journey in journeys:
        served += journey.train not in blamed and journey.served
        delay += journey.delay
        unserved += journey.unserved * task.rules.cancel_cost
        handed_on += journey.handed_on
        cancelled += not journey.points
    return RailVerdict(
        violations=violations,
        problems=problems,
        cost=delay + unserved + handed_on,
        size=len(journeys),
        clean=len(journeys) - len(blamed),
        delivered=served / max(1, task.layout.to_come),
        orders=list(orders.values()),
        journeys=journeys,
        stays=day.stays,
        delay_cost=delay,
        unserved_cost=unserved,
        handed_on_cost=handed_on,
        cancelled=cancelled,
        short_turned=day.short_turned,
    )


class _Day:
    """What the sets do, gathered set by set."""

    def __init__(self, task: RailTask, orders: Mapping[str, Order]) -> None:
        self._task = task
        self._orders = orders
        self.continuity = Continuity(task)
        self.journeys: dict[str, Journey] = {}
        self.stays: list[Stay] = []
        self.too_late: list[RailViolation] = []
        self.short_turned = 0

    def work(self, duty: Duty) -> None:
        task, unit = self._task, duty.unit
        at, since, ready, worked = duty.at, duty.since, duty.ready, duty.paths[-1]
        for path in duty.paths:
            train = path.run.id
            order = self._orders.get(train)
            if (
                order is None
                and at == path.points[0]
                and ready <= path.dep[0]
                and not (path.steady or path.moving)
            ):
                self._run_to_time(duty, path, since)
                at, since, worked = path.points[-1], path.arr[-1], path
                ready = since + task.rules.turn_min
                continue
            course = self.continuity.course(path, order)
            if course is None:
                self.journeys[train] = Journey(
                    train, unit.id, [], [], [], [], 0, 0, cost.unserved(path, None), 0
                )
                continue
            times = move(task, path, course, ready)
            self.journeys[train] = self._journey(duty, path, course, times)
            begins = path.points[course.first]
            if not path.moving:
                self.continuity.starts(duty, path, at, begins, times.dep[0])
                self.stays.append(Stay(unit.id, train, at, since, times.dep[0]))
            stands = path.run.fixed_from is None and course.first < course.last
            if stands if path.moving else at != begins:
                self.stays.append(Stay(unit.id, train, begins, times.arr[0], times.dep[0]))
            at, since, worked = path.points[course.last], times.arr[-1], path
            ready = since + task.rules.turn_min
        self.continuity.ends(duty, worked, at, since)
        self.stays.append(Stay(unit.id, worked.run.id, at, since, None))
        if handed_on := cost.handed_on(duty, ready):
            self.journeys[unit.runs[-1]] = replace(self.journeys[unit.runs[-1]], handed_on=handed_on)

    def _run_to_time(self, duty: Duty, path: Path, since: int) -> None:
        """What `move` would work out for a run that nothing touches, as about half are."""
        train, unit = path.run.id, duty.unit.id
        timetable = path.points[:], path.arr[:], path.dep[:]
        self.journeys[train] = Journey(train, unit, *timetable, [], 0, path.to_come, 0, 0)
        self.stays.append(Stay(unit, train, path.points[0], since, path.dep[0]))

    def _journey(self, duty: Duty, path: Path, course: Course, times: Times) -> Journey:
        late = cost.lateness(self._task, path, course, times)
        delay = sum(late.values())
        if delay > self._task.rules.max_delay:
            self.too_late += rules.max_delay(self._task, path, late)
        short = course.first > path.first or course.last < path.last
        self.short_turned += short
        unserved = cost.unserved(path, course) if short else 0
        points, arr, dep = path.points[course.first : course.last + 1], times.arr, times.dep
        if path.moving and (entered := path.run.fixed_from) is not None:
            points, arr, dep = [path.points[path.first - 1], *points], [entered, *arr], [entered, *dep]
        held = times.held and [path.points[position] for position in times.held]
        served = path.to_come - unserved
        return Journey(path.run.id, duty.unit.id, points, arr, dep, held, delay, served, unserved, 0)

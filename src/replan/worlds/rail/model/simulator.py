"""From a plan to its verdict: each set works its runs, and then the rules are checked."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from replan.worlds.rail.model import cost, past, rules
from replan.worlds.rail.model.continuity import Continuity
from replan.worlds.rail.model.layout import Duty, TrainPath
from replan.worlds.rail.model.motion import Course, Times, move
from replan.worlds.rail.model.occupancy import occupancy
from replan.worlds.rail.model.plan import read_orders
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Journey, Order, RailVerdict, RailViolation, Stay


def simulate_entries(task: RailTask, entries: list[object]) -> RailVerdict:
    return simulate(task, *read_orders(task, entries))


def simulate(task: RailTask, orders: Mapping[str, Order], problems: Sequence[str] = ()) -> RailVerdict:
    """The verdict on orders that have been read. `problems` are the entries that could not be."""
    carried, contradictions = past.carry(task, orders)
    day = _Day(task, carried)
    for duty in task.layout.duties:
        day.work(duty)
    journeys = [day.journeys[run.id] for run in task.runs]
    on_track = rules.track_violations(task, occupancy(task, journeys, day.stays))
    violations = [*contradictions, *day.continuity.violations, *on_track, *day.too_late]
    violations.sort(key=attrgetter("first"))
    blamed = {train for violation in violations for train in violation.trains}
    served = sum(journey.served for journey in journeys if journey.train not in blamed)
    items = list(cost.items(task, journeys))
    terms = dict.fromkeys(("delay", "unserved_stops", "handed_on"), 0)
    for item in items:
        terms[item.term] += item.amount
    return RailVerdict(
        violations=violations,
        problems=problems,
        cost=sum(terms.values()),
        items=items,
        size=len(journeys),
        clean=len(journeys) - len(blamed),
        delivered=served / max(1, task.layout.to_come),
        orders=list(orders.values()),
        journeys=journeys,
        stays=day.stays,
        delay_cost=terms["delay"],
        unserved_cost=terms["unserved_stops"],
        handed_on_cost=terms["handed_on"],
        cancelled=day.cancelled,
        short_turned=day.short_turned,
    )


def course_of(task: RailTask, order: Order) -> tuple[Course | None, bool]:
    """What a run does under its order, which is None if it is cancelled, and whether it obeys all of it."""
    path, continuity = task.layout.paths[order.train], Continuity(task)
    carried, contradictions = past.carry_one(task, order)
    course = continuity.course(path, carried)
    if course and task.past:
        course = past.from_now(task, path, course)
    return course, not contradictions and not continuity.violations


class _Layover(Struct, frozen=True, gc=False):
    """A set between two runs."""

    point: int
    since: int
    ready: int


class _Day:
    """What the sets do, gathered set by set."""

    def __init__(self, task: RailTask, orders: Mapping[str, Order]) -> None:
        self._task = task
        self._orders = orders
        self.continuity = Continuity(task)
        self.journeys: dict[str, Journey] = {}
        self.stays: list[Stay] = []
        self.too_late: list[RailViolation] = []
        self.cancelled = self.short_turned = 0

    def work(self, duty: Duty) -> None:
        """Take one set through its runs."""
        rest, worked = _Layover(point=duty.at, since=duty.since, ready=duty.ready), duty.paths[-1]
        for path in duty.paths:
            course = self.continuity.course(path, self._orders.get(path.run.id))
            if course is None:
                self._cancel(duty, path)
            else:
                rest, worked = self._run(duty, path, course, rest), path
        self._finish(duty, worked, rest)

    def _cancel(self, duty: Duty, path: TrainPath) -> None:
        self.cancelled += 1
        self.journeys[path.run.id] = Journey(
            train=path.run.id,
            unit=duty.unit.id,
            points=[],
            arr=[],
            dep=[],
            held=[],
            delay=0,
            served=0,
            unserved=cost.unserved(path, None),
            handed_on=0,
        )

    def _run(self, duty: Duty, path: TrainPath, course: Course, rest: _Layover) -> _Layover:
        task = self._task
        if task.past:
            course = past.from_now(task, path, course)
        times = move(task, path, course, rest.ready)
        self._leave(duty, path, course, rest, times)
        self.journeys[path.run.id] = self._journey(duty, path, course, times)
        point, since = path.points[course.last], times.arr[-1]
        return _Layover(point, since, ready=since + task.rules.turn_min)

    def _leave(self, duty: Duty, path: TrainPath, course: Course, rest: _Layover, times: Times) -> None:
        """Record where the set stands until its run leaves."""
        origin, leaves = path.points[course.first], times.dep[0]
        if not path.moving:
            self._stay(duty, path, rest.point, rest.since, leaves)
            if rest.point != origin:
                self.continuity.starts_elsewhere(duty, path, rest.point, origin, leaves)
                self._stay(duty, path, origin, leaves, leaves)
        elif path.run.fixed_from is None and course.first < course.last:
            self._stay(duty, path, origin, times.arr[0], leaves)

    def _finish(self, duty: Duty, worked: TrainPath, rest: _Layover) -> None:
        self.continuity.ends(duty, worked, rest.point, rest.since)
        self._stay(duty, worked, rest.point, rest.since, None)
        if handed_on := cost.handed_on(duty, rest.ready):
            last = duty.unit.runs[-1]
            self.journeys[last] = replace(self.journeys[last], handed_on=handed_on)

    def _stay(self, duty: Duty, path: TrainPath, point: int, first: int, last: int | None) -> None:
        self.stays.append(Stay(duty.unit.id, path.run.id, point, first, last))

    def _journey(self, duty: Duty, path: TrainPath, course: Course, times: Times) -> Journey:
        unserved = 0
        if course.first > path.first or course.last < path.last:
            self.short_turned += 1
            unserved = cost.unserved(path, course)
        late = cost.lateness(self._task, path, course, times)
        delay = sum(late.values())
        if delay > self._task.rules.max_delay:  # or else no one stop can be
            self.too_late += rules.max_delay(self._task, path, late)
        points, arr, dep = path.points[course.first : course.last + 1], times.arr, times.dep
        if path.moving and (entered := path.run.fixed_from) is not None:
            points, arr, dep = [path.points[path.first - 1], *points], [entered, *arr], [entered, *dep]
        return Journey(
            train=path.run.id,
            unit=duty.unit.id,
            points=points,
            arr=arr,
            dep=dep,
            held=times.held,
            delay=delay,
            served=path.to_come - unserved,
            unserved=unserved,
            handed_on=0,
        )

"""The rules about time and track. `continuity` and `frozen`, about orders, have their own modules."""

from collections.abc import Iterator, Mapping, Sequence

from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import TrainPath
from replan.worlds.rail.occupancy import FOR_GOOD, Visit, Visits
from replan.worlds.rail.task import Closure, RailTask, Section
from replan.worlds.rail.verdict import RailViolation


def track_violations(task: RailTask, visits: Visits) -> Iterator[RailViolation]:
    """The breaks of `single_track`, `headway`, `closed` and `platforms`."""
    rules = task.rules
    for number, section in enumerate(task.network.sections):
        for first, second in _close_pairs(visits.sections[number], max(rules.h_follow, rules.h_opp)):
            if first.up == second.up:
                yield from headway(section, first, second, rules.h_follow)
            elif section.single:
                yield from single_track(section, first, second, rules.h_opp)
        yield from closed(task, number, visits.sections[number])
    for number, there in enumerate(visits.points):
        yield from platforms(task, number, there)


def _close_pairs(visits: Sequence[Visit], gap: int) -> Iterator[tuple[Visit, Visit]]:
    """The pairs whose second enters less than `gap` after the first has left. No others can conflict."""
    count = len(visits)
    for i, first in enumerate(visits):
        j = i + 1
        while j < count and visits[j].enters < first.leaves + gap:
            yield first, visits[j]
            j += 1


def single_track(section: Section, first: Visit, second: Visit, gap: int) -> Iterator[RailViolation]:
    """An opposing train may enter `gap` minutes after the first has left."""
    if second.enters < first.leaves + gap:
        yield RailViolation(
            rule="single_track",
            trains=(first.train, second.train),
            place=(section.a, section.b),
            first=second.enters,
            last=max(second.enters, min(first.leaves, second.leaves)),
            text=f"{second.train} enters the single track {section.a}-{section.b} at {clock(second.enters)}, "
            f"but the opposing {first.train} only frees it at {clock(first.leaves + gap)}.",
        )


def headway(section: Section, first: Visit, second: Visit, gap: int) -> Iterator[RailViolation]:
    """A following train is `gap` minutes behind at both ends of the section."""
    if first.enters == second.enters and second.leaves < first.leaves:
        first, second = second, first
    short_by = gap - min(second.enters - first.enters, second.leaves - first.leaves)
    if short_by > 0:
        yield RailViolation(
            rule="headway",
            trains=(first.train, second.train),
            place=(section.a, section.b),
            first=second.enters,
            last=max(first.leaves, second.leaves),
            short_by=short_by,
            text=f"{second.train} ({_span(second)}) is not {gap} minutes behind {first.train} "
            f"({_span(first)}) on {section.a}-{section.b}: it is {short_by} too soon.",
        )


def closed(task: RailTask, number: int, visits: Sequence[Visit]) -> Iterator[RailViolation]:
    """No train is in a closed section, but for one that was in it at the start."""
    section = task.network.sections[number]
    for closure in task.layout.closed[number]:
        for visit in visits:
            inside = visit.enters < closure.end and visit.leaves > closure.start
            if inside and not task.layout.paths[visit.train].begins_in(number):
                yield RailViolation(
                    rule="closed",
                    trains=(visit.train,),
                    place=(section.a, section.b),
                    first=visit.enters,
                    last=max(visit.enters, visit.leaves),
                    text=f"{visit.train} is on {section.a}-{section.b} {_span(visit)}, which is closed "
                    f"{clock(closure.start)}-{clock(closure.end)}.",
                )


def platforms(task: RailTask, number: int, visits: Sequence[Visit]) -> Iterator[RailViolation]:
    """A station holds no more trains than it has tracks in use, and a directional one only one each way."""
    point, out = task.network.points[number], task.layout.tracks_out[number]
    if point.directional:
        for up in (True, False):
            yield from _crowds(point.code, [visit for visit in visits if visit.up == up], 1, [], " that way")
    if point.tracks is not None and (out or point.tracks < 2 or not point.directional):
        yield from _crowds(point.code, visits, point.tracks, out, "")


def _crowds(
    code: str, visits: Sequence[Visit], tracks: int, out: Sequence[Closure], way: str
) -> Iterator[RailViolation]:
    """One violation for each minute at which a crowd grows too large, lasting until it changes."""
    for minute in _crowded_minutes(visits, tracks, out):
        there = [visit for visit in visits if visit.enters <= minute <= visit.leaves]
        lost = [closure for closure in out if closure.start <= minute < closure.end]
        room = max(0, tracks - len(lost))
        if len(there) > room:
            trains = tuple(dict.fromkeys(visit.train for visit in there))
            last = _crowded_until(there, tracks, lost)
            yield RailViolation(
                rule="platforms",
                trains=trains,
                place=(code,),
                first=minute,
                last=minute if last == FOR_GOOD else last,
                text=f"{code} has room for {room}{way} at {clock(minute)}, but holds {' and '.join(trains)}.",
            )


def _crowded_minutes(visits: Sequence[Visit], tracks: int, out: Sequence[Closure]) -> list[int]:
    """The minutes at which a track is taken, by a train or a fault, while none is free."""
    taken = sorted([visit.enters for visit in visits] + [closure.start for closure in out])
    freed = sorted([visit.leaves for visit in visits] + [closure.end - 1 for closure in out])
    # Once every track has been taken, the n-th taker after that needs the n-th track to have been freed.
    return sorted({comes for comes, goes in zip(taken[tracks:], freed, strict=False) if comes <= goes})


def _crowded_until(there: Sequence[Visit], tracks: int, lost: Sequence[Closure]) -> int:
    """The minute before enough trains have left, or enough tracks are back."""
    leaving = [visit.leaves for visit in there]
    freed = sorted(leaving + [closure.end - 1 for closure in lost])
    return min(freed[len(freed) - tracks - 1], max(leaving))


def max_delay(task: RailTask, path: TrainPath, late: Mapping[int, int]) -> Iterator[RailViolation]:
    """No stop is reached too late. `late` has the minutes, by position on the route."""
    for position, minutes in late.items():
        if minutes > task.rules.max_delay:
            train, code, minute = path.run.id, path.run.route[position], path.arr[position] + minutes
            yield RailViolation(
                rule="max_delay",
                trains=(train,),
                place=(code,),
                first=minute,
                last=minute,
                text=f"{train} reaches {code} {minutes} minutes late; the limit is {task.rules.max_delay}.",
            )


def _span(visit: Visit) -> str:
    return f"{clock(visit.enters)}-{clock(visit.leaves)}"

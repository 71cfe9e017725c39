"""The rules about time and track. `continuity`, which is about orders, has its own module."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import Path
from replan.worlds.rail.task import Closure, RailTask
from replan.worlds.rail.verdict import Journey, RailViolation, Rule, Stay

FOR_GOOD = 10**6

# A train in a section or at a point: from when, to when, its number, and whether it goes up the line.
# Grading makes 600 of these, and named tuples would double its time.
Use = tuple[int, int, str, bool]


class Occupancy(NamedTuple):
    sections: list[list[Use]]
    points: list[list[Use]]


def occupancy(task: RailTask, journeys: Sequence[Journey], stays: Sequence[Stay]) -> Occupancy:
    """Who uses each section and point, in order of time. Stays cover both ends of a journey."""
    paths = task.layout.paths
    sections: list[list[Use]] = [[] for _ in task.network.sections]
    points: list[list[Use]] = [[] for _ in task.network.points]
    for journey in journeys:
        train, route, arr, dep = journey.train, journey.points, journey.arr, journey.dep
        up, last = paths[train].up, len(route) - 1
        for i in range(1, last + 1):
            sections[route[i] - up].append((dep[i - 1], arr[i], train, up))
            if i < last:
                points[route[i]].append((arr[i], dep[i], train, up))
    for stay in stays:
        until = FOR_GOOD if stay.last is None else stay.last
        points[stay.point].append((stay.first, until, stay.train, paths[stay.train].up))
    for uses in (*sections, *points):
        uses.sort()
    return Occupancy(sections, points)


def track_violations(task: RailTask, used: Occupancy) -> Iterator[RailViolation]:
    for number, uses in enumerate(used.sections):
        section = task.network.sections[number]
        place = (section.a, section.b)
        if section.single:
            yield from single_track(task, place, uses)
        yield from headway(task, place, uses)
        if task.layout.closed[number]:
            yield from closed(task, number, place, uses)
    for number, uses in enumerate(used.points):
        yield from platforms(task, number, uses)


def single_track(task: RailTask, place: tuple[str, str], uses: list[Use]) -> Iterator[RailViolation]:
    gap, count = task.rules.h_opp, len(uses)
    for i, (_, leaves, train, up) in enumerate(uses):
        j = i + 1
        while j < count and uses[j][0] < leaves + gap:
            enters, other_leaves, other, other_up = uses[j]
            j += 1
            if other_up != up:
                text = (
                    f"{other} enters the single track {'-'.join(place)} at {clock(enters)}, but the opposing "
                    f"{train} only frees it at {clock(leaves + gap)}."
                )
                yield _violation(
                    "single_track", (train, other), place, enters, min(leaves, other_leaves), text
                )


def headway(task: RailTask, place: tuple[str, str], uses: list[Use]) -> Iterator[RailViolation]:
    gap, count = task.rules.h_follow, len(uses)
    for i, (enters, leaves, train, up) in enumerate(uses):
        j = i + 1
        # A train that enters later than this one leaves, plus the gap, also leaves late enough.
        while j < count and uses[j][0] < leaves + gap:
            other_enters, other_leaves, other, other_up = uses[j]
            j += 1
            if other_up == up and (other_enters < enters + gap or other_leaves < leaves + gap):
                text = (
                    f"{other} ({clock(other_enters)}-{clock(other_leaves)}) is not {gap} minutes behind "
                    f"{train} ({clock(enters)}-{clock(leaves)}) on {'-'.join(place)}."
                )
                yield _violation(
                    "headway", (train, other), place, other_enters, max(leaves, other_leaves), text
                )


def closed(task: RailTask, section: int, place: tuple[str, str], uses: list[Use]) -> Iterator[RailViolation]:
    for closure in task.layout.closed[section]:
        for enters, leaves, train, _ in uses:
            if (
                enters < closure.end
                and leaves > closure.start
                and not _caught(task.layout.paths[train], section)
            ):
                text = (
                    f"{train} is on {'-'.join(place)} {clock(enters)}-{clock(leaves)}, which is closed "
                    f"{clock(closure.start)}-{clock(closure.end)}."
                )
                yield _violation("closed", (train,), place, enters, leaves, text)


def _caught(path: Path, section: int) -> bool:
    """Whether the run is in this section at the start, which exempts it there."""
    return path.first > 0 and path.sections[path.first - 1] == section


def platforms(task: RailTask, number: int, uses: list[Use]) -> Iterator[RailViolation]:
    point, out = task.network.points[number], task.layout.tracks_out[number]
    if point.directional:
        for up in (True, False):
            yield from _crowds(point.code, [use for use in uses if use[3] == up], 1, [], " that way")
    if point.tracks is not None and (out or point.tracks < 2 or not point.directional):
        yield from _crowds(point.code, uses, point.tracks, out, "")


def _crowds(code: str, uses: list[Use], tracks: int, out: list[Closure], way: str) -> Iterator[RailViolation]:
    """One violation for each minute at which a crowd grows too large, lasting until it changes."""
    for minute in _risky_minutes(uses, tracks, out):
        there = [use for use in uses if use[0] <= minute <= use[1]]
        lost = [closure.end - 1 for closure in out if closure.start <= minute < closure.end]
        room = max(0, tracks - len(lost))
        if len(there) > room:
            trains = tuple(dict.fromkeys(use[2] for use in there))
            # The minute before enough of them have left, or enough tracks are back.
            last = sorted([use[1] for use in there] + lost)[len(there) + len(lost) - tracks - 1]
            last = min(last, max(use[1] for use in there))
            text = f"{code} has room for {room}{way} at {clock(minute)}, but holds {' and '.join(trains)}."
            yield _violation("platforms", trains, (code,), minute, minute if last == FOR_GOOD else last, text)


def _risky_minutes(uses: list[Use], tracks: int, out: list[Closure]) -> list[int]:
    """A crowd can only grow too large when a train arrives or a track goes out of use."""
    spans = sorted([*uses, *((c.start, c.end - 1, "", False) for c in out)]) if out else uses
    ends = sorted([span[1] for span in spans])
    # Span i is one too many unless at least i + 1 - tracks spans have ended before it begins.
    return sorted({span[0] for span, end in zip(spans[tracks:], ends, strict=False) if end >= span[0]})


def max_delay(task: RailTask, path: Path, late: dict[int, int]) -> Iterator[RailViolation]:
    for position, minutes in late.items():
        if minutes > task.rules.max_delay:
            train, code, minute = path.run.id, path.run.route[position], path.arr[position] + minutes
            text = f"{train} reaches {code} {minutes} minutes late; the limit is {task.rules.max_delay}."
            yield _violation("max_delay", (train,), (code,), minute, minute, text)


def _violation(
    rule: Rule, trains: tuple[str, ...], place: tuple[str, ...], first: int, last: int, text: str
) -> RailViolation:
    return RailViolation(rule=rule, trains=trains, place=place, first=first, last=max(first, last), text=text)

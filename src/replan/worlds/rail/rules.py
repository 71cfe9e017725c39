"""The rules about time and track. `continuity`, which is about orders, has its own module."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import itemgetter, le
from typing import NamedTuple

from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import Path
from replan.worlds.rail.task import Closure, RailTask
from replan.worlds.rail.verdict import Journey, RailViolation, Rule, Stay

FOR_GOOD = 10**6

# A train in a section or at a point: from when, to when, its number, and whether it goes up the line.
# Grading makes 600 of these, and named tuples would double its time.
Use = tuple[int, int, str, bool]
_BEGINS, _ENDS = itemgetter(0), itemgetter(1)


class Occupancy(NamedTuple):
    sections: list[list[Use]]
    points: list[list[Use]]


def occupancy(task: RailTask, journeys: Sequence[Journey], stays: Sequence[Stay]) -> Occupancy:
    """Who uses each section and point, in order of time. Stays cover both ends of a journey."""
    paths, limited = task.layout.paths, task.layout.limited
    sections: list[list[Use]] = [[] for _ in task.network.sections]
    points: list[list[Use]] = [[] for _ in task.network.points]
    for journey in journeys:
        train, route, arr, dep = journey.train, journey.points, journey.arr, journey.dep
        up, last = paths[train].up, len(route) - 1
        for i in range(1, last + 1):
            point, arrives = route[i], arr[i]
            sections[point - 1 if up else point].append((dep[i - 1], arrives, train, up))
            if limited[point] and i < last:
                points[point].append((arrives, dep[i], train, up))
    for stay in stays:
        if limited[stay.point]:
            until = FOR_GOOD if stay.last is None else stay.last
            points[stay.point].append((stay.first, until, stay.train, paths[stay.train].up))
    for uses in (*sections, *points):
        uses.sort(key=_BEGINS)
    return Occupancy(sections, points)


def track_violations(task: RailTask, used: Occupancy) -> list[RailViolation]:
    rules = task.rules
    found: list[RailViolation] = []
    for number, (section, uses) in enumerate(zip(task.network.sections, used.sections, strict=True)):
        place = (section.a, section.b)
        for first, second in _close_pairs(uses, rules.h_follow, rules.h_opp if section.single else -FOR_GOOD):
            if first[3] is second[3]:
                found += headway(rules.h_follow, place, first, second)
            else:
                found.append(single_track(rules.h_opp, place, first, second))
        if task.layout.closed[number]:
            found += closed(task, number, place, uses)
    for number, uses in enumerate(used.points):
        if uses:
            found += platforms(task, number, uses)
    return found


def _close_pairs(uses: list[Use], following: int, opposing: int) -> list[tuple[Use, Use]]:
    """The pairs whose second enters less than their gap after the first has left. No others can conflict."""
    pairs, count, gap, near = [], len(uses), max(following, opposing), -FOR_GOOD
    for i, use in enumerate(uses):
        if use[0] < near:
            first, j = uses[i - 1], i
            while j < count and (second := uses[j])[0] < near:
                if second[0] < first[1] + (following if first[3] is second[3] else opposing):
                    pairs.append((first, second))
                j += 1
        near = use[1] + gap
    return pairs


def single_track(gap: int, place: tuple[str, str], first: Use, second: Use) -> RailViolation:
    """The break by an opposing pair that is too close."""
    (_, leaves, train, _), (enters, other_leaves, other, _) = first, second
    text = (
        f"{other} enters the single track {place[0]}-{place[1]} at {clock(enters)}, but the opposing "
        f"{train} only frees it at {clock(leaves + gap)}."
    )
    return _violation("single_track", (train, other), place, enters, min(leaves, other_leaves), text)


def headway(gap: int, place: tuple[str, str], first: Use, second: Use) -> Sequence[RailViolation]:
    if first[0] == second[0] and second[1] < first[1]:
        first, second = second, first
    (enters, leaves, train, _), (other_enters, other_leaves, other, _) = first, second
    if other_enters >= enters + gap and other_leaves >= leaves + gap:
        return ()
    text = (
        f"{other} ({clock(other_enters)}-{clock(other_leaves)}) is not {gap} minutes behind "
        f"{train} ({clock(enters)}-{clock(leaves)}) on {place[0]}-{place[1]}."
    )
    return [_violation("headway", (train, other), place, other_enters, max(leaves, other_leaves), text)]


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
            yield from _crowds(point.code, [use for use in uses if use[3] is up], 1, [], " that way")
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
    begins, ends = list(map(_BEGINS, spans[tracks:])), sorted(map(_ENDS, spans))
    # Span i is one too many unless at least i + 1 - tracks spans have ended before it begins.
    return sorted(set(compress(begins, map(le, begins, ends))))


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

"""Opposing trains that meet in a corridor: a row of single tracks and points with one track in use.

Spot by spot, they would push each other back a few minutes at a time. Here one waits outside.
"""

from collections.abc import Sequence
from typing import NamedTuple

from replan.worlds.rail.model.task import Closure, RailTask
from replan.worlds.rail.search.board import Use
from replan.worlds.rail.search.days import Day
from replan.worlds.rail.search.visits import EVER, Ban

WaysOut = list[tuple[int, Ban]]  # each with the number of its set


class _Both(NamedTuple):
    """The two runs' uses of one spot."""

    up: Use
    down: Use


def corridor(task: RailTask, days: Sequence[Day], a: Use, b: Use) -> WaysOut:
    """The ways out for two opposing uses that clash. There are none if their spot is in no corridor.

    A run enters only once the other is through. Or it does not stay in as long as it does now: it is through
    sooner, turns short, or waits until a lost track is back.
    """
    row, faults = [_Both(a, b) if a.place.up else _Both(b, a)], list[Closure]()
    for side in (-1, 1):
        while (longer := _longer(days, row, side)) and (lost := _faults(task, longer)) is not None:
            row, faults = longer, lost
    if len(row) == 1:
        return []
    since = max((fault.start for fault in faults), default=-EVER)
    until = min((fault.end - 1 for fault in faults), default=EVER)
    low, high, ways = row[0], row[-1], []
    for first, last, other in ((low.up, high.up, low.down), (high.down, low.down, high.up)):
        free = other.ends + (task.rules.h_opp if first.place.spot % 2 else 1)
        if first.begins >= free:
            return []
        ways.append((first.set, Ban(first.place, begins_from=since, begins_by=min(until, free - 1))))
        ways.append((last.set, Ban(last.place, begins_by=until, ends_from=last.ends)))
    return ways


def _longer(days: Sequence[Day], row: list[_Both], side: int) -> list[_Both] | None:
    """The row with the next spot below it or above, if both runs use that."""
    end = row[0] if side < 0 else row[-1]
    uses = [
        other
        for use in end
        for other in days[use.set].uses.get(use.place.spot + side, ())
        if use.visit.path and other.visit.path is use.visit.path
    ]
    if len(uses) < 2:
        return None
    return [_Both(*uses), *row] if side < 0 else [*row, _Both(*uses)]


def _faults(task: RailTask, row: list[_Both]) -> list[Closure] | None:
    """The lost tracks that leave the two runs nowhere in the row to cross. None if they can."""
    first = min(row[0].up.begins, row[-1].down.begins)
    last = max(row[-1].up.ends, row[0].down.ends)
    faults = []
    for both in row:
        number, in_section = divmod(both.up.place.spot, 2)
        if in_section:
            tracks = 1 if task.network.sections[number].single else 2
        else:
            lost = [it for it in task.layout.tracks_out[number] if it.start <= first and last < it.end]
            tracks = (task.network.points[number].tracks or EVER) - len(lost)
            faults += lost
        if tracks > 1:
            return None
    return faults

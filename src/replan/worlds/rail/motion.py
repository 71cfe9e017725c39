"""How one train moves. Trains do not see each other: the rules are checked afterwards."""

from collections.abc import Mapping

from msgspec import Struct

from replan.worlds.rail.layout import Path
from replan.worlds.rail.task import RailTask


class Course(Struct, frozen=True, gc=False):
    """The part of its route that a run covers and its holds, by position on the route."""

    first: int
    last: int
    holds: Mapping[int, int] = {}


class Times(Struct, frozen=True, gc=False):
    """Arrivals and departures from a course's first position to its last."""

    arr: list[int]
    dep: list[int]
    held: list[int]  # the positions at which a hold took effect


def move(task: RailTask, path: Path, course: Course, ready: int) -> Times:
    """The times of a run whose set is ready at `ready`, which a moving run ignores."""
    stop_loss, stops, holds = task.rules.stop_loss, path.stops, course.holds
    due_in, due_out, seg, slow = path.arr, path.dep, path.seg, path.slow
    fixed_arr = path.run.fixed_arr
    starts_at = course.first if fixed_arr is None else None
    now = max(ready, due_out[course.first]) if fixed_arr is None else fixed_arr
    earliest = now if fixed_arr is None else task.start
    unhindered = max(path.steady - 1, *holds) if holds else path.steady - 1
    arr, dep, held = [], [], []
    for i in range(course.first, course.last):
        leaves = due_out[i] if stops[i] and due_out[i] > now else now
        loss = stop_loss if i == starts_at and not stops[i] else 0
        if i in holds and holds[i] > leaves:
            held.append(i)
            if not stops[i] and i != starts_at:
                now += stop_loss
                loss = stop_loss
            leaves = max(now, holds[i])
        if leaves < earliest:
            leaves = earliest
        arr.append(leaves if i == starts_at else now)
        dep.append(leaves)
        now = leaves + loss + (path.running(i, leaves) if slow[i] else seg[i])
        if now <= due_in[i + 1]:
            now = due_in[i + 1]
            if i >= unhindered:  # back on time for good
                arr += due_in[i + 1 : course.last]
                dep += due_out[i + 1 : course.last]
                now = due_in[course.last]
                break
    if dep and not stops[course.last]:
        now += stop_loss
    arr.append(now)
    dep.append(now)
    return Times(arr, dep, held)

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
    i, last, holds, stop_loss = course.first, course.last, course.holds, task.rules.stop_loss
    stops, due_in, due_out, seg, slow = path.stops, path.arr, path.dep, path.seg, path.slow
    if path.run.fixed_arr is not None:
        arrives, earliest, standing = path.run.fixed_arr, task.start, False
    else:
        arrives = earliest = ready if ready > due_out[i] else due_out[i]
        standing = not stops[i]  # it starts where it has no stop
    unhindered = max(path.steady, max(holds) + 1) if holds else path.steady
    arr, dep, held = [], [], []
    while i < last:
        leaves = due_out[i] if stops[i] and due_out[i] > arrives else arrives
        if i in holds and holds[i] > leaves:
            held.append(i)
            if not stops[i] and not standing:
                arrives, standing = arrives + stop_loss, True
            leaves = holds[i] if holds[i] > arrives else arrives
        if leaves < earliest:
            leaves = earliest
        arr.append(arrives)
        dep.append(leaves)
        arrives = leaves + (path.running(i, leaves) if slow[i] else seg[i])
        if standing:
            arrives, standing = arrives + stop_loss, False
        i += 1
        if arrives <= due_in[i]:
            if i >= unhindered:  # back on time for good
                arr += due_in[i:last]
                dep += due_out[i:last]
                i = last
            arrives = due_in[i]
    if dep and not stops[last]:
        arrives += stop_loss
    arr.append(arrives)
    dep.append(arrives)
    if not path.moving:
        arr[0] = dep[0]
    return Times(arr, dep, held)

"""What a plan costs, in stop-minutes."""

from replan.worlds.rail.layout import Duty, Path
from replan.worlds.rail.motion import Course, Times
from replan.worlds.rail.task import RailTask


def lateness(task: RailTask, path: Path, course: Course, times: Times) -> dict[int, int]:
    """Minutes late by position, at the scheduled stops that the run reaches late within the window."""
    due, arr, first, last = path.arr, times.arr, course.first, course.last
    after = first - 1 if path.moving else first
    late = {}
    for i in path.calls:
        if after < i <= last and (minute := arr[i - first]) > due[i] and minute >= task.start:
            late[i] = minute - due[i]
    return late


def unserved(path: Path, course: Course | None) -> int:
    """The scheduled stops that a run leaves out. No course: it is cancelled."""
    if course is None:
        return sum(path.stops)
    return sum(path.stops[path.first : course.first]) + sum(path.stops[course.last + 1 :])


def handed_on(duty: Duty, ready: int) -> int:
    """The cost of a set being ready late for its first run after the window."""
    after = duty.unit.after
    return max(0, ready - after.dep) * after.stops if after else 0

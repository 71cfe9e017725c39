"""The track that trains have taken: who is in each section and at each point, and when."""

from collections.abc import Iterable

from replan.worlds.rail.model.layout import TrainPath
from replan.worlds.rail.model.task import RailTask


class Diagram:
    """It begins with the task's closures, and with the sections that those of `paths` are in at the start."""

    def __init__(self, task: RailTask, paths: Iterable[TrainPath] = ()) -> None:
        self.task = task
        arrivals = [path.arr[-1] for path in task.layout.paths.values()]
        self.never = max([task.end, *arrivals]) + 2 * task.rules.max_delay
        self._trains: list[list[tuple[int, int, bool]]] = [[] for _ in task.network.sections]
        # Minutes are the bits of an integer, from `_zero` on. Each point has those in which at least
        # 0, 1, 2... of its tracks are taken, and those in which a train stands there in each direction.
        self._zero = task.start - 1440
        self._taken = [[-1] + [0] * (point.tracks or 0) for point in task.network.points]
        self._ways = [[0, 0] for _ in task.network.points]
        for point, closures in enumerate(task.layout.tracks_out):
            for closure in closures:
                self._take(point, self._minutes(closure.start, closure.end - 1))
        for path in paths:
            if path.run.fixed_from is not None and path.run.fixed_arr is not None:
                behind, ahead = path.points[path.first - 1 : path.first + 1]
                self.travel(behind, ahead, path.run.fixed_from, path.run.fixed_arr)

    def travel(self, a: int, b: int, enters: int, leaves: int) -> None:
        """Take the section from point `a` to its neighbour `b`."""
        self._trains[min(a, b)].append((enters, leaves, a < b))

    def stand(self, point: int, up: bool, first: int, last: int | None = None) -> None:
        """Take a track at a point, both minutes included. With no `last`, for good."""
        if self.task.layout.limited[point]:
            minutes = self._minutes(first, last)
            self._take(point, minutes)
            self._ways[point][up] |= minutes

    def full_from(self, point: int, up: bool, minute: int) -> int:
        """The first minute from this one on in which a point has no room for another train, or `never`."""
        place = self.task.network.points[point]
        full = (self._taken[point][-1] if place.tracks else 0) | (place.directional and self._ways[point][up])
        full &= self._since(minute)
        return self._zero + (full & -full).bit_length() - 1 if full else self.never

    def barred_until(self, section: int, up: bool, enters: int, leaves: int) -> int:
        """When a closure or an opposing train next lets a train in: `enters`, if none bars it."""
        for closure in self.task.layout.closed[section]:
            if enters < closure.end and leaves > closure.start:
                return closure.end
        if self.task.network.sections[section].single:
            gap = self.task.rules.h_opp
            for other_enters, other_leaves, way in self._trains[section]:
                if way != up and enters < other_leaves + gap and other_enters < leaves + gap:
                    return other_leaves + gap
        return enters

    def keeps_headway(self, section: int, up: bool, enters: int, leaves: int) -> bool:
        """Whether a train is far enough behind or ahead of each that goes its way."""
        gap = self.task.rules.h_follow
        for first, last, way in self._trains[section]:
            if way == up:
                behind = enters >= first + gap and leaves >= last + gap
                if not (behind or (enters + gap <= first and leaves + gap <= last)):
                    return False
        return True

    def _take(self, point: int, minutes: int) -> None:
        taken = self._taken[point]
        for count in range(len(taken) - 1, 0, -1):
            taken[count] |= taken[count - 1] & minutes

    def _minutes(self, first: int, last: int | None) -> int:
        return self._since(first) & ~(0 if last is None else self._since(last + 1))

    def _since(self, minute: int) -> int:
        return -1 << max(0, minute - self._zero) if minute < self.never else 0

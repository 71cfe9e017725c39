"""The ways out of a clash, each a ban for one set.

Each ban rules out what its set does now, and sets that broke all the bans would clash again. So every legal
plan keeps one of them, and trying each loses no plan.
"""

from collections.abc import Sequence
from itertools import combinations

from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.search.board import Clash, Use
from replan.worlds.rail.search.corridors import WaysOut, corridor
from replan.worlds.rail.search.days import Day
from replan.worlds.rail.search.visits import EVER, Ban


class Clashes:
    def __init__(self, task: RailTask) -> None:
        self._task, self._rules = task, task.rules
        self._quickest = [EVER] * len(task.network.sections)
        for path in task.layout.paths.values():
            for section, minutes in zip(path.sections, path.seg, strict=True):
                self._quickest[section] = min(self._quickest[section], minutes)

    def ways_out(self, days: Sequence[Day], clash: Clash) -> WaysOut:
        spot, minute = clash
        since = minute - max(self._rules.h_follow, self._rules.h_opp) * (spot % 2)
        uses = (use for day in days for use in day.uses.get(spot, ()))
        there = [use for use in uses if use.begins <= minute and use.ends >= since]
        if spot % 2 == 0:
            return self._platforms(days, there, spot // 2, minute)
        for a, b in combinations(there, 2):
            if ways := self._headway(a, b) if a.place.up == b.place.up else self._single_track(days, a, b):
                return ways
        raise AssertionError(f"No two trains are in {clash}.")

    def _single_track(self, days: Sequence[Day], a: Use, b: Use) -> WaysOut:
        """For each train, the section is as good as closed until the other has left it."""
        gap, single = self._rules.h_opp, self._task.network.sections[a.place.spot // 2].single
        if not single or a.begins >= b.ends + gap or b.begins >= a.ends + gap:
            return []
        return corridor(self._task, days, a, b) or [
            (own.set, Ban(own.place, begins_by=other.ends + gap - 1, ends_from=own.ends))
            for own, other in ((a, b), (b, a))
        ]

    def _headway(self, a: Use, b: Use) -> WaysOut:
        """Each train falls behind the other, at the end of the section where it is furthest from that."""
        gap, a_leads_by = self._rules.h_follow, (b.begins - a.begins, b.ends - a.ends)
        if min(a_leads_by) >= gap or max(a_leads_by) <= -gap:
            return []
        if a_leads_by[0] < a_leads_by[1]:
            a, b = b, a
        return [
            (a.set, Ban(a.place, begins_by=b.begins + gap - 1, ends_from=a.ends)),
            (b.set, Ban(b.place, begins_from=b.begins, ends_by=a.ends + gap - 1)),
        ]

    def _platforms(self, days: Sequence[Day], there: list[Use], number: int, minute: int) -> WaysOut:
        point = self._task.network.points[number]
        for a, b in combinations(there, 2) if point.directional else ():
            if a.place.up == b.place.up:
                return self._crowd([a, b], EVER)
        lost = [it.end - 1 for it in self._task.layout.tracks_out[number] if it.start <= minute < it.end]
        crowd = there[: 1 + max(0, (point.tracks or 0) - len(lost))]
        opposed = len(crowd) == 2 and crowd[0].place.up != crowd[1].place.up
        ways = corridor(self._task, days, *crowd) if opposed else []
        return ways or self._crowd(crowd, min(lost, default=EVER))

    def _crowd(self, crowd: Sequence[Use], lost_until: int) -> WaysOut:
        """Each set leaves sooner, or comes only once another has made room or a lost track is back."""
        ways = []
        for own in crowd:
            taken = [other.ends + self._swap(own, other) for other in crowd if other is not own]
            ways.append((own.set, Ban(own.place, begins_by=min([lost_until, *taken]), ends_from=own.ends)))
        return ways

    def _swap(self, comes: Use, goes: Use) -> int:
        """The further minutes that a set is kept out, if the other goes by the single track that it needs."""
        track, section = goes.visit.track, comes.place.comes_by // 2
        if track and track.spot == comes.place.comes_by and self._task.network.sections[section].single:
            return 2 * self._quickest[section] + self._rules.h_opp - 1
        return 0

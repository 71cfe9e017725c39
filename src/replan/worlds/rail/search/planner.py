"""One set's cheapest way through its visits under some bans, by a memoised dynamic programme.

It does not try every minute. Being later helps only where a ban or slow running ends, so each answer says
how much later is worth a retry, and the minutes between are skipped.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from operator import attrgetter

from msgspec import Struct

from replan.worlds.rail.model.cost import handed_on
from replan.worlds.rail.model.layout import Duty
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.search.visits import EVER, NEVER, Ban, Place, Visit


class Way(Struct, frozen=True, gc=False):
    """The cheapest way on from a visit. Coming there less than `retry` minutes later is no cheaper."""

    visit: Visit
    arrives: int
    cost: int = NEVER  # there is no way
    retry: int = NEVER
    leaves: int = 0
    then: "Way | None" = None


class Planner:
    """`unbanned` plans the same set with no bans. Its ways are bounds, and are exact beyond the last ban."""

    def __init__(
        self, task: RailTask, duty: Duty, bans: Collection[Ban] = (), unbanned: "Planner | None" = None
    ) -> None:
        self._duty, self._start, self._max_delay = duty, task.start, task.rules.max_delay
        self._bounds: Callable[[Visit, int, bool], list[Way]] = (
            unbanned._bounds if unbanned else cache(self._onward)
        )
        self._last_banned = max((ban.place.step for ban in bans), default=-EVER)
        self._needed = {ban.place.step for ban in bans if ban.needed}
        self._bans: dict[Place | None, tuple[Ban, ...]] = {}
        for ban in bans:
            self._bans[ban.place] = (*self._bans.get(ban.place, ()), ban)
        self._ways: dict[tuple[Visit, int], Way] = {}

    def way(self, visit: Visit, arrives: int) -> Way:
        way = self._ways.get(key := (visit, arrives))
        if way is None:
            way = self._ways[key] = self._stand(visit, arrives)
        return way

    def _onward(self, visit: Visit, passes: int, detours: bool) -> list[Way]:
        """The ways from the next point, for a train that would pass it then. The cheapest is first."""
        ways = [self.way(it, passes + it.loss) for it in visit.onward if it.detour == detours]
        return sorted(ways, key=attrgetter("cost"))

    def _stand(self, visit: Visit, arrives: int) -> Way:
        """Choose the minute to leave."""
        late = arrives - visit.due if arrives > visit.due and arrives >= self._start else 0
        if late > self._max_delay or (visit.skips and not self._needed.isdisjoint(visit.skips)):
            return Way(visit, arrives)
        leaves = arrives + visit.dwell
        if leaves < visit.soonest:
            leaves = visit.soonest
        bans = self._bans.get(visit.platform)
        latest, lifted = _room(bans, arrives) if bans else (EVER, NEVER)
        if leaves > latest:
            return Way(visit, arrives, retry=lifted)
        if visit.soonest == EVER:
            return Way(visit, arrives, handed_on(self._duty, arrives + visit.dwell), leaves=EVER)
        best, retry = self._go(visit, leaves, NEVER)
        chosen = leaves
        while retry < NEVER and visit.waits:
            leaves += retry
            if leaves > latest:
                retry = lifted
                break
            better, retry = self._go(visit, leaves, best.cost if best else NEVER)
            if better:
                best, chosen = better, leaves
        return Way(visit, arrives, best.cost + visit.price + late if best else NEVER, retry, chosen, best)

    def _go(self, visit: Visit, leaves: int, cost: int) -> tuple[Way | None, int]:
        """Choose the next visit. Returns its way if that beats `cost`, and the minutes until a retry."""
        extra, change = _slowed(visit, leaves) if visit.slow else (0, NEVER)
        passes = leaves + visit.running + extra
        if passes < visit.not_before:
            passes = visit.not_before
        best, retry, bans = None, NEVER, visit.bans + self._bans.get(visit.track, ())
        for detours in (False, True):
            for way in self._bounds(visit, passes, detours):
                if bans and (barred := _barred(bans, leaves, way.arrives)):
                    retry = min(retry, barred)
                    continue
                if way.cost < cost and way.visit.step <= self._last_banned:
                    way = self.way(way.visit, way.arrives)
                if way.cost < cost:
                    best, cost = way, way.cost
                if way.retry < retry:
                    retry = way.retry
            if retry >= NEVER:
                break  # a detour only makes it later, and later is no better
        # A change of speed can bring the retry forward, or let a train that leaves later arrive sooner.
        if change < retry and (retry < NEVER or change < extra):
            retry = change
        return best, retry


def _room(bans: Iterable[Ban], arrives: int) -> tuple[int, int]:
    """The last minute that a set may stand at a point, and how much later it must come for that to change."""
    latest, lifted = EVER, NEVER
    for ban in bans:
        if ban.begins_from <= arrives <= ban.begins_by:
            latest, lifted = min(latest, ban.ends_from - 1), min(lifted, ban.begins_by + 1 - arrives)
    return latest, lifted


def _barred(bans: Iterable[Ban], enters: int, leaves: int) -> int:
    """How much later a train must at least be to pass a section."""
    wait = 0
    for ban in bans:
        if ban.covers(enters, leaves):
            wait = max(wait, 1 + min(ban.begins_by - enters, ban.ends_by - leaves))
    return wait


def _slowed(visit: Visit, leaves: int) -> tuple[int, int]:
    """The minutes that slow running costs a train that leaves then, and those until that may change."""
    extra, change = 0, NEVER
    for zone in visit.slow:
        if leaves < zone.start:
            change = min(change, zone.start - leaves)
        elif leaves < zone.end:
            extra, change = max(extra, zone.extra), min(change, zone.end - leaves)
    return extra, change

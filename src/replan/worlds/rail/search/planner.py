"""One set's cheapest way through its visits under some bans, by a memoised dynamic programme.

It does not try every minute. Being later helps only where a ban or slow running ends, so each answer says
how much later is worth a retry, and the minutes between are skipped.
"""

from collections.abc import Callable, Collection, Iterable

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
    spare: int = 0  # any other choice at this visit costs at least so much more


class Planner:
    """`unbanned` plans the same set with no bans. Its ways are bounds, and are exact beyond the last ban."""

    def __init__(
        self, task: RailTask, duty: Duty, bans: Collection[Ban] = (), unbanned: "Planner | None" = None
    ) -> None:
        self._duty, self._start, self._max_delay = duty, task.start, task.rules.max_delay
        self._bound: Callable[[Visit, int], Way] = unbanned.way if unbanned else self.way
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

    def amended(self, old: Way, step: int) -> Way:
        """What becomes of a way that was the cheapest until a ban came at this step.

        Beyond the ban it still is. Before it, a choice is made again only if another may now be better.
        """
        if old.then and old.then.visit.step <= step:
            then = self.amended(old.then, step)
            more = then.cost - old.then.cost
            if then.cost < NEVER and more <= old.spare and then.retry >= NEVER:
                self._ways[old.visit, old.arrives] = Way(
                    old.visit, old.arrives, old.cost + more, old.retry, old.leaves, then, old.spare - more
                )
        else:
            beyond = old.then
            while beyond and beyond.visit.step <= self._last_banned:
                self._ways[beyond.visit, beyond.arrives] = beyond
                beyond = beyond.then
        return self.way(old.visit, old.arrives)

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
        best, second, retry = self._go(visit, leaves, NEVER, NEVER)
        chosen = leaves
        while retry < NEVER and visit.waits:
            leaves += retry
            if leaves > latest:
                retry = lifted
                break
            better, second, retry = self._go(visit, leaves, best.cost if best else NEVER, second)
            if better:
                best, chosen = better, leaves
        if best is None:
            return Way(visit, arrives, retry=retry)
        return Way(visit, arrives, best.cost + visit.price + late, retry, chosen, best, second - best.cost)

    def _go(self, visit: Visit, leaves: int, cost: int, second: int) -> tuple[Way | None, int, int]:
        """Choose the next visit, where the two best choices so far cost `cost` and at least `second`.

        Returns its way if that beats `cost`, the new `second`, and the minutes until a retry.
        """
        extra, change = _slowed(visit, leaves) if visit.slow else (0, NEVER)
        passes = leaves + visit.running + extra
        if passes < visit.not_before:
            passes = visit.not_before
        best, retry, bans = None, NEVER, visit.bans + self._bans.get(visit.track, ())
        for onward in visit.onward:
            arrives, least = passes + onward.loss, onward.price
            if onward.detour and retry >= NEVER:
                break  # a detour only makes it later, and later is no better
            if bans and (barred := _barred(bans, leaves, arrives)):
                retry = min(retry, barred)
                continue
            if least < cost:
                way = self._beating(onward, arrives, cost)
                least = way.cost
                if way.retry < retry:
                    retry = way.retry
                if way.cost < cost:
                    best, cost, least = way, way.cost, cost
            if least < second:
                second = least
        # A change of speed can bring the retry forward, or let a train that leaves later arrive sooner.
        if change < retry and (retry < NEVER or change < extra):
            retry = change
        return best, second, retry

    def _beating(self, visit: Visit, arrives: int, cost: int) -> Way:
        """The way from a visit, or its bound if that shows that it cannot beat `cost`."""
        if visit.step > self._last_banned:
            return self._bound(visit, arrives)
        if cost < NEVER and (bound := self._bound(visit, arrives)).cost >= cost:
            return bound
        return self.way(visit, arrives)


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

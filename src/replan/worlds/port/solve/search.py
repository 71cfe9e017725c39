"""A search that needs no solver and reads no clock.

A step takes some ships off the quay and berths them again, in nearly the order that they had. A round anneals
such steps near one costly ship, and keeps the best plan that it meets.
"""

from collections.abc import Sequence
from functools import lru_cache

from replan.core.dice import Dice
from replan.core.plans import Plan
from replan.worlds.port.model.motion import stay_of, work_hours
from replan.worlds.port.model.past import remaining
from replan.worlds.port.model.plan import write_plan
from replan.worlds.port.model.task import PortTask, Ship
from replan.worlds.port.model.verdict import Stay, total
from replan.worlds.port.plans.diagram import can_berth, members
from replan.worlds.port.plans.policies import first_come
from replan.worlds.port.solve.grid import Finder, Grid, Room, Taste

STEPS_PER_SECOND = 5_000  # a little less than one core does

_STEPS = 10_000
_LEAST_PROMISE = 0.0025  # for a round to be worth its time
_ROUND_STEPS = 20  # for each costly ship in the round
_KICKS = 3  # steps that may cost nearly anything, to start a round afresh where one has failed
_MOST_CELLS = 500_000  # hours times bits in a row: a year of a real quay. Steps on more would be slow
_TASTES = [Taste(crane, hour) for crane in (0.5, 3, 10) for hour in (0, 0, 1)]


def search(task: PortTask) -> Plan:
    """Greedy's plan, improved. It is legal wherever any plan is."""
    task = remaining(task)
    ships = [ship for ship in task.ships if can_berth(task, ship)]
    return write_plan(improved(task, first_come(task, ships), _STEPS))


def improved(task: PortTask, stays: Sequence[Stay], steps: int, bound: int = 0) -> list[Stay]:
    """A legal plan for these ships alone, no dearer than `stays`. It stops if it comes down to `bound`."""
    if steps <= 0 or total(stays) <= bound:
        return list(stays)
    first = min(task.ship_by_id[stay.ship].arrival for stay in stays)
    last = max(stay.departure for stay in stays) + max(stay.departure - stay.berth_hour for stay in stays)
    if (last - first) * (task.width + 8) > _MOST_CELLS:
        return list(stays)
    return _Search(Grid(task, range(first, last + 1)), stays).run(steps, bound)


class _Search:
    def __init__(self, grid: Grid, stays: Sequence[Stay]) -> None:
        self.grid, self.dice = grid, Dice("search")
        self.ships = grid.task.ship_by_id
        self.finders = {stay.ship: Finder(grid, self.ships[stay.ship]) for stay in stays}
        self.footprint = lru_cache(maxsize=1024)(grid.footprint)
        empty = grid.empty()
        self.least = {stay.ship: self._cost_alone(stay, empty) for stay in stays}
        self.stays = {stay.ship: stay for stay in stays}
        self.taken = empty + sum(map(self.footprint, stays))
        self.failures = dict.fromkeys(
            self.stays, 0.0
        )  # by ship: about how many rounds near it gained nothing

    def _cost_alone(self, stay: Stay, empty: int) -> int:
        finder = self.finders[stay.ship]
        room = finder.best(empty, stay.cost, Taste(), finder.least)
        return room.cost if room else stay.cost

    def _excess(self, ship: int) -> int:
        return self.stays[ship].cost - self.least[ship]

    def run(self, steps: int, bound: int) -> list[Stay]:
        """Give each round to the ship that has most to gain, and has been tried least."""
        while steps > 0 and total(self.stays.values()) > bound:
            excess = {ship: it for ship in self.stays if (it := self._excess(ship))}
            scale = 100 + sum(excess.values())
            promise = {
                ship: (it + 10) / scale / (1 + self.failures[ship]) ** 2 for ship, it in excess.items()
            }
            if max(promise.values(), default=0) < _LEAST_PROMISE:
                break
            steps -= self._round(max(promise, key=promise.__getitem__), bound)
        return list(self.stays.values())

    def _round(self, centre: int, bound: int) -> int:
        """Anneal near one ship, and return the steps that it took."""
        dice, reach = self.dice, 20 * self.dice.random()
        start, end = self.ships[centre].arrival - reach, self.stays[centre].departure + reach
        zone = {
            s.ship for s in self.stays.values() if s.departure >= start and self.ships[s.ship].arrival <= end
        }
        costly = first_costly = sorted(filter(self._excess, zone))
        heat = min(max(sum(map(self._excess, costly)) / len(costly), 20), 80)
        steps, kicks = _ROUND_STEPS * (1 + len(costly)), _KICKS if self.failures[centre] else 0
        best, before = (self.stays, self.taken), total(self.stays.values())
        cost = lowest = before
        for step in range(steps):
            temperature = 1000 if step < kicks else heat * (1 - step / steps)
            if changed := self._step(dice.choice(costly), int(temperature * dice.random() * dice.random())):
                cost = total(self.stays.values())
                zone.update(changed)
                costly = sorted(filter(self._excess, zone))
            if cost <= lowest:
                best, lowest = (self.stays, self.taken), cost
            if lowest <= bound or not costly:
                break
        self.stays, self.taken = best
        self.failures[centre] += 1
        for ship in first_costly:
            self.failures[ship] = self.failures[ship] / 2 if lowest < before else self.failures[ship] + 0.3
        return step + 1

    def _step(self, costly: int, allowed: int) -> list[int]:
        """Berth some ships again, unless that adds more than `allowed`. Returns those whose cost changed."""
        dice, least, footprint = self.dice, self.least, self.footprint
        focus, queue = self._queue(self.stays[costly])
        taken = self.taken - sum(map(footprint, queue))
        spare = allowed + sum(stay.cost - least[stay.ship] for stay in queue)
        taste, lazy, new = dice.choice(_TASTES), dice.chance(0.7), {}
        for place, old in enumerate(queue):
            ship, finder = old.ship, self.finders[old.ship]
            if (
                lazy
                and old is not focus
                and old.cost == least[ship]
                and self.grid.fits(footprint(old), taken)
            ):
                taken += footprint(old)
                continue
            most = least[ship] + spare
            choices, shun = [cranes for cranes, cost in finder.least.items() if cost <= most], 0
            if old is focus:
                choices, shun = self._varied(old, choices)
            if (room := finder.best(taken, most, taste, choices, shun)) is None:
                return []
            new[ship] = self._berthed(self.ships[ship], room, queue[place + 1 :])
            taken += footprint(new[ship])
            spare -= room.cost - least[ship]
        changed = [ship for ship, stay in new.items() if stay.cost != self.stays[ship].cost]
        self.stays, self.taken = self.stays | new, taken
        return changed

    def _queue(self, costly: Stay) -> tuple[Stay, list[Stay]]:
        """Some of the stays near a costly one, in order but for the focus: that one, or one in its way."""
        dice, random, stays = self.dice, self.dice.random, self.stays.values()
        focus, start, end = costly, self.ships[costly.ship].arrival, costly.departure
        if dice.chance(0.5):
            focus = dice.choice([it for it in stays if it.departure >= start and it.berth_hour <= end])
            ship = self.ships[focus.ship]
            start, end = min(start, ship.arrival), max(end, focus.departure, ship.due)
        reach, share, jitter = dice.choice((0, 10, 30)), dice.choice((0.3, 0.6, 1)), dice.choice((1, 10, 25))
        since, until = start - reach * random(), end + reach * random()
        near = [it for it in stays if it.departure >= since and it.berth_hour <= until and it is not focus]
        queue = [it for it in near if it is costly or random() < share]
        queue.sort(key=lambda stay: stay.berth_hour + jitter * random())
        queue.insert(int(random() * random() * (len(queue) + 1)), focus)
        return focus, queue

    def _varied(self, old: Stay, choices: list[int]) -> tuple[list[int], int]:
        """The cranes that the focus may have, and a place that it may not. Often it must change one."""
        change = self.dice.choice(("nothing", "cranes", "place"))
        if change == "cranes" and (others := [cranes for cranes in choices if cranes != old.cranes]):
            return [self.dice.choice(others)], 0
        return choices, self.grid.sections(old.section, old.section) if change == "place" else 0

    def _berthed(self, ship: Ship, room: Room, later: list[Stay]) -> Stay:
        """At one end of a gap, and mostly clear of where the ships that come later were."""
        task, places = self.grid.task, room.places
        if places.bit_count() > 1:
            finish = room.hour + work_hours(ship, room.cranes)
            for stay in later:
                if stay.berth_hour < finish and stay.departure > room.hour and self.dice.chance(0.7):
                    in_its_way = self.grid.sections(stay.section - ship.sections + 1, stay.last_section)
                    places = places & ~in_its_way or places
            ends = places & ~(places << 1 & places >> 1)
            places = 1 << self.dice.choice(list(members(ends)))
        return stay_of(task, ship, room.hour, task.first_section + places.bit_length() - 1, room.cranes)

"""The local search's moves: take one or two ships off the quay, and give each its cheapest stay again."""

from collections.abc import Iterator, Sequence
from functools import partial

from replan.core.generation import PlanChange
from replan.core.plans import Plan
from replan.worlds.port.model.plan import write_plan
from replan.worlds.port.model.task import PortTask, Ship
from replan.worlds.port.model.verdict import PortVerdict, Stay
from replan.worlds.port.plans.diagram import Diagram

_NEAR = 4  # places apart in the order of arrival


def moves(task: PortTask) -> Iterator[PlanChange[PortVerdict]]:
    """Each ship alone, and ahead of each ship that arrives near it."""
    ships, empty = sorted(task.ships, key=lambda ship: ship.arrival), Diagram(task)
    quay = _Quay(task)
    for i, ship in enumerate(ships):
        least = empty.cheapest(ship).cost
        for other in ships[max(0, i - _NEAR) : i + _NEAR + 1]:
            yield partial(quay.reberth, [ship] if other is ship else [ship, other], least)


class _Quay:
    """One diagram for all moves, since the plans that they are tried on differ in few stays."""

    def __init__(self, task: PortTask) -> None:
        self._diagram = Diagram(task)
        self._stays: set[Stay] = set()

    def reberth(self, ships: Sequence[Ship], least: int, _: Plan, verdict: PortVerdict) -> Plan | None:
        """`least` is what the first ship costs with the quay to itself. At that, it has nothing to gain."""
        stays = {stay.ship: stay for stay in verdict.stays}
        if stays[ships[0].id].cost == least:
            return None
        for ship in ships:
            del stays[ship.id]
        diagram, kept = self._diagram, set(stays.values())
        for stay in self._stays - kept:
            diagram.remove(stay)
        for stay in kept - self._stays:
            diagram.add(stay)
        for ship in ships:
            stays[ship.id] = diagram.add(diagram.cheapest(ship))
        self._stays = set(stays.values())
        return write_plan(stays.values())

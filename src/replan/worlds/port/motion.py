"""When a ship finishes and leaves. Nothing here depends on any other ship."""

from bisect import bisect_right
from operator import attrgetter

from replan.worlds.port.cost import MOVE_COST, delay_cost, is_moved
from replan.worlds.port.task import PortTask, Ship
from replan.worlds.port.verdict import Stay

_START = attrgetter("start")


def work_hours(ship: Ship, cranes: int) -> int:
    return -(-ship.workload // cranes)


def first_calm(task: PortTask, ship: Ship, hour: int) -> int:
    """The first hour from this one on at which the wind lets the ship move."""
    spells = task.winds[ship.id]
    if spells and hour in (spell := spells[bisect_right(spells, hour, key=_START) - 1]):
        return spell.stop
    return hour


def stay_of(task: PortTask, ship: Ship, hour: int, section: int, asked_cranes: int) -> Stay:
    """What comes of berthing a ship like this, legally or not."""
    cranes = asked_cranes if ship.min_cranes <= asked_cranes <= ship.max_cranes else ship.std_cranes
    finish = hour + work_hours(ship, cranes)
    departure = first_calm(task, ship, finish)
    moved = is_moved(ship, section)
    late = delay_cost(ship, hour, departure)
    last_section = section + ship.sections - 1
    delay = departure - ship.due if departure > ship.due else 0
    cost = late + MOVE_COST * moved
    # By position: keywords would slow grading down.
    return Stay(
        ship.id,
        hour,
        finish,
        departure,
        section,
        last_section,
        cranes,
        asked_cranes,
        delay,
        moved,
        late,
        cost,
    )

"""When a ship finishes and leaves. Nothing here depends on any other ship."""

from replan.worlds.port.cost import MOVE_COST, delay_cost, is_moved
from replan.worlds.port.task import PortTask, Ship
from replan.worlds.port.verdict import Stay


def work_hours(ship: Ship, cranes: int) -> int:
    return -(-ship.workload // cranes)


def first_calm(task: PortTask, ship: Ship, hour: int) -> int:
    """The first hour from this one on at which the wind lets the ship move."""
    for spell in task.winds[ship.id]:
        if hour in spell:
            return spell.stop
    return hour


def stay_of(task: PortTask, ship: Ship, hour: int, section: int, asked_cranes: int) -> Stay:
    """What comes of berthing a ship like this, legally or not."""
    cranes = asked_cranes if ship.min_cranes <= asked_cranes <= ship.max_cranes else ship.std_cranes
    finish = hour + work_hours(ship, cranes)
    departure = first_calm(task, ship, finish)
    moved = is_moved(ship, section)
    late = delay_cost(ship, hour, departure)
    return Stay(
        ship=ship.id,
        berth_hour=hour,
        finish=finish,
        departure=departure,
        section=section,
        last_section=section + ship.sections - 1,
        cranes=cranes,
        asked_cranes=asked_cranes,
        delay=departure - ship.due if departure > ship.due else 0,
        moved=moved,
        delay_cost=late,
        cost=late + MOVE_COST * moved,
    )

"""What a ship's stay costs."""

from replan.worlds.port.task import Ship

MOVE_COST = 5


def delay_cost(ship: Ship, berth_hour: int, departure: int) -> int:
    """The price of leaving late, and of an emergency berthing late. It never falls as either hour grows."""
    cost = ship.sections * ship.weight * (departure - ship.due) if departure > ship.due else 0
    if ship.berth_deadline is not None and berth_hour > ship.berth_deadline:
        cost += ship.deadline_penalty * (berth_hour - ship.berth_deadline)
    return cost


def is_moved(ship: Ship, section: int) -> bool:
    return ship.planned_section is not None and section != ship.planned_section

"""The cost that no plan can avoid."""

from replan.worlds.port.cost import delay_cost
from replan.worlds.port.motion import first_calm, work_hours
from replan.worlds.port.task import PortTask, Ship


def floor(task: PortTask) -> int:
    return sum(ship_floor(task, ship) for ship in task.ships)


def ship_floor(task: PortTask, ship: Ship) -> int:
    """The ship's cost with the quay to itself and its most cranes, so that only the wind is in its way."""
    hour = first_calm(task, ship, ship.arrival)
    return delay_cost(ship, hour, first_calm(task, ship, hour + work_hours(ship, ship.max_cranes)))

"""Stripping a plan of needless holds. People read these plans, and models are trained on them."""

from msgspec.structs import replace

from replan.worlds.rail.simulator import simulate
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Order


def tidy(task: RailTask, orders: dict[str, Order]) -> dict[str, Order]:
    """A plan that is as good, from which no hold can be dropped. An illegal plan is left as it is."""
    verdict = simulate(task, orders)
    if not verdict.legal:
        return orders
    held = {
        journey.train: [task.layout.codes[point] for point in journey.held] for journey in verdict.journeys
    }
    orders = {
        train: replace(order, hold={code: order.hold[code] for code in held[train]})
        for train, order in orders.items()
    }
    cost, dropped = verdict.cost, True
    while dropped:
        dropped = False
        holds = sorted(
            (minute, train, code) for train in orders for code, minute in orders[train].hold.items()
        )
        for _, train, code in holds:
            rest = {other: minute for other, minute in orders[train].hold.items() if other != code}
            trial = orders | {train: replace(orders[train], hold=rest)}
            verdict = simulate(task, trial)
            if verdict.legal and verdict.cost <= cost:
                orders, cost, dropped = trial, verdict.cost, True
    return orders

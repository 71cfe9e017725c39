"""Plans by rule of thumb: in each conflict one train is held until its way is clear, and no cost is read.

Generators keep or drop drafts by these plans, so none of them may change.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from replan.core.plans import Plan
from replan.worlds.rail.model.past import next_position
from replan.worlds.rail.model.plan import read_orders, write_plan
from replan.worlds.rail.model.simulator import simulate
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Journey, Order, RailVerdict, RailViolation

_ROUNDS_A_RUN = 3  # a rule that needs more is going round in circles


class Way(NamedTuple):
    """One way out of a conflict, and what a glance shows of the train that gives way."""

    train: str
    point: str  # where it is held
    until: int
    named: int  # its place among the trains that the check names
    wait: int
    stops: int  # that it has still to reach
    late: int  # minutes, before it is held
    due: int  # to leave its origin
    duty: int  # the stops of its set's next duty
    slack: int  # minutes that its set has to spare for that


Rule = Callable[[Sequence[Way]], Way]


def least(cue: str) -> Rule:
    """The rule that takes the way with the least of a cue, and of equal ones that of the train named last."""
    return lambda ways: min(reversed(ways), key=attrgetter(cue))


def most(cue: str) -> Rule:
    return lambda ways: max(reversed(ways), key=attrgetter(cue))


def follow(task: RailTask, plan: Plan, violations: Sequence[RailViolation]) -> Plan:
    """The plan with a hold for each violation, but those of trains that an earlier one has just held."""
    orders, _ = read_orders(task, list(plan))
    return write_plan(_held(task, orders, simulate(task, orders), violations, most("named")).values())


def follow_prompt(task: RailTask) -> Plan:
    """One hold, for the violation that the prompt gives as a hint."""
    return follow(task, [], simulate(task, {}).violations[:1])


def settled(task: RailTask, rule: Rule, too_dear: Callable[[int], bool] = lambda _: False) -> Plan:
    """What following the checks ends in, given as many as it can use, or where it is sure to end too dear.

    Holds only get later. With no slow running and no loss at stops that never makes a plan cheaper, so
    its cost on such a line is a bound on every plan that follows.
    """
    plain = replace(task, closures=(), rules=replace(task.rules, stop_loss=0))
    orders: dict[str, Order] = {}
    for _ in range(_ROUNDS_A_RUN * len(task.runs)):
        verdict = simulate(task, orders)
        if too_dear(verdict.cost) and too_dear(simulate(plain, orders).cost):
            break
        before, orders = orders, _held(task, orders, verdict, verdict.violations, rule)
        if orders == before:
            break
    return write_plan(orders.values())


def ways_out(task: RailTask, verdict: RailVerdict, violation: RailViolation) -> Iterator[Way]:
    """A way for each of the violation's trains that can still be held."""
    journeys = [verdict.journeys[task.layout.paths[train].number] for train in violation.trains]
    for named, journey in enumerate(journeys):
        if found := _hold(task, violation, journey, journeys[named - 1]):
            path, (point, until) = task.layout.paths[journey.train], found
            i, leaves = path.points.index(point), journey.dep[journey.points.index(point)]
            after = next(unit.after for unit in task.units if unit.id == journey.unit)
            free = max(stay.first for stay in verdict.stays if stay.unit == journey.unit)
            yield Way(
                train=journey.train,
                point=path.run.route[i],
                until=until,
                named=named,
                wait=until - leaves,
                stops=sum(path.stops[i + 1 :]),
                late=leaves - path.dep[i],
                due=path.dep[0],
                duty=after.stops if after else 0,
                slack=after.dep - free if after else task.rules.max_delay,
            )


def _held(
    task: RailTask,
    orders: dict[str, Order],
    verdict: RailVerdict,
    violations: Sequence[RailViolation],
    rule: Rule,
) -> dict[str, Order]:
    changed: dict[str, Order] = {}
    for violation in violations:
        if changed.keys().isdisjoint(violation.trains) and (ways := list(ways_out(task, verdict, violation))):
            way = rule(ways)
            order = orders.get(way.train, Order(train=way.train))
            changed[way.train] = replace(order, hold=order.hold | {way.point: way.until})
    return orders | changed


def _hold(task: RailTask, violation: RailViolation, own: Journey, other: Journey) -> tuple[int, int] | None:
    """The point at which a train waits to keep out of a violation, and until when."""
    places = [task.layout.index[code] for code in violation.place]
    if violation.rule in ("continuity", "max_delay", "frozen") or not set(places) <= set(own.points):
        return None
    reached = max(map(own.points.index, places))
    clear, path = _clear(task, violation, places, own, other), task.layout.paths[own.train]
    for i in reversed(range(reached)):
        point = task.network.points[own.points[i]]
        if path.points.index(own.points[i]) < next_position(task, path):
            break
        if violation.rule == "single_track" and point.kind != "junction" and point.tracks != 1:
            return own.points[i], clear  # the other train has to come this far before they can cross
        if violation.rule != "single_track" and point.kind != "junction":
            return own.points[i], clear - (own.dep[reached - 1] - own.dep[i])
    return None


def _clear(task: RailTask, violation: RailViolation, places: list[int], own: Journey, other: Journey) -> int:
    """The first minute at which a train may enter the section that leads into the violation."""
    reached = max(map(own.points.index, places))
    running = own.arr[reached] - own.dep[reached - 1]
    if violation.rule == "platforms":
        return violation.last + 1 - running
    if violation.rule == "closed":
        return min(it.end for it in task.layout.closed[min(places)] if it.end > violation.first)
    end = max(map(other.points.index, places))
    if violation.rule == "single_track":
        return other.arr[end] + task.rules.h_opp
    return max(other.dep[end - 1], other.arr[end] - running) + task.rules.h_follow

"""A dispatcher with no foresight: short-turns before long closures, and then first come, first served."""

import math
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from replan.core.plans import Plan
from replan.worlds.rail.continuity import Continuity
from replan.worlds.rail.layout import Duty, Path
from replan.worlds.rail.plan import write_plan
from replan.worlds.rail.simulator import simulate
from replan.worlds.rail.slots import Bookings, Hop
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Order

_PATIENCE = (30, 0, math.inf)  # the longest wait for a closure, tried in turn until a plan is legal
_RESTARTS = 12


def greedy(task: RailTask) -> Plan:
    return write_plan(dispatch(task).values())


def dispatch(task: RailTask) -> dict[str, Order]:
    """Legal orders if it finds any, else only its short-turns."""
    for patience in _PATIENCE:
        turns, favoured = _short_turns(task, patience), list[str]()
        for _ in range(_RESTARTS):
            orders, stranded = _in_turn(task, turns, favoured)
            if stranded is None:
                break
            favoured = [stranded, *(train for train in favoured if train != stranded)]
        if simulate(task, orders).legal:
            return orders
    return _short_turns(task, _PATIENCE[0])


def _short_turns(task: RailTask, patience: float) -> dict[str, Order]:
    """End a blocked run early and start its return from there, which keeps the set on its rota."""
    orders = {run.id: Order(train=run.id) for run in task.runs}
    for duty in task.layout.duties:
        for out, back in pairwise(duty.paths):
            order = orders[out.run.id]
            first = out.run.route.index(order.origin) if order.origin else out.first
            blocked = _blocked_at(task, out, first, patience)
            if order.cancel or blocked is None:
                continue
            places = [i for i in out.turns if first <= i <= blocked and out.points[i] in back.points]
            places = [i for i in places if task.network.points[out.points[i]].turn or i == 0]
            if not places or (out.moving and places[-1] == 0):
                continue
            code = out.run.route[places[-1]]
            stays = places[-1] == first and not out.moving
            orders[out.run.id] = Order(train=out.run.id, cancel=True) if stays else replace(order, to=code)
            home = code == back.run.route[-1]
            orders[back.run.id] = Order(train=back.run.id, cancel=home, origin=None if home else code)
    return orders


def _blocked_at(task: RailTask, path: Path, first: int, patience: float) -> int | None:
    """The first position from which the run, on time, would wait too long for a closure."""
    for i in range(first, path.last):
        for closure in task.layout.closed[path.sections[i]]:
            if path.arr[i + 1] > closure.start and closure.end - path.dep[i] > patience:
                return i
    return None


@dataclass
class _Waiting:
    """A set, with the hops that it has yet to book."""

    hops: list[Hop]
    since: int
    ready: int


def _in_turn(
    task: RailTask, turns: dict[str, Order], favoured: list[str]
) -> tuple[dict[str, Order], str | None]:
    """Book each set, in the order that they are ready to go, as far as a point with room for all.

    Returns the orders, and the train that found no way through, if any.
    """
    points, bookings, orders = task.network.points, Bookings(task), dict(turns)
    queue = [_waiting(task, duty, turns, bookings) for duty in task.layout.duties]

    def rank(waiting: _Waiting) -> tuple[int, bool, int]:
        path, i, starts, _ = waiting.hops[0]
        favour = favoured.index(path.run.id) if path.run.id in favoured else len(favoured)
        can_wait = starts and points[path.points[i]].tracks is None
        return favour, can_wait, max(waiting.ready, path.dep[i])

    while queue := [waiting for waiting in queue if waiting.hops]:
        first = min(queue, key=rank)
        safe = (hop.ends and points[hop.path.points[hop.position + 1]].tracks is None for hop in first.hops)
        count = next((count for count, is_safe in enumerate(safe, 1) if is_safe), len(first.hops))
        slots = bookings.book(first.hops[:count], first.since, first.ready)
        if slots is None:
            return orders, first.hops[0].path.run.id
        for slot in slots:
            if slot.held:
                run = slot.hop.path.run
                hold = orders[run.id].hold | {run.route[slot.hop.position]: slot.leaves}
                orders[run.id] = replace(orders[run.id], hold=hold)
        first.hops, first.since = first.hops[count:], slots[-1].arrives
        first.ready = first.since + task.rules.turn_min
    return orders, None


def _waiting(task: RailTask, duty: Duty, turns: dict[str, Order], bookings: Bookings) -> _Waiting:
    hops = [
        Hop(path, i, starts=i == course.first and not path.moving, ends=i + 1 == course.last)
        for path in duty.paths
        if (course := Continuity(task).course(path, turns[path.run.id]))
        for i in range(course.first, course.last)
    ]
    path, fixed_arr = duty.paths[0], duty.paths[0].run.fixed_arr
    if fixed_arr is None:
        at, waiting = duty.at, _Waiting(hops, duty.since, duty.ready)
    else:
        ends_there = not hops or hops[0].starts
        at, waiting = (
            path.points[path.first],
            _Waiting(hops, fixed_arr, fixed_arr + task.rules.turn_min * ends_there),
        )
    if not hops:
        bookings.stand(at, path.up, waiting.since)
    return waiting

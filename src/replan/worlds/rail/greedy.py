"""A dispatcher with no foresight: it turns trains short of long closures, and then first come, first served."""

import math
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from replan.core.plans import Plan
from replan.worlds.rail.layout import Path
from replan.worlds.rail.plan import write_plan
from replan.worlds.rail.rules import FOR_GOOD, occupancy
from replan.worlds.rail.simulator import simulate
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Order, RailVerdict, RailViolation

_PATIENCE = (30, 0, math.inf)  # the longest wait for a closure, tried in turn until a plan is legal
_MOST_HOLDS = 400


def greedy(task: RailTask) -> Plan:
    """A legal plan if it finds one, else its first attempt."""
    attempts = []
    for patience in _PATIENCE:
        orders = _short_turns(task, patience)
        legal = _hold_until_legal(task, orders)
        attempts.append(write_plan(orders.values()))
        if legal:
            return attempts[-1]
    return attempts[0]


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


def _hold_until_legal(task: RailTask, orders: dict[str, Order]) -> bool:
    """Mend the earliest break, again and again, by holding the train that set out last."""
    for _ in range(_MOST_HOLDS):
        verdict = simulate(task, orders)
        if verdict.legal:
            return True
        hold = next(_holds(task, verdict, verdict.violations[0]), None)
        if hold is None:
            break
        train, code, minute = hold
        orders[train] = replace(orders[train], hold=orders[train].hold | {code: minute})
    return False


def _holds(task: RailTask, verdict: RailVerdict, violation: RailViolation) -> Iterator[tuple[str, str, int]]:
    """The holds that would each let the others go first, the latest train's first."""
    layout = task.layout
    for train in sorted(violation.trains, key=lambda train: layout.paths[train].dep[0], reverse=True):
        if (wait := _wait(task, verdict, violation, train)) is None:
            continue
        before, minutes = wait
        unit = verdict.journeys[layout.paths[train].number].unit
        departures = [
            (journey.dep[i], journey.train, layout.codes[point])
            for journey in verdict.journeys
            if journey.unit == unit
            for i, point in enumerate(journey.points[:-1])
            if journey.dep[i] <= before
            and task.network.points[point].kind != "junction"
            and layout.paths[journey.train].points.index(point) >= layout.paths[journey.train].first
        ]
        if departures:
            leaves, held, code = max(departures)
            yield held, code, leaves + max(1, minutes)


def _wait(
    task: RailTask, verdict: RailVerdict, violation: RailViolation, train: str
) -> tuple[int, int] | None:
    """For a train to give way: the latest departure that can be held, and by how many minutes."""
    if violation.rule in ("continuity", "max_delay"):
        return None
    used, place = occupancy(task, verdict.journeys, verdict.stays), task.layout.index[violation.place[0]]
    uses = (
        [use for use in used.sections[place] if use[2] in violation.trains]
        if violation.place[1:]
        else [use for use in used.points[place] if use[0] <= violation.first <= use[1]]
    )
    enters, leaves, *_ = next(use for use in uses if use[2] == train)
    others = [use for use in uses if use[2] != train]
    match violation.rule:
        case "closed":
            return enters, max(c.end for c in task.layout.closed[place] if c.start < leaves) - enters
        case "single_track":
            return enters, others[0][1] + task.rules.h_opp - enters
        case "headway":
            return enters, max(others[0][0] - enters, others[0][1] - leaves) + task.rules.h_follow
    back = [c.end for c in task.layout.tracks_out[place] if c.start <= violation.first < c.end]
    free = min([use[1] + 1 for use in others if use[2] in violation.trains] + back, default=FOR_GOOD)
    return (enters - 1, free - enters) if free < FOR_GOOD else None

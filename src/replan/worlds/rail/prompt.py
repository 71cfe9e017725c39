"""The rules and the situation, as the agent reads them. Tokens are scarce, so each thing is said once."""

from collections.abc import Iterator
from itertools import pairwise

from replan.core.plans import Plan
from replan.core.world import Detail
from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import Duty, TrainPath
from replan.worlds.rail.task import Closure, Point, RailTask

_RULES = """\
You dispatch a disrupted railway line. Find a legal plan of the lowest cost.

PLAN: a JSON list with one entry for each train that you change, with "train" and any of:
- "hold": {{point: "HH:MM"}}: it leaves that point no earlier.
- "to" / "from": it ends / starts at that turn point instead.
- "cancel": true: it does not run, and its set stays where it is.

MOTION, in whole minutes. Trains never wait for each other or for a closure unless you hold them.
- A set works its trains in order, and is ready {r.turn_min} min after each ends.
- A train leaves its first point at the latest of set ready, timetable and hold; and a stop at the latest of \
arrival, timetable and hold.
- It passes other points without stopping, unless held there to a later minute than it would pass. Such a \
hold adds {r.stop_loss} min to its arrival and {r.stop_loss} to its next running time, and it leaves at the \
later of arrival and hold. Starting where it has no stop also adds {r.stop_loss} to the next running time.
- It reaches each point at departure + minimum running time + the largest slow running in force as it \
enters the section, but never before the timetable. Ending where it has no stop then adds {r.stop_loss} min.
- A train under way reaches its next point as stated (ending there adds nothing), and goes on by these \
rules, not before now.

RULES: any break makes the plan illegal.
- single_track: opposing trains never share a single-track section. One may enter {opposing} the other leaves.
- headway: trains going the same way are at least {r.h_follow} min apart at both ends of every section, and \
keep their order in it.
- platforms: a station holds no more trains than it has tracks in use. A train counts from its arrival \
minute to its departure minute, both included, even when passing. So does a set waiting for its next train \
(from now, if it is there already); after its last it stays for good.
- closed: no train is in a section while it is closed. It may leave as the closure starts, enter as it ends, \
and wait at any station. A train is exempt in the section that it is in now.
- continuity: a train starts where its set is, and runs at least one section. A set must end at its next \
duty. A train under way cannot be cancelled, take "from", or end behind its next point. Hold a train only \
at stations that it will leave from, never at junctions.
- max_delay: no stop is reached over {r.max_delay} min late.

COST: 1 per minute late arriving at each served stop (now or later; not where the train starts) + \
{r.cancel_cost} per stop not served (origin included; stops at "from" and "to" are served) + for each set, \
the minutes that it is ready after its next duty is due x that duty's stops."""

_CHECKS = {
    "compact": """\
A check gives a train's times as changes in its delay: "X +5/+9 (08:14)" means that it reaches X 5 min late \
and leaves 9 late, at 08:14, and stays 9 late until the next point named. One figure stands for both. \
Unlisted trains run to time.""",
    "full": "A check gives every train's times, as arrival/departure where they differ.",
}


def rules_text(task: RailTask) -> str:
    gap = task.rules.h_opp
    return _RULES.format(r=task.rules, opposing=f"{gap} min after" if gap else "in the minute that")


def example_plan(task: RailTask) -> Plan:
    """Orders for the last trains of the window, which depend on no disruption."""
    last = sorted(task.layout.paths.values(), key=lambda path: path.dep[0])[-2:]
    route = last[0].run.route
    plan: Plan = [{"train": last[0].run.id, "hold": {route[0]: clock(last[0].dep[0] + 2)}}]
    for path in last[1:]:
        turns = [path.run.route[i] for i in range(1, path.last) if task.network.points[path.points[i]].turn]
        plan.append({"train": path.run.id, **({"to": turns[0]} if turns else {"cancel": True})})
    return plan


def situation_text(task: RailTask, detail: Detail) -> str:
    timetable = _tables(task) if detail == "full" else _patterns(task)
    return "\n\n".join(
        "\n".join(part) for part in (_line(task), _disruptions(task), timetable, [_CHECKS[detail]])
    )


def _line(task: RailTask) -> Iterator[str]:
    points = task.network.points
    joins = [" - " if section.single else " = " for section in task.network.sections]
    yield f"LINE {task.network.name}".rstrip() + ' ("-" single track, "=" double; tracks in brackets):'
    yield "".join(f"{_point(point)}{join}" for point, join in zip(points, [*joins, ""], strict=True))


def _point(point: Point) -> str:
    if point.kind == "junction":
        return f"{point.code}[junction]"
    room = "1 each way" if point.directional else str(point.tracks or "any")
    return f"{point.code}[{room}{', turn' if point.turn else ''}]"


def _disruptions(task: RailTask) -> Iterator[str]:
    yield " ".join([f"NOW {clock(task.start)}.", *task.notices])
    yield from (f"- {_closure(closure)}" for closure in task.closures)


def _closure(closure: Closure) -> str:
    where = " to ".join(closure.where)
    when = f"from {clock(closure.start)}, normal again at {clock(closure.end)}"
    match closure.kind:
        case "closed":
            return f"Each section from {where} is closed {when}."
        case "slow":
            return f"{where} slow running, +{closure.extra} min per section, {when}."
        case "track":
            return f"{where} has one track out of use {when}."


def _patterns(task: RailTask) -> Iterator[str]:
    """The timetable as a few patterns, and each train as a pattern and a departure."""
    names: dict[str, str] = {}
    trains = {}
    for duty in task.layout.duties:
        for path in duty.paths:
            name = names.setdefault(_pattern(path), _letters(len(names)))
            trains[path.run.id] = f"{path.run.id} {name} {clock(path.dep[0])}"
    yield (
        "PATTERNS: minutes after departure; a/d is arrival/departure; brackets mean no stop. Minimum "
        'running times are as timetabled, except after "min".'
    )
    yield from (f"{name}: {pattern}" for pattern, name in names.items())
    yield ""
    yield "SETS: where it is; its trains (number, pattern, timetabled departure); its next duty."
    for duty in task.layout.duties:
        yield _duty(duty, ", ".join(trains[run] for run in duty.unit.runs))


def _letters(number: int) -> str:
    rounds, letter = divmod(number, 26)
    return chr(ord("A") + letter) + (str(rounds) if rounds else "")


def _pattern(path: TrainPath) -> str:
    calls = []
    for code, stop, arr, dep in zip(path.run.route, path.stops, path.arr, path.dep, strict=True):
        call = f"{code} {arr - path.dep[0]}" + (f"/{dep - path.dep[0]}" if dep != arr else "")
        calls.append(call if stop else f"({call})")
    other = [
        f"{a}-{b} {path.seg[i]}"
        for i, (a, b) in enumerate(pairwise(path.run.route))
        if path.seg[i] != path.arr[i + 1] - path.dep[i]
    ]
    return " ".join(calls) + (f"; min {', '.join(other)}" if other else "")


def _tables(task: RailTask) -> Iterator[str]:
    yield "TRAINS: point, arrival, departure, stop or pass, minimum running minutes to the next point."
    for path in task.layout.paths.values():
        yield f"{path.run.id}:"
        for i, code in enumerate(path.run.route):
            arr = clock(path.arr[i]) if i else "-"
            dep, seg = (clock(path.dep[i]), path.seg[i]) if i < path.last else ("-", "-")
            yield f"{code} {arr} {dep} {'stop' if path.stops[i] else 'pass'} {seg}"
    yield ""
    yield "SETS: where it is; its trains; its next duty."
    yield from (_duty(duty, ", ".join(duty.unit.runs)) for duty in task.layout.duties)


def _duty(duty: Duty, trains: str) -> str:
    after = duty.unit.after
    then = f"duty {after.station} {clock(after.dep)}, {after.stops} stops" if after else "no duty"
    return f"{duty.unit.id}: {_whereabouts(duty)}; {trains}; {then}"


def _whereabouts(duty: Duty) -> str:
    run = duty.paths[0].run
    if run.fixed_arr is None:
        return f"at {duty.unit.at}, ready {clock(duty.ready)}"
    reaches = f"{run.route[run.fixed_to]} {clock(run.fixed_arr)}"
    if run.fixed_from is None:
        return f"under way, standing, arrived {reaches}"
    left = f"left {run.route[run.fixed_to - 1]} {clock(run.fixed_from)}"
    return f"under way, {left}, {'stuck, ' if run.stuck else ''}reaches {reaches}"

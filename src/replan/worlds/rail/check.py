"""What a check tells the agent: every rule break, the cost, and the times that differ from the timetable."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from replan.core.world import Detail
from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import Path
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Journey, RailVerdict, RailViolation


def check_fields(task: RailTask, verdict: RailVerdict, detail: Detail) -> dict[str, Any]:
    breaks: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for violation in verdict.violations:
        for train in violation.trains:
            breaks[train][violation.rule] = None
    violations = _violations(task, verdict.violations, detail)
    return {
        "cost_parts": {
            "delay": verdict.delay_cost,
            "unserved_stops": verdict.unserved_cost,
            "handed_on": verdict.handed_on_cost,
        },
        "violations_total": len(violations),
        "violations": violations,
        "trains": [
            {
                "train": journey.train,
                "set": journey.unit,
                "runs": runs,
                "delay": journey.delay,
                "unserved_stops": journey.unserved,
                "times": times,
                "breaks": list(breaks[journey.train]),
            }
            for journey, runs, times in _changed(task, verdict, detail)
        ],
    }


def check_lines(task: RailTask, verdict: RailVerdict, detail: Detail) -> list[str]:
    lines = _violations(task, verdict.violations, detail)
    lines.append(
        f"Cost parts: delay {verdict.delay_cost}, unserved stops {verdict.unserved_cost}, "
        f"handed on to next duties {verdict.handed_on_cost}."
    )
    for journey, runs, times in _changed(task, verdict, detail):
        cost = journey.delay + journey.unserved * task.rules.cancel_cost + journey.handed_on
        lines.append(f"{journey.train} {runs}, cost {cost}" + (f": {times}" if times else ""))
    return lines


def _violations(task: RailTask, violations: Sequence[RailViolation], detail: Detail) -> list[str]:
    """One line for all the breaks of one rule by the same trains, or in full one for each."""
    if detail == "full":
        return [f"{violation.rule}: {violation.text}" for violation in violations]
    groups: defaultdict[tuple[str, frozenset[str]], list[RailViolation]] = defaultdict(list)
    for violation in violations:
        groups[violation.rule, frozenset(violation.trains)].append(violation)
    return [f"{rule}: {_merged(task, group)}" for (rule, _), group in groups.items()]


def _merged(task: RailTask, group: list[RailViolation]) -> str:
    if group[0].rule == "continuity":
        return " ".join(violation.text for violation in group)
    trains = " & ".join(group[0].trains)
    if group[0].rule == "max_delay":
        return f"{trains} at {', '.join(violation.place[0] for violation in group)}"
    return f"{trains} {', '.join(_stretches(task, group))}"


def _stretches(task: RailTask, group: list[RailViolation]) -> Iterator[str]:
    """Where and when, with breaks on neighbouring sections or at one point joined."""
    joined: list[list[RailViolation]] = []
    for violation in group:
        if joined and not set(violation.place).isdisjoint(joined[-1][-1].place):
            joined[-1].append(violation)
        else:
            joined.append([violation])
    for stretch in joined:
        codes = sorted({code for v in stretch for code in v.place}, key=task.layout.index.__getitem__)
        first, last = stretch[0].first, max(violation.last for violation in stretch)
        where = f"on {codes[0]}-{codes[-1]}" if len(codes) > 1 else f"at {codes[0]}"
        yield f"{where} {clock(first)}" + (f"-{clock(last)}" if last > first else "")


def _changed(task: RailTask, verdict: RailVerdict, detail: Detail) -> Iterator[tuple[Journey, str, str]]:
    """Each journey that departs from its timetable (in full, every one), with where it runs and its times."""
    for journey, path in zip(verdict.journeys, task.layout.paths.values(), strict=True):
        if not journey.points:
            yield journey, "cancelled", ""
            continue
        route = path.run.route
        first, last = path.points.index(journey.points[0]), path.points.index(journey.points[-1])
        times = _all_times(path, journey, first) if detail == "full" else _delays(path, journey, first)
        if times or journey.handed_on or first > path.first or last < path.last:
            yield journey, f"{route[0 if path.moving else first]}-{route[last]}", times


def _all_times(path: Path, journey: Journey, first: int) -> str:
    return ", ".join(
        f"{path.run.route[i]} {clock(arr)}" + (f"/{clock(dep)}" if dep != arr else "")
        for i, (arr, dep) in enumerate(zip(journey.arr, journey.dep, strict=True), first)
        if i >= path.first
    )


def _delays(path: Path, journey: Journey, first: int) -> str:
    """The delay wherever it changes, with the clock time where the train waits."""
    last = first + len(journey.points) - 1
    if journey.arr[-1] == path.arr[last] and journey.dep[:-1] == path.dep[first:last] and not journey.delay:
        return ""
    changes, delay = [], 0
    for i, (arr, dep) in enumerate(zip(journey.arr, journey.dep, strict=True), first):
        starts = i == first and not path.moving
        late_in = 0 if starts else arr - path.arr[i]
        late_out = late_in if i == last else dep - path.dep[i]
        if i < path.first or late_in == late_out == delay:
            continue
        change = f"{late_out:+}" if starts or late_in == late_out else f"{late_in:+}/{late_out:+}"
        changes.append(f"{path.run.route[i]} {change}" + (f" ({clock(dep)})" if late_out > late_in else ""))
        delay = late_out
    return " ".join(changes)

"""What a check tells the agent: every rule break, the cost, and the times that differ from the timetable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from replan.core.world import Detail
from replan.worlds.rail.clock import clock
from replan.worlds.rail.layout import TrainPath
from replan.worlds.rail.task import RailTask
from replan.worlds.rail.verdict import Journey, RailVerdict, RailViolation

_SPELLED_OUT = 16  # breaks that come with their times: mending these moves the later ones anyway
# In Qwen tokens: what a check aims to stay within, and what its parts take.
_BUDGET, _PER_CHARACTER, _PER_LINE, _PER_ROW = 2200, 0.66, 11, 32


class _Change(Struct, frozen=True, gc=False):
    journey: Journey
    runs: str
    times: str


def check_fields(task: RailTask, verdict: RailVerdict, detail: Detail) -> dict[str, Any]:
    """The original's keys. Rows are dear, so trains that would burst the budget follow as lines of text."""
    groups, changes = _grouped(verdict.violations), list(_changed(task, verdict, detail))
    violations = _violations(task, groups, detail)
    characters = sum(map(len, violations)) + sum(len(change.times) for change in changes)
    spare = _BUDGET - _PER_CHARACTER * characters - _PER_LINE * len(changes)
    rows = len(changes) if detail == "full" else max(1, int(spare // _PER_ROW))
    breaks: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for violation in verdict.violations:
        for train in violation.trains:
            breaks[train][violation.rule] = None
    fields = {
        "cost_parts": {
            "delay": verdict.delay_cost,
            "unserved_stops": verdict.unserved_cost,
            "handed_on": verdict.handed_on_cost,
        },
        "violations_total": len(groups),
        "violations": violations,
        "trains": [
            {
                "train": change.journey.train,
                "set": change.journey.unit,
                "runs": change.runs,
                "delay": change.journey.delay,
                "unserved_stops": change.journey.unserved,
                "times": change.times,
                "breaks": [*breaks.get(change.journey.train, ())],
            }
            for change in changes[:rows]
        ],
    }
    if changes[rows:]:
        fields["more_trains"] = _train_lines(task, changes[rows:])
    return fields


def check_lines(task: RailTask, verdict: RailVerdict, detail: Detail) -> list[str]:
    return [
        *_violations(task, _grouped(verdict.violations), detail),
        f"Cost parts: delay {verdict.delay_cost}, unserved stops {verdict.unserved_cost}, "
        f"handed on to next duties {verdict.handed_on_cost}.",
        *_train_lines(task, _changed(task, verdict, detail)),
    ]


def _train_lines(task: RailTask, changes: Iterable[_Change]) -> list[str]:
    """Trains that fare alike share a line, as they do behind a slow zone."""
    alike: defaultdict[tuple[str, int, str], list[str]] = defaultdict(list)
    for change in changes:
        journey = change.journey
        cost = journey.delay + journey.unserved * task.rules.cancel_cost + journey.handed_on
        alike[change.runs, cost, change.times].append(journey.train)
    return [
        f"{' '.join(trains)} {runs}, cost {cost}{' each' if trains[1:] else ''}{': ' if times else ''}{times}"
        for (runs, cost, times), trains in alike.items()
    ]


def _grouped(violations: Sequence[RailViolation]) -> list[list[RailViolation]]:
    """The breaks of one rule by the same trains, together."""
    groups: defaultdict[tuple[str, frozenset[str]], list[RailViolation]] = defaultdict(list)
    for violation in violations:
        groups[violation.rule, frozenset(violation.trains)].append(violation)
    return list(groups.values())


def _violations(task: RailTask, groups: list[list[RailViolation]], detail: Detail) -> list[str]:
    if detail == "full":
        return [f"{violation.rule}: {violation.text}" for group in groups for violation in group]
    lines: list[str] = []
    later: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for group in groups:
        rule = group[0].rule
        if len(lines) < _SPELLED_OUT or rule == "continuity":
            lines.append(f"{rule}: {_merged(task, group)}")
        else:
            later[rule, _where(task, group)].append(" & ".join(group[0].trains))
    return lines + [f"{rule}: later {where}: {', '.join(who)}" for (rule, where), who in later.items()]


def _where(task: RailTask, violations: list[RailViolation]) -> str:
    points = [task.layout.index[code] for violation in violations for code in violation.place]
    first, last = task.layout.codes[min(points)], task.layout.codes[max(points)]
    return f"at {first}" if first == last else f"on {first}-{last}"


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
        first, last = stretch[0].first, max(violation.last for violation in stretch)
        yield f"{_where(task, stretch)} {clock(first)}" + (f"-{clock(last)}" if last > first else "")


def _changed(task: RailTask, verdict: RailVerdict, detail: Detail) -> Iterator[_Change]:
    """Each journey that departs from its timetable (in full, every one), with where it runs and its times."""
    for journey, path in zip(verdict.journeys, task.layout.paths.values(), strict=True):
        if not journey.points:
            yield _Change(journey, "cancelled", "")
            continue
        if journey.arr == path.arr and journey.dep == path.dep and not journey.handed_on and detail != "full":
            continue
        route = path.run.route
        first, last = path.points.index(journey.points[0]), path.points.index(journey.points[-1])
        times = _all_times(path, journey, first) if detail == "full" else _delays(path, journey, first)
        if times or journey.handed_on or first > path.first or last < path.last:
            yield _Change(journey, f"{route[0 if path.moving else first]}-{route[last]}", times)


def _all_times(path: TrainPath, journey: Journey, first: int) -> str:
    return ", ".join(
        f"{path.run.route[i]} {clock(arr)}" + (f"/{clock(dep)}" if dep != arr else "")
        for i, (arr, dep) in enumerate(zip(journey.arr, journey.dep, strict=True), first)
        if i >= path.first
    )


def _delays(path: TrainPath, journey: Journey, first: int) -> str:
    """The delay wherever it changes, with the clock time where the train waits."""
    route, due_in, due_out, arr, dep = path.run.route, path.arr, path.dep, journey.arr, journey.dep
    changes, delay, last = [], 0, first + len(arr) - 1
    if not path.moving and (delay := dep[0] - due_out[first]):
        changes.append(f"{route[first]} {_signed(delay)} ({clock(dep[0])})")
    for i in range(path.first if path.moving else first + 1, last + 1):
        comes = arr[i - first] - due_in[i]
        goes = dep[i - first] - due_out[i] if i < last else comes
        if comes != goes:
            waits = f" ({clock(dep[i - first])})" if goes > comes else ""
            changes.append(f"{route[i]} {_signed(comes)}/{_signed(goes)}{waits}")
        elif comes != delay:
            changes.append(f"{route[i]} {_signed(comes)}")
        delay = goes
    return " ".join(changes)


@lru_cache(maxsize=1024)
def _signed(minutes: int) -> str:
    return f"{minutes:+}"

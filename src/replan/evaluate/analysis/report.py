"""Why a run scored what it did: where the reward went, on which tasks, and with what use of its checks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from statistics import fmean
from typing import Literal

from msgspec import Struct

from replan.evaluate.analysis.calibration import TIE
from replan.evaluate.analysis.comparison import Comparison, Pair, compare, why_not_comparable
from replan.evaluate.analysis.effort import (
    CheckUse,
    EpisodeKey,
    TokenUse,
    bands,
    check_use,
    key_of,
    token_use,
)
from replan.evaluate.analysis.graded import GradedRun, run_names
from replan.evaluate.analysis.intervals import Interval, interval
from replan.evaluate.analysis.losses import Cause, LossKind
from replan.evaluate.analysis.passes import Tries, tries
from replan.evaluate.analysis.scores import Score, TaskFacts
from replan.evaluate.analysis.summary import Results, Summary
from replan.evaluate.suite.parts import PARTS

Facet = Literal["part", "tier", "level", "size", "disruption", "wording"]

_OF_A_WORLD: Sequence[Facet] = ("tier", "level", "size", "disruption", "wording")
_OF_THE_SUITE: Sequence[Facet] = ("part", "level")  # the others do not mean the same in each world

_SIZE_BANDS = 4
_MOST_CHANGES = 10


class Loss(Struct, frozen=True, kw_only=True):
    kind: LossKind
    cause: str
    words: str  # the cause, for a reader
    lost: float  # of the mean reward. All the losses and the mean add up to 1
    share: float  # of all that was lost
    episodes: int
    example: EpisodeKey  # the one that lost the most to it


class Slice(Struct, frozen=True, kw_only=True):
    """The tasks of one part, tier, level, band of sizes, kind of disruption or wording."""

    facet: Facet
    value: str
    words: str  # the value, for a reader
    tasks: int
    mean_reward: float
    legal: float
    optimal: float
    losses: list[Loss]


class RunReport(Struct, frozen=True, kw_only=True):
    run: int  # its position among the runs that were given
    name: str
    summary: Summary
    losses: list[Loss]  # the largest first
    slices: list[Slice]
    checks: CheckUse
    tokens: TokenUse | None  # None if none were counted
    tries: list[Tries]


class Changes(Struct, frozen=True, kw_only=True):
    """The tasks on which two runs differ most. As on the board, a difference is the first less the second."""

    comparison: Comparison
    first_ahead: list[Pair]
    second_ahead: list[Pair]


class WordingRow(Struct, frozen=True, kw_only=True):
    """What one run made of one wording, on the tasks that every run has finished."""

    run: str
    wording: str
    tasks: int
    mean_reward: float
    interval: Interval | None
    legal: float
    optimal: float


class Reports(Struct, frozen=True, kw_only=True):
    runs: list[RunReport]
    wordings: list[WordingRow]  # empty unless there are several, and the runs can be compared
    changes: Changes | None  # with exactly two runs that can be compared
    not_compared: str | None = None  # why two cannot


def reports(runs: Sequence[GradedRun]) -> Reports:
    each = [run_report(run, *named) for run, named in zip(runs, enumerate(run_names(runs)), strict=True)]
    why_not = why_not_comparable(runs[0], runs[1]) if len(runs) == 2 else None
    compared = changes(compare(runs[0], runs[1])) if len(runs) == 2 and not why_not else None
    return Reports(runs=each, wordings=list(_wordings(runs)), changes=compared, not_compared=why_not)


def run_report(run: GradedRun, position: int, name: str) -> RunReport:
    results = run.results
    return RunReport(
        run=position,
        name=name,
        summary=run.summary(),
        losses=_losses(list(results.by_task.values())),
        slices=list(_slices(results, _OF_THE_SUITE if run.header.suite else _OF_A_WORLD)),
        checks=check_use(results.scores),
        tokens=token_use(results.scores),
        tries=tries(results),
    )


def changes(comparison: Comparison) -> Changes:
    pairs = sorted(comparison.tasks, key=lambda pair: -abs(pair.first - pair.second))
    return Changes(
        comparison=comparison,
        first_ahead=[pair for pair in pairs if pair.first - pair.second >= TIE][:_MOST_CHANGES],
        second_ahead=[pair for pair in pairs if pair.second - pair.first >= TIE][:_MOST_CHANGES],
    )


def _wordings(runs: Sequence[GradedRun]) -> Iterator[WordingRow]:
    several = len({score.wording for run in runs for score in run.scores}) > 1
    if not several or runs[0].header.suite or any(why_not_comparable(runs[0], run) for run in runs):
        return
    common = [it for it in runs[0].results.means if all(it in run.results.means for run in runs)]
    for run, name in zip(runs, run_names(runs), strict=True):
        results, worded = run.results, defaultdict(list)
        for task_id in common:
            worded[results.by_task[task_id][0].wording].append(task_id)
        for wording, ids in sorted(worded.items()):
            part = _slice("wording", wording, [results.by_task[it] for it in ids])
            yield WordingRow(
                run=name,
                wording=wording,
                tasks=part.tasks,
                mean_reward=part.mean_reward,
                interval=interval(results.grouped({it: results.means[it] for it in ids})),
                legal=part.legal,
                optimal=part.optimal,
            )


def _losses(tasks: Sequence[Sequence[Score]]) -> list[Loss]:
    """As in the mean, a task weighs the same however many of its rollouts have finished."""
    parts: dict[Cause, list[tuple[float, Score]]] = defaultdict(list)
    for scores in tasks:
        for score in scores:
            for cause, part in score.causes.items():
                parts[cause].append((part * (1 - score.reward) / len(scores) / len(tasks), score))
    lost = {cause: sum(amount for amount, _ in each) for cause, each in parts.items()}
    return [
        Loss(
            kind=cause.kind,
            cause=cause.name,
            words=cause.name.replace("_", " "),
            lost=lost[cause],
            share=lost[cause] / (sum(lost.values()) or 1),
            episodes=len(parts[cause]),
            example=key_of(max(parts[cause], key=lambda part: part[0])[1]),
        )
        for cause in sorted(lost, key=lambda cause: (-lost[cause], cause))
    ]


def _slices(results: Results, shown: Sequence[Facet]) -> Iterator[Slice]:
    tasks = [results.tasks[task_id] for task_id in results.by_task]
    sizes = bands((task.size for task in tasks), _SIZE_BANDS)
    mixed = len({score.wording for score in results.scores}) > 1
    # Each value comes with the number that sorts it. A level is a tier too, but is listed once.
    facets: dict[Facet, Callable[[TaskFacts], list[tuple[int, str]]]] = {
        "part": lambda task: [(PARTS.index(task.part), f"{task.part} {task.world}")],
        "tier": lambda task: [(0, task.tier)] if task.level is None else [],
        "level": lambda task: [] if task.level is None else [(task.level, str(task.level))],
        "size": lambda task: [(band[0], _span(band)) for band in sizes if task.size in band],
        "disruption": lambda task: [(0, kind) for kind in task.disruptions],
        "wording": lambda task: [(0, results.by_task[task.id][0].wording)] * mixed,
    }
    words = {kind: said for task in tasks for kind, said in task.disruptions.items()}
    for facet in shown:
        members = defaultdict(list)
        for task in tasks:
            for value in facets[facet](task):
                members[value].append(results.by_task[task.id])
        for (_, name), scores in sorted(members.items(), key=itemgetter(0)):
            yield _slice(facet, name, scores, words[name] if facet == "disruption" else None)


def _slice(facet: Facet, value: str, tasks: Sequence[Sequence[Score]], words: str | None = None) -> Slice:
    episodes = [score for scores in tasks for score in scores]
    return Slice(
        facet=facet,
        value=value,
        words=words or value,
        tasks=len(tasks),
        mean_reward=fmean(fmean(score.reward for score in scores) for scores in tasks),
        legal=fmean(score.legal for score in episodes),
        optimal=fmean(score.optimal for score in episodes),
        losses=_losses(tasks),
    )


def _span(band: range) -> str:
    return f"{band[0]}-{band[-1]}" if len(band) > 1 else str(band[0])

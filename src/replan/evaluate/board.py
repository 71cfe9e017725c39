"""Ranking runs that played the same game, and comparing two of them task by task."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from replan.core.drawer import Source
from replan.core.errors import ReplanError
from replan.core.options import EpisodeOptions
from replan.evaluate.bootstrap import Interval, interval
from replan.evaluate.calibration import TIE
from replan.evaluate.log import End, Sampling
from replan.evaluate.scores import GradedRun, Summary


class Cell(Struct, frozen=True, kw_only=True):
    """One episode in the grid."""

    rollout: int
    end: End
    reward: float | None  # None for an error
    legal: bool = False


class Row(Struct, frozen=True, kw_only=True):
    run: int  # its position among the runs that were given
    name: str
    rank: int | None  # None if it is incomplete; equal means share a rank
    sampling: Sampling
    summary: Summary
    cells: list[list[Cell]]  # for each of the league's tasks, its episodes so far


class Pair(Struct, frozen=True, kw_only=True):
    task_id: str
    first: float
    second: float


class Comparison(Struct, frozen=True, kw_only=True):
    """The first run less the second, on the tasks that both have finished."""

    first: str
    second: str
    difference: float
    interval: Interval | None
    wins: int
    ties: int
    losses: int
    tasks: list[Pair]


class LeagueTask(Struct, frozen=True, kw_only=True):
    id: str
    split: str
    tier: str


class League(Struct, frozen=True, kw_only=True):
    """Runs with the same pack, tasks, rules, prompt and episode options. Only these are ranked together."""

    world: str
    pack_checksum: str
    rules_version: int
    old_rules: bool  # the rules have changed since, so the stored optima may no longer hold
    prompt_version: int
    options: EpisodeOptions
    sources: list[Source]
    tasks: list[LeagueTask]
    rows: list[Row]  # the best first, and the incomplete last
    comparisons: list[Comparison]  # of each row with the next


class Board(Struct, frozen=True, kw_only=True):
    leagues: list[League]


def open_runs(folders: Sequence[Path]) -> list[GradedRun]:
    """The runs in these folders, each once."""
    return [GradedRun(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]


def rank(runs: Sequence[GradedRun]) -> Board:
    leagues: dict[object, dict[int, GradedRun]] = defaultdict(dict)
    for position, run in enumerate(runs):
        made = run.header
        game = (made.world, made.pack_checksum, made.rules_version, made.prompt_version, made.options)
        leagues[game, tuple(made.tasks)][position] = run
    return Board(leagues=[_league(members) for members in leagues.values()])


def compare(first: GradedRun, second: GradedRun) -> Comparison:
    """Any two runs whose rewards mean the same, such as one model with different limits."""
    one, other = ((run.header.pack_checksum, run.header.options.reward) for run in (first, second))
    if one != other:
        raise ReplanError("Two runs can be compared only if they have the same pack and the same reward.")
    if not first.means.keys() & second.means.keys():
        raise ReplanError("The two runs have no finished task in common.")
    return _comparison(first, second, *_names([first, second]))


def _league(runs: dict[int, GradedRun]) -> League:
    names = dict(zip(runs, _names(list(runs.values())), strict=True))
    summaries = {position: run.summary() for position, run in runs.items()}
    order = sorted(runs, key=lambda p: (not summaries[p].complete, -(summaries[p].mean_reward or 0)))
    rows = [
        Row(
            run=position,
            name=names[position],
            rank=_rank(summaries[position], list(summaries.values())),
            sampling=runs[position].header.sampling,
            summary=summaries[position],
            cells=_cells(runs[position]),
        )
        for position in order
    ]
    header, pack = runs[order[0]].header, runs[order[0]].pack
    tasks = [pack[task_id] for task_id in header.tasks]
    return League(
        world=header.world,
        pack_checksum=header.pack_checksum,
        rules_version=header.rules_version,
        old_rules=header.rules_version != pack.world.rules_version,
        prompt_version=header.prompt_version,
        options=header.options,
        sources=list(pack.manifest.sources),
        tasks=[LeagueTask(id=task.id, split=task.split, tier=task.tier) for task in tasks],
        rows=rows,
        comparisons=[
            _comparison(runs[above], runs[below], names[above], names[below])
            for above, below in pairwise(order)
            if runs[above].means.keys() & runs[below].means.keys()
        ],
    )


def _names(runs: Sequence[GradedRun]) -> list[str]:
    """Each run's model, with as much of its folder's path as tells it from the others."""
    choices = [
        (model, f"{model} ({run.folder.resolve().name})", f"{model} ({run.folder})")
        for run in runs
        for model in [run.header.model]
    ]
    uses = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in choices]


def _rank(summary: Summary, league: Sequence[Summary]) -> int | None:
    if not summary.complete:
        return None
    mean = summary.mean_reward or 0
    return 1 + sum(other.complete and (other.mean_reward or 0) > mean + 1e-9 for other in league)


def _cells(run: GradedRun) -> list[list[Cell]]:
    cells: dict[str, list[Cell]] = {task_id: [] for task_id in run.header.tasks}
    for score in run.scores:
        cell = Cell(rollout=score.rollout, end=score.end, reward=score.reward, legal=score.legal)
        cells[score.task_id].append(cell)
    for failure in run.failures:
        cells[failure.task_id].append(Cell(rollout=failure.rollout, end="error", reward=None))
    return [sorted(group, key=lambda cell: cell.rollout) for group in cells.values()]


def _comparison(first: GradedRun, second: GradedRun, first_name: str, second_name: str) -> Comparison:
    pairs = [
        Pair(task_id=task_id, first=mean, second=second.means[task_id])
        for task_id, mean in first.means.items()
        if task_id in second.means
    ]
    gaps = {pair.task_id: pair.first - pair.second for pair in pairs}
    wins, losses = sum(gap >= TIE for gap in gaps.values()), sum(gap <= -TIE for gap in gaps.values())
    return Comparison(
        first=first_name,
        second=second_name,
        difference=fmean(gaps.values()),
        interval=interval(first.grouped(gaps)),
        wins=wins,
        ties=len(pairs) - wins - losses,
        losses=losses,
        tasks=pairs,
    )

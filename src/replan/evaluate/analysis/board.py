"""Ranking runs that played the same game."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from msgspec import Struct

from replan.core.drawer import Source
from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.comparison import (
    GAME,
    SAMPLING,
    Comparison,
    compare,
    differences,
    why_not_comparable,
)
from replan.evaluate.analysis.graded import GradedRun, run_names
from replan.evaluate.analysis.result import Result, result_of
from replan.evaluate.analysis.scores import TaskFacts
from replan.evaluate.analysis.standings import Standings, standings
from replan.evaluate.analysis.summary import Summary
from replan.evaluate.run.log import End, Sampling
from replan.evaluate.run.resuming import versions
from replan.grading.rewards import RewardName
from replan.tasks.ids import is_generated
from replan.worlds import WORLDS


class Cell(Struct, frozen=True, kw_only=True):
    """One episode in the grid."""

    rollout: int
    end: End
    reward: float | None  # None for an error or a dead end
    legal: bool = False


class BoardRow(Struct, frozen=True, kw_only=True):
    run: int  # its position among the runs that were given
    name: str
    rank: int | None  # None if it is incomplete; equal means share a rank
    sampling: Sampling
    summary: Summary
    cells: list[list[Cell]]  # for each of the league's tasks, its episodes so far


class LeagueTask(Struct, frozen=True, kw_only=True):
    id: str
    world: str
    split: str
    tier: str  # in the suite, its part


class League(Struct, frozen=True, kw_only=True):
    """Runs with the same pack, tasks, rules, prompt and episode options. Only these are ranked together."""

    world: str
    pack_checksum: str
    rules_version: int
    old_rules: bool  # the rules have changed since, so the stored optima may no longer hold
    prompt_version: int  # the earliest of the next
    prompt_versions: list[int]  # several if a run was resumed after an upgrade
    options: EpisodeOptions
    sources: list[Source]
    label: str  # what kind of tasks they are
    tasks: list[LeagueTask]
    rows: list[BoardRow]  # the best first, and the incomplete last
    comparisons: list[Comparison]  # of each row with the next
    differences: list[str]  # in the rows' sampling and token budgets


class Board(Struct, frozen=True, kw_only=True):
    leagues: list[League]
    differences: list[str]  # why runs of one world are in several leagues
    standings: list[Standings]  # of the suite's runs, among the results that ship


def rank(runs: Sequence[GradedRun], results: Sequence[Result] = ()) -> Board:
    leagues: dict[object, dict[int, GradedRun]] = defaultdict(dict)
    for position, run in enumerate(runs):
        made, prompts = run.header, tuple(run.summary().prompt_versions)
        game = (made.world, made.pack_checksum, made.rules_version, prompts, _options(run), made.sandbox)
        leagues[game, frozenset(made.tasks)][position] = run
    said = []
    for world in dict.fromkeys(run.header.world for run in runs):
        rivals = [run for run in runs if run.header.world == world]
        said += differences(rivals, run_names(rivals), GAME)
    if len({run.header.world for run in runs}) < len(leagues):
        said.append(
            "Runs are ranked together only if they have the same pack, tasks, prompt, episode options and "
            "sandbox."
        )
    own = [
        result_of(run, name)
        for run, name in zip(runs, run_names(runs), strict=True)
        if run.header.suite and run.summary().complete
    ]
    tables = standings(own, results)
    if own and not tables:
        said.append(
            "No result that ships has the same tasks, reward, code seconds and sandbox. See --reward."
        )
    return Board(leagues=list(map(_league, leagues.values())), differences=said, standings=tables)


def _options(run: GradedRun) -> EpisodeOptions:
    return replace(run.header.options, reward=cast("RewardName", run.reward))  # a board takes no function


def _league(runs: dict[int, GradedRun]) -> League:
    names = dict(zip(runs, run_names(list(runs.values())), strict=True))
    summaries = {position: run.summary() for position, run in runs.items()}
    order = sorted(runs, key=lambda p: (not summaries[p].complete, -(summaries[p].mean_reward or 0)))
    best = runs[order[0]]
    tasks = best.results.tasks.values()
    rows = [
        BoardRow(
            run=position,
            name=names[position],
            rank=_rank(summaries[position], list(summaries.values())),
            sampling=runs[position].header.sampling,
            summary=summaries[position],
            cells=_cells(runs[position], list(best.results.tasks)),
        )
        for position in order
    ]
    return League(
        world=best.header.world,
        pack_checksum=best.header.pack_checksum,
        rules_version=best.header.rules_version,
        old_rules=best.header.rules_version != versions(best.packs).rules_version,
        prompt_version=best.summary().prompt_versions[0],
        prompt_versions=best.summary().prompt_versions,
        options=_options(best),
        sources=list(dict.fromkeys(source for pack in best.packs for source in pack.manifest.sources)),
        label=best.summary().suite or " and ".join(dict.fromkeys(map(_kind, tasks))),
        tasks=[LeagueTask(id=it.id, world=it.world, split=it.split, tier=it.heading) for it in tasks],
        rows=rows,
        comparisons=[
            compare(runs[above], runs[below], (names[above], names[below]))
            for above, below in pairwise(order)
            if not why_not_comparable(runs[above], runs[below])
        ],
        differences=differences(list(runs.values()), list(names.values()), SAMPLING),
    )


def _kind(task: TaskFacts) -> str:
    if not is_generated(WORLDS[task.world], task.id):
        return task.split
    return f"{task.tier} test" if task.split == "eval" else task.tier


def _rank(summary: Summary, league: Sequence[Summary]) -> int | None:
    if not summary.complete:
        return None
    mean = summary.mean_reward or 0
    return 1 + sum(other.complete and (other.mean_reward or 0) > mean + 1e-9 for other in league)


def _cells(run: GradedRun, tasks: Sequence[str]) -> list[list[Cell]]:
    cells: dict[str, list[Cell]] = {task_id: [] for task_id in tasks}
    for score in run.scores:
        cell = Cell(rollout=score.rollout, end=score.end, reward=score.reward, legal=score.legal)
        cells[score.task_id].append(cell)
    for failure in run.results.failures:
        cells[failure.task_id].append(Cell(rollout=failure.rollout, end="error", reward=None))
    for task_id, rollout in run.results.dead_ends:
        cells[task_id].append(Cell(rollout=rollout, end="dead_end", reward=None))
    return [sorted(group, key=lambda cell: cell.rollout) for group in cells.values()]

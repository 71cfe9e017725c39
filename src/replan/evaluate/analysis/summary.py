"""A run in a few figures, and what should make a reader doubt them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from msgspec import Struct

from replan.core.task import is_held_out
from replan.evaluate.analysis.calibration import Calibration, calibrate
from replan.evaluate.analysis.intervals import Interval, interval
from replan.evaluate.analysis.losses import NO_TOOL
from replan.evaluate.analysis.scores import Score, TaskFacts
from replan.evaluate.run.log import SHORTENED, Header
from replan.evaluate.suite.parts import suite_name


class Failure(Struct, frozen=True, kw_only=True):
    task_id: str
    rollout: int
    error: str


class PartSummary(Struct, frozen=True, kw_only=True):
    """One world's tasks in one part of the suite."""

    part: str
    world: str
    tasks: int  # that have a finished episode
    mean_reward: float
    interval: Interval | None
    legal: float
    optimal: float
    input_tokens: int  # in all
    output_tokens: int


class BudgetReward(Struct, frozen=True, kw_only=True):
    """What a program earns from the plans that stood at so many code seconds."""

    seconds: float
    mean_reward: float | None


class Summary(Struct, frozen=True, kw_only=True):
    """Means and shares leave out errors and dead ends, and are None until an episode has finished."""

    world: str
    suite: str | None  # its name, if the run plays it
    model: str
    name: str
    reward: str  # that the plans are graded under
    complete: bool
    episodes: int  # that have a score
    dead_ends: int
    errors: int
    unplayed: int
    tasks: int  # that have a finished episode
    groups: int  # the days or windows of those tasks
    mean_reward: float | None  # over tasks, of each one's mean
    interval: Interval | None  # None with fewer than two groups
    replanner_reward: float | None  # its mean on the same tasks, if any is live
    by_tier: dict[str, float]  # for the suite, by part
    by_budget: list[BudgetReward]  # empty unless a program is the player
    parts: list[PartSummary]
    legal: float | None
    optimal: float | None  # or as cheap as the best known
    best_known: int  # tasks whose reference is not proven
    records: dict[str, int]  # by task, the lowest cost below its best known
    references: str | None  # those two in words. None if every reference is proven
    unsubmitted: float | None
    endings: dict[str, int]
    cut_off_replies: int
    malformed_calls: int
    input_tokens: float | None  # an episode
    output_tokens: float | None
    total_input_tokens: int  # errors and dead ends included
    total_output_tokens: int
    regraded: int
    shortened: int  # errors in which the server dropped part of the conversation
    mixed: bool  # its episodes come from several endpoints or versions of the prompt
    prompt_versions: list[int]
    warnings: list[str]
    failures: list[Failure]
    calibration: Calibration | None  # None with one rollout


@dataclass(frozen=True)
class Results:
    """All of a run that fits in memory, however long its transcripts are."""

    tasks: dict[str, TaskFacts]
    scores: list[Score]
    failures: list[Failure]
    dead_ends: set[tuple[str, int]]  # by task and rollout
    spent: Counter[str]  # tokens of `input` and `output`

    @cached_property
    def by_task(self) -> dict[str, list[Score]]:
        tasks = defaultdict(list)
        for score in self.scores:
            tasks[score.task_id].append(score)
        return dict(tasks)

    @cached_property
    def means(self) -> dict[str, float]:
        return {task_id: fmean(s.reward for s in scores) for task_id, scores in self.by_task.items()}

    @cached_property
    def training(self) -> set[str]:
        return {task.id for task in self.tasks.values() if not is_held_out(task.split)}

    def grouped(self, values: Mapping[str, float]) -> list[list[float]]:
        """Values by task, gathered by the stretch of the record that each task is cut from."""
        groups = defaultdict(list)
        for task_id, value in values.items():
            groups[self.tasks[task_id].group].append(value)
        return list(groups.values())


def summarise(header: Header, results: Results, reward: str) -> Summary:
    scores, groups = results.scores, results.grouped(results.means)
    planned = len(results.tasks) * header.rollouts - len(results.dead_ends)
    rewards = {task_id: [score.reward for score in scores] for task_id, scores in results.by_task.items()}
    shortened = sum(failure.error == SHORTENED for failure in results.failures)
    best_known = sum(not results.tasks[task_id].proven for task_id in results.means)
    records = {
        task_id: min(costs)
        for task_id, played in results.by_task.items()
        if (costs := [it.cost for it in played if it.record and it.cost is not None])
    }
    return Summary(
        world=header.world,
        suite=suite_name(len(header.tasks), code=header.options.code) if header.suite else None,
        model=header.model,
        name=header.title,
        reward=reward,
        complete=len(scores) == planned,
        episodes=len(scores),
        dead_ends=len(results.dead_ends),
        errors=len(results.failures),
        unplayed=planned - len(scores) - len(results.failures),
        tasks=len(results.means),
        groups=len(groups),
        mean_reward=mean(results.means.values()),
        interval=interval(groups),
        replanner_reward=_replanner([results.tasks[task_id] for task_id in results.means]),
        by_tier=_by_tier(results),
        by_budget=list(_by_budget(results)),
        parts=list(_parts(results)) if header.suite else [],
        legal=mean(score.legal for score in scores),
        optimal=mean(score.optimal for score in scores),
        best_known=best_known,
        records=records,
        references=_references(best_known, records, results.tasks) if best_known else None,
        unsubmitted=mean(score.end != "submitted" for score in scores),
        endings=dict(Counter(score.end for score in scores).most_common()),
        cut_off_replies=sum(score.cut_off for score in scores),
        malformed_calls=sum(score.malformed for score in scores),
        input_tokens=mean(score.input_tokens for score in scores),
        output_tokens=mean(score.output_tokens for score in scores),
        total_input_tokens=results.spent["input"],
        total_output_tokens=results.spent["output"],
        regraded=sum(score.regraded for score in scores),
        shortened=shortened,
        mixed=len({(score.endpoint, score.prompt_version) for score in scores}) > 1,
        prompt_versions=sorted({score.prompt_version for score in scores} or {header.prompt_version}),
        warnings=list(_warnings(scores, shortened, len(results.dead_ends))),
        failures=results.failures,
        calibration=calibrate(rewards, results.training) if header.rollouts > 1 else None,
    )


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _replanner(tasks: Sequence[TaskFacts]) -> float | None:
    """Where no news comes, it plays the optimum."""
    if all(task.replanner_reward is None for task in tasks):
        return None
    return mean(task.replanner_reward if task.live else 1.0 for task in tasks)


def _references(best_known: int, records: Mapping[str, int], tasks: Mapping[str, TaskFacts]) -> str:
    beaten = [f"{it} costs {cost}, against {tasks[it].optimal_cost}" for it, cost in records.items()]
    return (
        f"The reference of {counted(best_known, 'task')} is the best known plan, not a proven optimum. "
        f"Records: {'; '.join(beaten) or 'none'}."
    )


def _by_tier(results: Results) -> dict[str, float]:
    tiers = defaultdict(list)
    for task_id, reward in results.means.items():
        tiers[results.tasks[task_id].heading].append(reward)
    return {tier: fmean(tiers[tier]) for tier in sorted(tiers)}


def _by_budget(results: Results) -> Iterator[BudgetReward]:
    for seconds in sorted({seconds for score in results.scores for seconds in score.by_budget}):
        tasks = (mean(score.by_budget.get(seconds) for score in it) for it in results.by_task.values())
        yield BudgetReward(seconds=seconds, mean_reward=mean(tasks))


def _parts(results: Results) -> Iterator[PartSummary]:
    members = defaultdict(list)
    for task_id in results.means:
        members[results.tasks[task_id].part, results.tasks[task_id].world].append(task_id)
    for (part, world), ids in members.items():
        scores = [score for task_id in ids for score in results.by_task[task_id]]
        means = {task_id: results.means[task_id] for task_id in ids}
        yield PartSummary(
            part=part,
            world=world,
            tasks=len(ids),
            mean_reward=fmean(means.values()),
            interval=interval(results.grouped(means)),
            legal=fmean(score.legal for score in scores),
            optimal=fmean(score.optimal for score in scores),
            input_tokens=sum(score.input_tokens for score in scores),
            output_tokens=sum(score.output_tokens for score in scores),
        )


def _warnings(scores: Sequence[Score], shortened: int, dead_ends: int) -> Iterator[str]:
    if dead_ends:
        yield f"No score for {counted(dead_ends, 'dead end')}, where the news left no legal plan."
    if shortened:
        yield f"No score for {counted(shortened, 'episode')}. {SHORTENED}"
    if silent := sum(NO_TOOL in score.causes for score in scores):
        yield (
            f"Called no tool in most replies of {counted(silent, 'episode')}. If the model or its server "
            "cannot make tool calls, try --style arena."
        )
    if len(versions := Counter(score.prompt_version for score in scores)) > 1:
        parts = (f"version {number} in {counted(versions[number], 'episode')}" for number in sorted(versions))
        yield f"Prompt versions are mixed: {', '.join(parts)}."
    if len(endpoints := {score.endpoint for score in scores}) > 1:
        yield f"The episodes come from {len(endpoints)} different endpoints."
    if regraded := sum(score.regraded for score in scores):
        yield f"The logged reward differs from the plan's in {counted(regraded, 'episode')}."
    for note, episodes in Counter(note for score in scores for note in score.notes).items():
        yield f"{note.removesuffix('.')} ({counted(episodes, 'episode')})."

"""One task and one episode in figures, graded afresh from the plans in the log."""

from collections.abc import Iterable

from msgspec import Struct

from replan.core.task import Task
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.drafts import Drafting, drafting
from replan.evaluate.analysis.losses import Cause, causes
from replan.evaluate.run.log import End, EpisodeLog
from replan.evaluate.run.tasks import Yardsticks
from replan.grading.grade import Reward
from replan.tasks.ids import level_of


class TaskFacts(Struct, frozen=True, kw_only=True):
    """What a report needs of a task. Those of a live one are of the day as it really ran."""

    id: str
    world: str
    part: str  # of the suite, or empty
    split: str
    tier: str
    level: int | None
    size: int
    group: str
    disruptions: dict[str, str]  # each kind, and its words
    live: bool
    optimal_cost: int
    bound: int  # below it if the reference is only the best known
    optimal_terms: dict[str, int]
    replanner_reward: float | None  # on a live task, under a reward that has a name

    @property
    def proven(self) -> bool:
        return self.bound == self.optimal_cost

    @property
    def heading(self) -> str:
        """Of its column on a board."""
        return self.part or self.tier


class Score(Struct, frozen=True, kw_only=True):
    """One finished episode, without its transcript."""

    task_id: str
    rollout: int
    end: End
    reward: float
    legal: bool
    optimal: bool  # or as cheap as the best known
    record: bool
    cost: int | None
    by_budget: dict[float, float | None]  # a program's reward by code seconds; None at a dead end
    causes: dict[Cause, float]
    drafting: Drafting
    regraded: bool  # the log says that it was paid something else
    cut_off: int  # replies
    malformed: int  # calls, but for those that were cut off
    input_tokens: int
    output_tokens: int
    endpoint: str | None
    prompt_version: int
    wording: str
    notes: list[str]


def task_facts(task: Task, known: Yardsticks, reward: Reward, part: str) -> TaskFacts:
    world, whole = task.world, task.whole
    return TaskFacts(
        id=task.id,
        world=world.name,
        part=part,
        split=task.split,
        tier=task.tier,
        level=level_of(task.tier),
        size=world.size(whole.public),
        group=f"{world.name} {world.group(whole.public)}",
        disruptions={kind: world.disruption_words(kind) for kind in world.disruptions(whole.public)},
        live=task.live,
        optimal_cost=task.costs.optimal_cost,
        bound=task.costs.least_cost,
        optimal_terms=known.terms,
        replanner_reward=None if callable(reward) else known.replanner.get(reward),
    )


def replayed(task: Task, log: EpisodeLog, reward: Reward) -> Episode:
    """The episode after the log's submits, one for each stage."""
    return _after(task, [it.plan for it in log.calls if it.verdict and it.tool == "submit_plan"], reward)


def earned(episode: Episode) -> float | None:
    return None if episode.dead_end else episode.reward


def _after(task: Task, plans: Iterable[str | None], reward: Reward) -> Episode:
    episode = Episode(task, reward=reward, prompted=False)
    for plan in plans:
        episode.submit(plan)
    return episode


def score(
    task: Task, facts: TaskFacts, log: EpisodeLog, reward: Reward, played: EpisodeOptions
) -> Score | None:
    """None if the news left no legal plan, which is not the player's failure."""
    episode = replayed(task, log, reward)
    found_one = any(call.verdict and call.verdict.legal for call in log.calls if call.stage == episode.stage)
    if not found_one and episode.dead_end:  # the replay has not seen the checks
        return None
    grade, cost = episode.grade, episode.grade.cost if episode.grade else None
    whole = [reply for reply in log.replies if not reply.cut_off]
    return Score(
        task_id=log.task_id,
        rollout=log.rollout,
        end=log.end,
        reward=episode.reward,
        legal=cost is not None,
        optimal=cost is not None and cost <= task.costs.optimal_cost,
        record=task.costs.beaten_by(cost),
        cost=cost,
        by_budget={
            it.seconds: episode.reward if it.plans is None else earned(_after(task, it.plans, reward))
            for it in log.budgets
        },
        causes=causes(log, grade, facts.optimal_terms, played.style),
        drafting=drafting(log, task.world.plan_format),
        regraded=reward == played.reward and (log.reward is None or abs(episode.reward - log.reward) > 1e-9),
        cut_off=len(log.replies) - len(whole),
        malformed=sum(call.problem is not None for reply in whole for call in reply.calls),
        input_tokens=sum(reply.input_tokens for reply in log.replies),
        output_tokens=sum(reply.output_tokens for reply in log.replies),
        endpoint=log.endpoint,
        prompt_version=log.prompt_version or 0,
        wording=log.wording,
        notes=log.notes,
    )

"""One episode as the viewer shows it: its log, and each of its plans graded afresh for a picture."""

from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from replan.core.errors import ReplanError
from replan.core.plans import UnreadablePlanError
from replan.core.task import Task
from replan.episode.episode import Episode
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.analysis.scores import replayed
from replan.evaluate.run.log import EpisodeLog, LoggedCall
from replan.evaluate.run.tasks import answered
from replan.grading.grade import grade, simulate


class DrawnPlan(Struct, frozen=True, kw_only=True):
    """A plan that was checked or submitted."""

    reply: int  # where it is in the transcript
    call: int
    stage: int
    reward: float | None  # that it earns, or would have earned; None while news is still to come
    verdict: Any  # the world's own; None if the plan is unreadable


class DrawnStage(Struct, frozen=True, kw_only=True):
    task: Any  # the world's task as it was known, with the frozen past
    news: str  # that opened the stage


class DrawnHindsight(Struct, frozen=True, kw_only=True):
    """A live task as it really ran, and the verdict on its optimum."""

    task: Any
    verdict: Any


class Transcript(Struct, frozen=True, kw_only=True):
    task: Any  # the world's public task
    optimal_cost: int
    bound: int | None  # if that cost is only the best known
    log: EpisodeLog
    plans: list[DrawnPlan]
    stages: list[DrawnStage]  # those that a live episode reached
    hindsight: DrawnHindsight | None
    replanner_reward: float | None
    withheld: bool  # its replies, since they are the answer to a held-out task


def transcript(run: GradedRun, task_id: str, rollout: int, shared: bool) -> Transcript | None:
    """What is `shared` shows no reference plan of a held-out task."""
    task, log = run.task(task_id), run.episode(task_id, rollout)
    if log is None:
        return None
    secret = shared and task.held_out
    if withheld := secret and run.header.plays_the_answers:
        log = replace(log, replies=[])
    episode = replayed(task, log, run.reward)
    plans = [
        _drawn(episode, call, turn, number)
        for turn, reply in enumerate(log.replies)
        for number, call in enumerate(reply.calls)
        if call.verdict and call.stage <= episode.stage  # under newer rules, the replay may stop earlier
    ]
    return Transcript(
        task=task.public,
        optimal_cost=task.costs.optimal_cost,
        bound=task.costs.bound,
        log=replace(log, endpoint=None),  # a site is published, and an address may be private
        plans=plans,
        stages=_stages(episode) if task.live else [],
        hindsight=_hindsight(task) if task.live and not secret else None,
        replanner_reward=run.results.tasks[task_id].replanner_reward,
        withheld=withheld,
    )


def _drawn(episode: Episode, call: LoggedCall, turn: int, number: int) -> DrawnPlan:
    task, known = episode.task, episode.stages[call.stage]
    reward, verdict = None, None
    with suppress(UnreadablePlanError):
        verdict = simulate(known, call.plan)
    if call.stage == len(task.news):
        reward = grade(
            Task(task.world, known.public, task.reference), call.plan, episode.options.reward
        ).reward
    return DrawnPlan(reply=turn, call=number, stage=call.stage, reward=reward, verdict=verdict)


def _stages(episode: Episode) -> list[DrawnStage]:
    news = ["", *(news.text for news in episode.task.news)]
    return [
        DrawnStage(task=known.public, news=text) for known, text in zip(episode.stages, news, strict=False)
    ]


def _hindsight(task: Task) -> DrawnHindsight | None:
    with suppress(ReplanError):
        best = answered(task).reference.optimal_plan
        return DrawnHindsight(task=task.whole.public, verdict=simulate(task.whole, best))
    return None

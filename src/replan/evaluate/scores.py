"""A run's scores, graded afresh from the plans in its log."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from replan.core.grading import Grade, grade
from replan.evaluate.bootstrap import Interval, interval
from replan.evaluate.calibration import Calibration, calibrate
from replan.evaluate.log import End, EpisodeLog
from replan.evaluate.run import Run


class Score(Struct, frozen=True, kw_only=True):
    """One finished episode, without its transcript."""

    task_id: str
    rollout: int
    end: End
    reward: float
    legal: bool
    optimal: bool
    regraded: bool  # the log says that it was paid something else
    cut_off: int  # replies
    malformed: int  # calls, but for those that were cut off
    input_tokens: int
    output_tokens: int


class Failure(Struct, frozen=True, kw_only=True):
    task_id: str
    rollout: int
    error: str


class Summary(Struct, frozen=True, kw_only=True):
    """Means and shares leave errors out, and are None until an episode has finished."""

    world: str
    model: str
    complete: bool
    episodes: int  # finished
    errors: int
    unplayed: int
    tasks: int  # that have a finished episode
    groups: int  # the days or windows of those tasks
    mean_reward: float | None  # over tasks, of each one's mean
    interval: Interval | None  # None with fewer than two groups
    by_tier: dict[str, float]
    legal: float | None
    optimal: float | None
    unsubmitted: float | None
    endings: dict[str, int]
    cut_off_replies: int
    malformed_calls: int
    input_tokens: float | None  # an episode
    output_tokens: float | None
    regraded: int
    failures: list[Failure]
    calibration: Calibration | None  # None with one rollout


class GradedRun(Run):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.scores: list[Score] = []
        self.failures: list[Failure] = []
        self.rewards: dict[str, list[float]] = {}  # by task
        for log in self.episodes():
            if log.end == "error":
                self.failures.append(Failure(task_id=log.task_id, rollout=log.rollout, error=log.error or ""))
            else:
                self.scores.append(self._score(log))
                self.rewards.setdefault(log.task_id, []).append(self.scores[-1].reward)
        self.means = {task_id: fmean(rewards) for task_id, rewards in self.rewards.items()}

    def grouped(self, values: Mapping[str, float]) -> list[list[float]]:
        """Values by task, gathered by the stretch of the record that each task is cut from."""
        groups = defaultdict(list)
        for task_id, value in values.items():
            groups[self.pack.world.group(self.pack[task_id].public)].append(value)
        return list(groups.values())

    def summary(self) -> Summary:
        scores, groups, planned = self.scores, self.grouped(self.means), len(self.planned())
        return Summary(
            world=self.header.world,
            model=self.header.model,
            complete=len(scores) == planned,
            episodes=len(scores),
            errors=len(self.failures),
            unplayed=planned - len(scores) - len(self.failures),
            tasks=len(self.means),
            groups=len(groups),
            mean_reward=_mean(list(self.means.values())),
            interval=interval(groups),
            by_tier=self._by_tier(),
            legal=_mean([score.legal for score in scores]),
            optimal=_mean([score.optimal for score in scores]),
            unsubmitted=_mean([score.end != "submitted" for score in scores]),
            endings=dict(Counter(score.end for score in scores).most_common()),
            cut_off_replies=sum(score.cut_off for score in scores),
            malformed_calls=sum(score.malformed for score in scores),
            input_tokens=_mean([score.input_tokens for score in scores]),
            output_tokens=_mean([score.output_tokens for score in scores]),
            regraded=sum(score.regraded for score in scores),
            failures=self.failures,
            calibration=calibrate(self.rewards) if self.header.rollouts > 1 else None,
        )

    def _by_tier(self) -> dict[str, float]:
        tiers = defaultdict(list)
        for task_id, mean in self.means.items():
            tiers[self.pack[task_id].tier].append(mean)
        return {tier: fmean(tiers[tier]) for tier in sorted(tiers)}

    def _score(self, log: EpisodeLog) -> Score:
        task, call = self.pack[log.task_id], log.submission
        graded = grade(task, call.plan, self.header.options.reward) if call else Grade()
        whole = [reply for reply in log.replies if not reply.cut_off]
        return Score(
            task_id=log.task_id,
            rollout=log.rollout,
            end=log.end,
            reward=graded.reward,
            legal=graded.legal,
            optimal=graded.cost is not None and graded.cost <= task.reference.optimal_cost,
            regraded=log.reward is None or abs(graded.reward - log.reward) > 1e-9,
            cut_off=len(log.replies) - len(whole),
            malformed=sum(call.problem is not None for reply in whole for call in reply.calls),
            input_tokens=sum(reply.input_tokens for reply in log.replies),
            output_tokens=sum(reply.output_tokens for reply in log.replies),
        )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None

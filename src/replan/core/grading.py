"""From a verdict to a reward."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from replan.core.errors import unknown
from replan.core.plans import UnreadablePlanError, read_plan
from replan.core.task import Task
from replan.core.verdict import Verdict, Violation

RewardName = Literal["standard", "dense"]
REWARDS: tuple[RewardName, ...] = get_args(RewardName)

LEGAL_BASE = 0.2  # every legal plan earns at least this, and every illegal one less
_ILLEGAL_MOST = 0.1999

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grade:
    legal: bool = False
    cost: int | None = None  # None if illegal
    reward: float = 0.0
    violations: Sequence[Violation] = ()
    problems: Sequence[str] = ()  # entry problems, or why the plan is unreadable
    clean_fraction: float = 0.0
    quality: float = 0.0  # 1.0 at the optimum, 0.0 if illegal
    verdict: Verdict | None = None  # None if the plan is unreadable


def simulate(task: Task, plan: object) -> Verdict:
    """The verdict on a plan, without a look at the reference. Raises only `UnreadablePlanError`."""
    verdict: Verdict = task.world.simulate(task.public, read_plan(plan))
    return verdict


def grade(task: Task, plan: object, reward: RewardName = "standard") -> Grade:
    """Grade a plan, given as a list or as JSON text. No plan makes it raise."""
    if reward not in REWARDS:
        raise unknown("reward", reward, REWARDS)
    try:
        verdict = simulate(task, plan)
    except UnreadablePlanError as error:
        return Grade(problems=(str(error),))
    counted = verdict.size + len(verdict.problems)
    earned = verdict.clean if reward == "standard" else verdict.delivered * verdict.size
    clean_fraction = earned / counted if counted else 1.0
    if verdict.legal:
        quality = _quality(task, verdict.cost, reward)
        score = LEGAL_BASE + (1 - LEGAL_BASE) * quality
        return Grade(True, verdict.cost, score, (), (), 1.0, quality, verdict)
    # Under `dense` a violation can blame only things that have no work left, which would cost nothing.
    score = min(LEGAL_BASE * clean_fraction, _ILLEGAL_MOST)
    return Grade(False, None, score, verdict.violations, verdict.problems, clean_fraction, 0.0, verdict)


def _quality(task: Task, cost: int, reward: RewardName) -> float:
    optimum, floor = task.reference.optimal_cost, task.reference.floor_cost
    if cost < optimum:
        log.error("%s: a legal plan costs %d, below the stored optimum: its proof is wrong", task.id, cost)
        return 1.0
    gap = (cost - optimum) / (optimum - floor + task.world.gap_k(task.public))
    return math.exp(-gap / 0.5) if reward == "standard" else 1 / (1 + 2 * gap)

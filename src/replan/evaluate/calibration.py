"""Which tasks can teach this model: GRPO and its kin learn only from differences within a task's rollouts."""

from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev

from msgspec import Struct

TIE = 0.001  # poor legal plans differ by less than this under `standard`, and teach nothing


class Spread(Struct, frozen=True, kw_only=True):
    task_id: str
    rollouts: int
    mean: float
    std: float
    low: float
    high: float
    tied: bool


class Calibration(Struct, frozen=True, kw_only=True):
    tied: float | None  # the share of the tasks
    signal: list[str]  # the ids of the others
    tasks: list[Spread]  # those with at least two finished rollouts


def calibrate(rewards: Mapping[str, Sequence[float]]) -> Calibration:
    tasks = [_spread(task_id, group) for task_id, group in rewards.items() if len(group) > 1]
    return Calibration(
        tied=fmean(task.tied for task in tasks) if tasks else None,
        signal=[task.task_id for task in tasks if not task.tied],
        tasks=tasks,
    )


def _spread(task_id: str, rewards: Sequence[float]) -> Spread:
    low, high = min(rewards), max(rewards)
    return Spread(
        task_id=task_id,
        rollouts=len(rewards),
        mean=fmean(rewards),
        std=pstdev(rewards),
        low=low,
        high=high,
        tied=high - low < TIE,
    )

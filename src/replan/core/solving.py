"""Solving a task, with the simulator as the judge of every solver."""

from dataclasses import dataclass

from replan.core.errors import ReplanError
from replan.core.plans import Plan
from replan.core.task import Task


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    workers: int = 1
    repeatable: bool = False  # count the solver's deterministic time, so that load cannot change the result

    def __post_init__(self) -> None:
        if not self.seconds >= 0:
            raise ReplanError(f"The time limit must be 0 seconds or more, not {self.seconds}.")
        if self.workers < 1:
            raise ReplanError(f"A solver needs at least 1 worker, not {self.workers}.")


@dataclass(frozen=True)
class Solution:
    """The best legal plan found. `plan` and `cost` are None if there is none."""

    plan: Plan | None
    cost: int | None
    bound: int  # no legal plan costs less
    floor: int
    infeasible: bool = False  # it is proven that no plan is legal

    @property
    def proven(self) -> bool:
        return self.cost == self.bound


class SolverMismatchError(RuntimeError):
    """A solver and its simulator disagree. This is a bug in one of them."""


def solve(task: Task, seconds: float = 60, workers: int = 1) -> Solution:
    """Find the optimum without reading the reference. On a time-out, the best plan and a true bound."""
    return solve_within(task, Limits(seconds, workers))


def solve_within(task: Task, limits: Limits) -> Solution:
    best = task.world.solve(task.public, limits)
    if best.plan is not None:
        verdict = task.world.simulate(task.public, list(best.plan))
        if not verdict.legal or verdict.cost != best.cost or not best.floor <= best.bound <= verdict.cost:
            breaks = [*verdict.problems, *(violation.text for violation in verdict.violations)]
            raise SolverMismatchError(
                f"{task.id}: the solver claims cost {best.cost}, bound {best.bound} and floor {best.floor}; "
                f"the simulator finds cost {verdict.cost} and {breaks or 'no violation'}."
            )
    return best

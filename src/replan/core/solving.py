"""Solving a task, with the simulator as the judge of every solver."""

from dataclasses import dataclass

from replan.core.errors import ReplanError, shown
from replan.core.limits import whole_number
from replan.core.plans import Plan
from replan.core.task import Task, require_task

MOST_WORKERS = 1024


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    workers: int = 1
    repeatable: bool = False  # count the solver's deterministic time, so that load cannot change the result

    def __post_init__(self) -> None:
        if not isinstance(self.seconds, int | float) or not self.seconds >= 0:
            raise ReplanError(f"The time limit must be 0 seconds or more, not {shown(self.seconds)}.")
        whole_number(self.workers, "workers", 1, MOST_WORKERS)


@dataclass(frozen=True)
class Solution:
    """The best legal plan that `solve` found. `plan` and `cost` are None if there is none.

    Examples
    --------
    >>> best = replan.solve(replan.load_pack("port").pick(split="starter", index=0))
    >>> best.floor <= best.bound == best.cost
    True
    """

    plan: Plan | None
    cost: int | None
    bound: int  # no legal plan costs less
    floor: int
    infeasible: bool = False  # it is proven that no plan is legal

    @property
    def proven(self) -> bool:
        """Whether the plan is known to be optimal."""
        return self.cost == self.bound


class SolverMismatchError(RuntimeError):
    """A solver and its simulator disagree. This is a bug in one of them."""


def solve(task: Task, seconds: float = 60, workers: int = 1) -> Solution:
    """Find the optimum without reading the reference. On a time-out, the best plan and a true bound.

    A live task is solved in hindsight. It needs the solve extra.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> best = replan.solve(task, seconds=60)
    >>> best.proven, replan.grade(task, best.plan).reward
    (True, 1.0)
    """
    require_task(task)
    return solve_within(task.whole, Limits(seconds, workers))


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

"""What a world's solver is given, and what it gives back."""

import math
from dataclasses import dataclass

from replan.core.errors import ReplanError, shown, whole_number
from replan.core.plans import Plan
from replan.core.task import Reference

MOST_WORKERS = 1024


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    workers: int = 1
    repeatable: bool = False  # count the solver's deterministic time, so that load cannot change the result
    most: float = math.inf  # the solver may stop once its bound is above this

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


def reference_of(best: Solution) -> Reference:
    """A solution that has a plan as a task's answer: proven, or else best known with its bound."""
    assert best.plan is not None
    assert best.cost is not None
    bound = None if best.proven else best.bound
    return Reference(optimal_cost=best.cost, optimal_plan=best.plan, floor_cost=best.floor, bound=bound)

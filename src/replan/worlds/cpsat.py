"""Running CP-SAT several times within one limit."""

import math
import time
from dataclasses import dataclass

from ortools.sat.python import cp_model

from replan.core.solving import Limits

# For models that are small and many: preparing them costs more than it saves, and their LP bounds are weak.
UNPREPARED = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
}


@dataclass(frozen=True)
class SearchResult:
    solver: cp_model.CpSolver  # holds the values, if `found`
    found: bool
    finished: bool  # the optimum is proven, or that there is no solution
    bound: int  # on the objective; meaningless if there is no solution


class Search:
    """The time that is left for one task. It runs from now, or with the solver's work if repeatable.

    `pace` is about how many seconds one of CP-SAT's deterministic seconds takes on this kind of model.
    """

    def __init__(self, limits: Limits, pace: float = 1) -> None:
        self.limits = limits
        self._pace = pace
        self._began = time.monotonic()
        self._work = 0.0

    @property
    def left(self) -> float:
        spent = self._work * self._pace if self.limits.repeatable else time.monotonic() - self._began
        return max(0.0, self.limits.seconds - spent)

    def spend(self, seconds: float) -> None:
        """Count other work than CP-SAT's, which takes about so long."""
        self._work += seconds / self._pace

    def run(self, model: cp_model.CpModel, work: float = math.inf, **parameters: object) -> SearchResult:
        """Solve with the time that is left, or less: `work` is a limit in deterministic seconds."""
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = self.limits.workers
        solver.parameters.catch_sigint_signal = False
        if self.limits.repeatable:
            work = min(work, self.left / self._pace)
        else:
            solver.parameters.max_time_in_seconds = self.left
        solver.parameters.max_deterministic_time = work
        for name, value in parameters.items():
            setattr(solver.parameters, name, value)
        status = solver.solve(model)
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"Invalid CP-SAT model: {model.validate()}")
        # The minimum keeps a loop of trivial solves from running for ever on deterministic time.
        self._work += max(solver.deterministic_time, 1e-3)
        bound = solver.best_objective_bound
        return SearchResult(
            solver,
            found=status in (cp_model.OPTIMAL, cp_model.FEASIBLE),
            finished=status in (cp_model.OPTIMAL, cp_model.INFEASIBLE),
            bound=math.ceil(bound - 1e-6) if math.isfinite(bound) else 0,
        )

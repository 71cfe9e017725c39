"""Our solvers against textbook one-piece models, on a file of published cases, with one worker.

    python -m benchmarks.solvers CASES [--baseline-seconds 20] [--baseline-every 1]

Exits non-zero if either finds a wrong optimum or a false bound, or if ours fails to prove one.
"""

import importlib
import sys
import time
from pathlib import Path
from statistics import mean, median

import cyclopts
from ortools.sat.python import cp_model

import replan
from tests.rail.test_cases import CHEAPER


def ours(task, seconds):
    best = replan.solve(replan.Task(task.world, task.public), seconds=seconds, workers=1)
    return best.bound, best.cost


def textbook(task, seconds):
    model = importlib.import_module(f"benchmarks.{task.world.name}_textbook").build(task.public)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status in (cp_model.INFEASIBLE, cp_model.MODEL_INVALID):
        sys.exit(f"The textbook model of {task.id} is {status.name}.")
    return round(solver.best_objective_bound), None if status == cp_model.UNKNOWN else round(
        solver.objective_value
    )


def measure(solve, tasks, seconds):
    """Each task's CPU time, in which a time-out counts as the time it took; and how many were proven."""
    times, proven = [], 0
    for task in tasks:
        began = time.process_time()
        bound, cost = solve(task, seconds)
        times.append(time.process_time() - began)
        optimum = CHEAPER[task.id][0] if task.id in CHEAPER else task.reference.optimal_cost
        if bound > optimum or (cost is not None and cost < optimum):
            sys.exit(
                f"{solve.__name__} on {task.id}: bound {bound} and cost {cost}, for an optimum of {optimum}."
            )
        proven += bound == cost
    print(
        f"{solve.__name__}: {proven} of {len(tasks)} proven; CPU seconds: mean {mean(times):.3f}, "
        f"median {median(times):.3f}, worst {max(times):.2f}",
        flush=True,
    )
    return times, proven


def main(cases: Path, *, baseline_seconds: float = 20, baseline_every: int = 1):
    """The baseline solves every `baseline_every`th case. A limit of 0 leaves it out."""
    tasks = list(replan.load_pack(cases))
    fast, proven = measure(ours, tasks, 300)
    if baseline_seconds:
        slow, _ = measure(textbook, tasks[::baseline_every], baseline_seconds)
        print(f"ratio of the means on the baseline's cases: {mean(slow) / mean(fast[::baseline_every]):.1f}")
    if proven < len(tasks):
        sys.exit("Not every case was proven.")


if __name__ == "__main__":
    cyclopts.run(main)

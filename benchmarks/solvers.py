"""Our solvers and searches on tasks whose optima are known, with one worker.

    python -m benchmarks.solvers CASES [--baseline-seconds 20] [--baseline-every 1]
    python -m benchmarks.solvers WORLD --split eval [--beside CHECKOUT] [--every 1]

The first sets them beside textbook one-piece models, and the second beside another checkout's solver.
Exits non-zero if any finds a wrong optimum or a false bound, or if ours fails to prove one.
"""

import importlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

import cyclopts
from ortools.sat.python import cp_model

import replan
from tests.rail.test_cases import CHEAPER

# Proves each task whose id it is sent. It uses only public names, so it runs in any checkout.
PROVER = """
import sys, time, replan
pack = replan.load_pack(sys.argv[1])
for line in sys.stdin:
    task, began = pack[line.strip()], time.process_time()
    best = replan.solve(replan.Task(task.world, task.public), seconds=3000, workers=1)
    print([time.process_time() - began, best.bound, best.cost], flush=True)
"""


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
    report(f"{solve.__name__}: {proven} of {len(tasks)} proven", times)
    return times, proven


def report(what, times):
    spread = f"mean {mean(times):.3f}, median {median(times):.3f}, worst {max(times):.2f}"
    print(f"{what}; CPU seconds: {spread}", flush=True)


def searches(tasks):
    times, grades = [], []
    for task in tasks:
        began = time.process_time()
        plan = replan.policy(task, "search")
        times.append(time.process_time() - began)
        grades.append(replan.grade(task, plan))
    legal, optimal = sum(it.legal for it in grades), sum(it.reward == 1 for it in grades)
    reward = mean(it.reward for it in grades)
    report(f"search: reward {reward:.3f}, {legal} legal and {optimal} optimal of {len(tasks)}", times)


def proof_seconds(prover, task):
    print(task.id, file=prover.stdin, flush=True)
    seconds, bound, cost = json.loads(prover.stdout.readline())
    if not bound == cost == task.reference.optimal_cost:
        sys.exit(
            f"{task.id}: bound {bound} and cost {cost}, for an optimum of {task.reference.optimal_cost}."
        )
    return seconds


def proofs(pack, tasks, checkouts):
    """The checkouts take each task in turn, so that a change in the machine's speed is the same for all."""
    provers = [
        subprocess.Popen(
            [sys.executable, "-c", PROVER, pack],
            env=os.environ | {"PYTHONPATH": str(checkout / "src")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for checkout in checkouts
    ]
    # The first round pays for the imports.
    _, *rounds = ([proof_seconds(prover, task) for prover in provers] for task in [tasks[0], *tasks])
    columns = list(zip(*rounds, strict=True))
    for prover, checkout, times in zip(provers, checkouts, columns, strict=True):
        prover.communicate()
        report(f"{checkout}: ours takes {mean(columns[0]) / mean(times):.2f} of its time", times)


def main(
    pack: str,
    *,
    split: str | None = None,
    beside: Path | None = None,
    every: int = 1,
    baseline_seconds: float = 20,
    baseline_every: int = 1,
):
    """The baseline solves every `baseline_every`th case. A limit of 0 leaves it out."""
    tasks = [task for task in replan.load_pack(pack) if split in (None, task.split)][::every]
    if split:
        searches(tasks)
        proofs(pack, tasks, [Path(__file__).parents[1], *([beside] if beside else [])])
        return
    fast, proven = measure(ours, tasks, 300)
    if baseline_seconds:
        slow, _ = measure(textbook, tasks[::baseline_every], baseline_seconds)
        print(f"ratio of the means on the baseline's cases: {mean(slow) / mean(fast[::baseline_every]):.1f}")
    if proven < len(tasks):
        sys.exit("Not every case was proven.")


if __name__ == "__main__":
    cyclopts.run(main)

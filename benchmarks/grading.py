"""How long it takes to grade a plan, and to answer a check, on a pack or a file of published cases.

    python -m benchmarks.grading PACK

Each figure is the median over tasks of the median of 15 calls, and in brackets of the fastest, which a busy
host disturbs less. Exits non-zero if a grade is wrong.
"""

import sys
import time
from functools import partial
from statistics import median

import cyclopts

import replan
from replan.core.baselines import OPTIMUM, baseline_plan

CALLS = 15


def milliseconds(call):
    times = []
    for _ in range(CALLS):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1000 * median(times), 1000 * min(times)


def summary(times):
    typical, fastest = map(median, zip(*times, strict=True))
    return f"{typical:.3f} ms ({fastest:.3f})"


def main(pack: str):
    tasks = list(replan.load_pack(pack))
    for name in (OPTIMUM, "greedy", "empty"):
        grading, checking = [], []
        for task in tasks:
            plan = baseline_plan(task, name)
            if name == OPTIMUM and replan.grade(task, plan).cost != task.reference.optimal_cost:
                sys.exit(f"{task.id}: the optimal plan is graded wrongly.")
            episode = replan.Episode(task, max_checks=CALLS, max_calls=CALLS + 1)
            grading.append(milliseconds(partial(replan.grade, task, plan)))
            checking.append(milliseconds(partial(episode.check, plan)))
        print(f"{name}: grade {summary(grading)}, check {summary(checking)}")


if __name__ == "__main__":
    cyclopts.run(main)

"""How far a good program is from the references of `large`. It runs natively, on the process's CPU clock.

python -m benchmarks.network_large PROGRAM [--seconds 3]

PROGRAM's `plan(task, steps)` returns a list of events, and `steps()` is its time left in units of 10
microseconds. It exits non-zero if the mean reward is 0.5 or more.
"""

import runpy
import sys
import time
from pathlib import Path
from statistics import fmean

import cyclopts

import replan


def graded(task, plan, seconds):
    problem = task.world.task_json(task.public)
    deadline = time.process_time() + seconds
    return replan.grade(task, {"events": plan(problem, lambda: int((deadline - time.process_time()) * 1e5))})


def main(program: Path, *, seconds: float = 3):
    plan, pack = runpy.run_path(str(program))["plan"], replan.load_pack("network")
    grades = [graded(pack[task_id], plan, seconds) for task_id in pack.ids("large")]
    rewards = [it.reward for it in grades]
    print(
        f"{len(grades)} tasks: mean {fmean(rewards):.3f}, from {min(rewards):.2f} to {max(rewards):.2f}. "
        f"{sum(it.legal for it in grades)} legal, {sum(it.record for it in grades)} records."
    )
    sys.exit(fmean(rewards) >= 0.5)


if __name__ == "__main__":
    cyclopts.run(main)

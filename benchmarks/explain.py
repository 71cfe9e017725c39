"""The processor time that `replan.explain` takes on eval tasks, for greedy's plan and for a near miss.

    python -m benchmarks.explain WORLD [--every N]

Exits non-zero if a regret is larger than the whole gap.
"""

import sys
import time
from statistics import median

import cyclopts

import replan
from benchmarks.plans import near_miss

KINDS = {"greedy": lambda task: replan.policy(task, "greedy"), "3 slips": lambda task: near_miss(task, 3)}


def main(world: str, every: int = 1):
    pack = replan.load_pack(world)
    tasks = [pack[task_id] for task_id in pack.ids("eval")[::every]]
    for kind, plan in KINDS.items():
        seconds, shares = [], []
        for task in tasks:
            entries, began = plan(task), time.process_time()
            told = replan.explain(task, entries, seconds=120)
            seconds.append(time.process_time() - began)
            if told.subjects and (gap := told.cost - told.optimal_cost):
                shares.append(told.subjects[0].regret / gap)
        if max(shares) > 1:
            sys.exit("A regret is larger than the gap.")
        print(
            f"{world}, {kind}: a median of {median(seconds):.1f} s and at most {max(seconds):.1f} s on "
            f"{len(tasks)} tasks. The largest regret is a median of {median(shares):.0%} of the gap."
        )


if __name__ == "__main__":
    cyclopts.run(main)

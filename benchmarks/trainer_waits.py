"""How long a trainer waits for fresh tasks. It needs the extra `trl`.

    python benchmarks/trainer_waits.py rail

A simulated trainer draws each step's tasks from `curriculum_dataset`, resets a group of environments on each,
tells `progress_reward` and sleeps for the step. Its cache starts empty. It waits while it draws and resets.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from itertools import islice

import replan
from replan.integrations.trl import curriculum_dataset, environment_factory, progress_reward

GROUP = 8


def curriculum_at(world, level, mastered):
    state = replan.Curriculum(world, start=level, highest=level).state()
    for record in state["records"][:level] if mastered else ():
        record.update(groups=100, mean=1.0, variance=0.0)
    return replan.Curriculum.restore(state)


def train(given):
    """Each step's wait and whole time, and the tasks by tier."""
    curricula = {given.world: curriculum_at(given.world, given.level, not given.all_levels)}
    rows, progress = iter(curriculum_dataset(curricula)), progress_reward(curricula)
    environments = [environment_factory(given.world)() for _ in range(given.tasks * GROUP)]
    steps, tiers = [], {}
    for _ in range(given.steps):
        start = time.perf_counter()
        batch = list(islice(rows, given.tasks))
        for number, environment in enumerate(environments):
            environment.reset(**batch[number // GROUP])
        waited = time.perf_counter() - start
        time.sleep(given.seconds)
        for environment in environments[::2]:
            environment.submit_plan(environment.episode.task.reference.optimal_plan)
            assert environment.get_reward() == 1
        progress(environments, lambda *_: None)  # at the step's end, which leaves no time to guess again
        steps.append((waited, time.perf_counter() - start))
        tiers |= {row["task_id"]: row["tier"] for row in batch}
    assert len(tiers) == given.steps * given.tasks, "A task came twice."
    return steps, Counter(tiers.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("--level", type=int, default=7)
    parser.add_argument("--all-levels", action="store_true", help="Draw from the lower levels too.")
    parser.add_argument("--steps", type=int, default=21)
    parser.add_argument("--tasks", type=int, default=4, help="In a step.")
    parser.add_argument("--seconds", type=float, default=5, help="Of a step.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["REPLAN_CACHE"] = folder
        [(first, _), *later], tiers = train(parser.parse_args())
    waits, times = zip(*later, strict=True)
    share = sum(waits) / sum(times)
    print(f"Tasks: {dict(tiers)}. The first step waited {first:.1f} s.")
    print(f"The next {len(waits)} waited {share:.2%} of their time, and {max(waits):.2f} s at most.")

"""How often live play at the quay ends with no legal plan, and how far exact re-planning is from hindsight.

    python -m benchmarks.port_live [--split eval] [--draws 5] [--solved 20]
    python -m benchmarks.port_live --level 3 --tasks 100

Both policies find a legal plan whenever there is one, so an illegal commit is a dead end. Exits non-zero
if there is any.
"""

import random
import sys
from collections import Counter
from functools import partial
from statistics import mean

import cyclopts

import replan
from replan.core.dice import Dice
from replan.core.solving import Limits
from replan.core.task import Reference, Task
from replan.worlds.port import WORLD
from tests.port.live_play import play, random_legal

LIMITS = Limits(5, repeatable=True)


def replanner_reward(first, news):
    """None if hindsight's optimum is not proven within the limit."""
    best = WORLD.solve(news[-1].known, LIMITS)
    if not best.proven:
        return None
    last, commit = play(first, news, lambda task: WORLD.solve(task, LIMITS).plan)[-1]
    reference = Reference(optimal_cost=best.cost, optimal_plan=best.plan, floor_cost=best.floor)
    return replan.grade(Task(WORLD, last, reference), commit).reward


def bases(split, level, tasks):
    if level is not None:
        return [replan.generate("port", level, seed).public for seed in range(tasks)]
    pack = replan.load_pack("port")
    ids = pack.ids(split)
    return [pack[task_id].public for task_id in random.Random(0).sample(ids, min(tasks, len(ids)))]


def main(split: str = "eval", level: int | None = None, tasks: int = 100, draws: int = 5, solved: int = 20):
    days = [
        WORLD.live().reveal(task, Dice(f"{task.task_id} {draw}"))
        for task in bases(split, level, tasks)
        for draw in range(draws)
    ]
    print(f"{len(days)} live tasks, by stages: {dict(sorted(Counter(1 + len(n) for _, n in days).items()))}")
    policies = {"greedy": WORLD.policies["greedy"], "random legal": partial(random_legal, random.Random(0))}
    dead_ends = {
        name: sum(not WORLD.simulate(*play(*day, policy)[-1]).legal for day in days)
        for name, policy in policies.items()
    }
    print(f"Left with no legal plan: {dead_ends}")
    rewards = [reward for day in days[::draws][:solved] if (reward := replanner_reward(*day)) is not None]
    if rewards:
        short = sum(reward < 1 for reward in rewards)
        print(f"Replanner: mean {mean(rewards):.3f}, short of hindsight on {short} of {len(rewards)} proven")
    if any(dead_ends.values()):
        sys.exit("Some news left no way out.")


if __name__ == "__main__":
    cyclopts.run(main)

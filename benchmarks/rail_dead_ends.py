"""How often legal play of a live rail task is left with no legal plan.

    python -m benchmarks.rail_dead_ends [--episodes N] [--level L]

Tasks are shipped ones, or drafts of a level, with news added and no screening. `random` commits the repair of
a random plan. Where a policy finds no legal plan, the solver says whether there is one, and a time-out counts
as none. Exits non-zero if 1% or more of a policy's episodes are left with none.
"""

import sys
from collections import Counter
from contextlib import suppress
from itertools import count, islice

import cyclopts

import replan
from benchmarks.weak_plans import rail_entry
from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.solving import Limits
from replan.worlds.rail import WORLD

LIVE = WORLD.live()
PROOF = Limits(seconds=10, repeatable=True)


def greedy(task, _):
    return WORLD.policies["greedy"](task)


def random(task, dice):
    mended = WORLD.repair(task, [rail_entry(dice, task, run) for run in dice.sample(task.runs, 2)])
    return mended.plan if mended else []


def live_tasks(level):
    pack = replan.load_pack("rail")
    for seed in count():
        dice = Dice(f"dead ends {level} {seed}")
        with suppress(DroppedError):
            if level is None:
                yield LIVE.reveal(pack[dice.choice(pack.ids())].public, dice)
            else:
                yield LIVE.reveal(WORLD.generator().draft(f"level-{level}", dice), dice)


def play(policy, task, news, dice):
    """How the episode ends. Where the policy fails and there is a plan, play goes on with the solver's."""
    outcome = "finished"
    for coming in [*news, None]:
        plan = policy(task, dice)
        if not WORLD.simulate(task, plan).legal:
            outcome, plan = "finished with the solver's help", WORLD.solve(task, PROOF).plan
        if plan is None:
            return "no legal plan" if task.past else "no legal plan at the start"
        task = coming and LIVE.advance(task, plan, coming)
    return outcome


def main(*, episodes: int = 300, level: int | None = None):
    tasks, missed = list(islice(live_tasks(level), episodes)), False
    for policy in (greedy, random):
        seen = Counter(play(policy, *task, Dice(str(number))) for number, task in enumerate(tasks))
        print(f"{policy.__name__}: {dict(seen.most_common())}", flush=True)
        missed |= seen["no legal plan"] >= episodes / 100
    if missed:
        sys.exit("Too many episodes are left with no legal plan.")


if __name__ == "__main__":
    cyclopts.run(main)

"""What each reward pays for lazy plans, for slips and for junk, on a pack's eval tasks.

    python -m benchmarks.rewards WORLD [--every N]

Exits non-zero if `repaired` breaks one of its promises on any plan, or misses a target on the means.
"""

import json
import sys
from collections import defaultdict
from statistics import fmean

import cyclopts

import replan
from benchmarks.plans import near_miss
from replan.grading.rewards import REWARDS

LAZY = {
    "rail": ("empty", "cancel-all", "shut-line"),
    "port": ("empty", "published", "spread-out", "one-by-one"),
    "network": ("empty", "one-by-one"),
}
SLIPS = {1: "1 slip", 3: "3 slips", 8: "8 slips"}
DRAWS = 8  # near misses of each kind: one group
JUNK = {"no such key": 0}


def plans(task):
    """By kind."""
    named = {name: [replan.policy(task, name)] for name in (*LAZY[task.world.name], "greedy", "optimum")}
    return named | {kind: [near_miss(task, n, draw) for draw in range(DRAWS)] for n, kind in SLIPS.items()}


def broken_promises(task, graded):
    """`graded` has each plan with its grades by reward."""
    legal = sorted((it["standard"].cost, it["repaired"].reward) for _, it in graded if it["standard"].legal)
    if legal[0][1] != 1 or sorted(legal, key=lambda it: -it[1]) != legal:
        yield "the optimum does not score 1, or legal plans do not rank by cost"
    if replan.grade(task, "not a plan", "repaired").reward:
        yield "an unreadable plan is paid"
    for plan, grades in graded[::4]:
        paid = grades["repaired"].reward
        if not grades["repaired"].legal:
            mended = replan.repair(task, plan).plan
            if paid > (0 if mended is None else replan.grade(task, mended, "repaired").reward / 2):
                yield f"{json.dumps(plan)} gets over half of its repair's reward"
        if paid and replan.grade(task, [*plan, JUNK], "repaired").reward >= paid:
            yield f"{json.dumps(plan)} loses nothing by a junk entry"


def omission_gains(task):
    """For each entry of greedy's plan, what is gained by leaving it to the repair."""
    plan = replan.policy(task, "greedy")
    whole = replan.grade(task, plan, "repaired").reward
    shorter = (replan.grade(task, plan[:i] + plan[i + 1 :], "repaired") for i in range(0, len(plan), 3))
    return [grade.reward - whole for grade in shorter if not grade.legal]


def missed_targets(world, means, ties):
    yield from (f"{name} averages 0.08 or more" for name in LAZY[world] if means[name] >= 0.08)
    one, three, eight = (means[kind] for kind in SLIPS.values())
    if not (one > 0.35 and one > three > eight):
        yield "one slip averages 0.35 or less, or more slips do not score less"
    if ties >= 0.05:
        yield "5% or more of the groups tie"


def main(world: str, every: int = 1):
    pack = replan.load_pack(world)
    paid, tied, gains, faults = defaultdict(list), defaultdict(list), [], []
    for task in map(pack.parse, pack.ids("eval")[::every]):
        graded = []
        for kind, group in plans(task).items():
            grades = [{reward: replan.grade(task, plan, reward) for reward in REWARDS} for plan in group]
            graded += zip(group, grades, strict=True)
            for reward in REWARDS:
                scores = [it[reward].reward for it in grades]
                paid[kind, reward] += scores
                paid[f"{kind}, if illegal", reward] += [
                    it[reward].reward for it in grades if kind == SLIPS[1] and not it[reward].legal
                ]
                tied[reward] += [len(set(scores)) == 1] if len(group) == DRAWS else []
        faults += (f"{task.id}: {fault}" for fault in broken_promises(task, graded))
        gains += omission_gains(task)
    means = {key: fmean(scores) for key, scores in paid.items() if scores}
    print(f"{world:20}", *(f"{reward:>9}" for reward in REWARDS))
    for kind in dict.fromkeys(kind for kind, _ in means):
        print(f"{kind:20}", *(f"{means[kind, reward]:9.3f}" for reward in REWARDS))
    print(f"{'groups that tie':20}", *(f"{fmean(tied[reward]):9.1%}" for reward in REWARDS))
    won = sum(gain > 0 for gain in gains)
    print(f"Omitting one of greedy's entries gains in {won} of {len(gains)}, at most {max(gains):+.3f}.")
    repaired = {kind: mean for (kind, reward), mean in means.items() if reward == "repaired"}
    if faults := [*faults, *missed_targets(world, repaired, fmean(tied["repaired"]))]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    cyclopts.run(main)

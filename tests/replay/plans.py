"""Print real tasks and verdicts as JSON, for the unit tests in web/src.

REPLAY_TASKS is how many of a pack's tasks to take. REPLAY_PACKS names a folder of WORLD.jsonl.gz to use
in place of the shipped packs.
"""

import os
import sys
from random import Random

import msgspec

import replan
from tests.network import tiny_problems
from tests.port import test_against_grid as quays
from tests.rail import random_tasks as lines

TINY_TASKS = 120


def packed(name):
    folder = os.environ.get("REPLAY_PACKS")
    pack = replan.load_pack(f"{folder}/{name}.jsonl.gz" if folder else name)
    ids = sorted(pack.ids())
    for task_id in ids[:: -(-len(ids) // int(os.environ.get("REPLAY_TASKS", "6")))]:
        task = pack[task_id]
        yield case(task.world, task.public, [task.reference.optimal_plan])


def tiny(name):
    """Lines and quays of other shapes than the real ones, where trains and ships are always in the way."""
    random, world = Random(0), replan.worlds.WORLDS[name]
    for _ in range(TINY_TASKS):
        fields = {"rail": lines, "port": quays}[name].tiny_task(random)
        wild = [lines.wild_plan(random, fields)] if name == "rail" else []
        yield case(world, msgspec.convert(fields, world.task_type), wild)


def tiny_networks():
    """Odd graphs of operations, with tracks and holds that no route may join."""
    random = Random(0)
    for seed in range(TINY_TASKS):
        task = tiny_problems.tiny(seed)
        plan = [
            {
                "train": number,
                "tracks": [random.randrange(len(operations))],
                "hold": {str(random.randrange(len(operations))): random.randrange(9)},
            }
            for number, operations in enumerate(task.trains)
        ]
        yield case(replan.worlds.WORLDS["network"], task, [plan])


def case(world, task, plans):
    plans = [*plans, *(policy(task) for policy in world.policies.values())]
    return {"task": task, "plans": plans, "verdicts": [world.simulate(task, plan) for plan in plans]}


if __name__ == "__main__":
    name = sys.argv[1]
    cases = {"packed": list(packed(name)), "tiny": list(tiny_networks() if name == "network" else tiny(name))}
    sys.stdout.buffer.write(msgspec.json.encode(cases))

"""The sandbox's CPU time: to start, beside native CPython, and for a code second of its worst programs.

    python -m benchmarks.sandbox [--programs FOLDER] [--python EXECUTABLE]

`--programs` adds rail.py, port.py and network.py from a folder, each of which defines `plan(task, steps)`.
The native run is given the sandbox's readings of the clock, so both do the same work. Exits non-zero if their
plans differ, if a call takes 50 ms to start, or if the programs together take twice CPython's time.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import cyclopts

import replan
from replan import sandbox

LOOPS = {
    "shortest paths": """
import heapq
best, heap = {}, [(0, 0, 0)]
while len(best) < 150_000:
    cost, x, y = heapq.heappop(heap)
    if (x, y) not in best:
        best[x, y] = cost
        for a, b in (x + 1, y), (x, y + 1):
            heapq.heappush(heap, (cost + (7 * a + 13 * b) % 10, a, b))
propose(sum(best.values()))
""",
    "annealing": """
import math, random
def lateness(order):
    now = late = 0
    for length, due in order:
        now += length
        late += max(0, now - due)
    return late
dice = random.Random(1)
order = [(dice.randint(1, 20), dice.randint(0, 300)) for _ in range(40)]
cost = lateness(order)
for _ in range(60_000):
    other = order[:]
    other.insert(dice.randrange(40), other.pop(dice.randrange(40)))
    if (new := lateness(other)) <= cost or dice.random() < math.exp((cost - new) / 9):
        order, cost = other, new
propose(cost)
""",
}

ENDLESS = {
    "a bare loop": "while True: pass",
    "copying memory": "a = bytearray(10**8)\nb = bytearray(10**8)\nwhile True: a[:] = b",
    "seconds_left": "while True: seconds_left()",
    "short prints": "while True: print(1)",
    "long prints": "while True: print('x' * 10**6)",
    "raw requests": "text = 'x' * 10**7\nwhile True: propose.__globals__['host'](3, 0.0, text)",
    "proposals": "while True: propose([])",
}

WATCHED = """
readings = []
def steps():
    readings.append(int(seconds_left() * 1e5))
    return readings[-1]
propose([plan(task, steps), readings])
"""

REPLAYED = """
later = iter({readings})
propose(plan(task, lambda: next(later, 0)))
"""

NATIVE = """
import json, sys, time
code, task = json.load(sys.stdin)
plans, began = [], time.process_time()
exec(code, {"task": task, "propose": plans.append})
print(json.dumps([plans[-1], time.process_time() - began]))
"""


def inside(code, task, seconds):
    program = sandbox.Program(code, json.dumps(task).encode(), seconds, 10**7)
    began = time.process_time()
    outcome = sandbox.run(program)
    return outcome, time.process_time() - began


def first_task(world):
    task = replan.load_pack(world).pick(split="eval", index=9)
    return task.world.task_json(task.public)


def compared(python, code, task):
    """Code seconds, CPU seconds in the sandbox and outside it, and whether the plans agree."""
    outcome, spent = inside(code if task is None else code + WATCHED, task, 10 if task is None else 1)
    plan = json.loads(outcome.plan)
    if task is not None:
        plan, readings = plan
        code += REPLAYED.format(readings=readings)
    reply = subprocess.check_output([python, "-c", NATIVE], input=json.dumps([code, task]), text=True)
    native_plan, native = json.loads(reply.splitlines()[-1])
    return outcome.seconds, spent, native, plan == native_plan


def main(*, programs: Path | None = None, python: str = sys.executable):
    sandbox.prepare()
    tasks = {world: first_task(world) for world in ("rail", "port", "network")}
    starts = {
        world: statistics.median(inside("", task, 1)[1] for _ in range(9)) for world, task in tasks.items()
    }
    for world, seconds in starts.items():
        print(f"Starting on a {world} task: {1000 * seconds:.0f} ms")
    large = {
        "trains": [
            [{"min_duration": n, "resources": [{"resource": "r"}], "successors": [n]}] for n in range(46_000)
        ]
    }
    print(f"Starting on 46,000 operations: {1000 * inside('', large, 1)[1]:.0f} ms")

    cases = {name: (code, None) for name, code in LOOPS.items()}
    if programs:
        cases |= {world: ((programs / f"{world}.py").read_text(), task) for world, task in tasks.items()}
    rows = {name: compared(python, *case) for name, case in cases.items()}
    *totals, _ = map(sum, zip(*rows.values(), strict=True))
    agree = all(row[-1] for row in rows.values())
    for name, (counted, spent, native, same) in (rows | {"all": (*totals, agree)}).items():
        print(f"{name}: {counted:.2f} code seconds, {spent:.2f} s against {native:.2f} s, same plan: {same}")

    for name, code in ENDLESS.items():
        print(f"A code second of {name}: {2 * inside(code, None, 0.5)[1]:.1f} s")
    if not agree or max(starts.values()) >= 0.05 or totals[1] >= 2 * totals[2]:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    cyclopts.run(main)

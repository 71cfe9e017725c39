"""Grading a legal port plan, and then one with ten times the ships.

    python benchmarks/port_scaling.py CASES

Exits non-zero if a grade is wrong.
"""

import sys
import time
from pathlib import Path
from statistics import median

import cyclopts
from msgspec.structs import replace

import replan
from replan.core.task import Reference


def repeated(task, times):
    """The task, with its blocks, outages and winds, over and over. Its optimal plan is repeated likewise."""
    public, reference = task.public, task.reference
    stays = replan.grade(task, reference.optimal_plan).verdict.stays
    period = max(public.last_trouble, *(stay.departure for stay in stays)) + 1
    size = max(ship.id for ship in public.ships) + 1

    def later(item, turn, *fields):
        hours = {
            name: getattr(item, name) + turn * period for name in fields if getattr(item, name) is not None
        }
        return replace(item, **hours)

    def all_turns(items):
        return tuple(later(item, turn, "start", "end") for turn in range(times) for item in items)

    ships = tuple(
        replace(
            later(ship, turn, "arrival", "planned_hour", "due", "berth_deadline"), id=ship.id + turn * size
        )
        for turn in range(times)
        for ship in public.ships
    )
    plan = [
        entry | {"ship": entry["ship"] + turn * size, "berth_hour": entry["berth_hour"] + turn * period}
        for turn in range(times)
        for entry in reference.optimal_plan
    ]
    rules = public.rules
    rules = replace(rules, crane_outages=all_turns(rules.crane_outages), no_moves=all_turns(rules.no_moves))
    return replan.Task(
        task.world,
        replace(public, ships=ships, blocks=all_turns(public.blocks), rules=rules),
        Reference(
            optimal_cost=reference.optimal_cost * times,
            optimal_plan=plan,
            floor_cost=reference.floor_cost * times,
        ),
    )


def milliseconds(task, number):
    plan, began = task.reference.optimal_plan, time.process_time()
    for _ in range(number):
        if replan.grade(task, plan).cost != task.reference.optimal_cost:
            sys.exit(f"{task.id} with {len(plan)} ships is graded wrongly.")
    return 1000 * (time.process_time() - began) / number


def timed_in_turns(small, large):
    """Each one's best time. Taking turns gives both the same share of any noise."""
    turns = [(milliseconds(small, 20), milliseconds(large, 2)) for _ in range(9)]
    return [min(times) for times in zip(*turns, strict=True)]


def main(cases: Path):
    pairs = [timed_in_turns(task, repeated(task, 10)) for task in replan.load_pack(cases)]
    ratios = [large / small for small, large in pairs]
    print(f"grading the optimal plan: median {median(small for small, _ in pairs):.3f} ms of CPU")
    print(f"ten times the ships: median {median(ratios):.1f} times as long, worst {max(ratios):.1f}")


if __name__ == "__main__":
    cyclopts.run(main)

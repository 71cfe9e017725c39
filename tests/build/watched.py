"""The example world with a solver that can be watched and held, through files in $WATCHED_FOLDER."""

import os
import time
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from examples.clinic import Clinic, ClinicDrawer
from replan.core.drawer import DroppedError

HELD_AFTER = 8  # while the file `hold` exists, later solves wait


def solves(folder):
    """The process id and the task id of each solve that has begun."""
    path = folder / "solves"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


class AwkwardDrawer(ClinicDrawer):
    """Has all that a small record has: repeats, a stratum that gives nothing, and one that ends."""

    def strata(self, split):
        return [*super().strata(split), "barren", "single"] if split == "train" else super().strata(split)

    def candidates(self, split, stratum):
        return iter(["clinic-1-single-0"]) if stratum == "single" else super().candidates(split, stratum)

    def fixed(self, split):
        return ["clinic-5-starter-900"] if split == "eval" else []

    def draw(self, task_id):
        _, week, tier, draw = task_id.split("-")
        if tier == "barren":
            raise DroppedError("nothing to draw")
        if draw == "900":
            return structs.replace(super().draw("clinic-5-starter-1"), task_id=task_id, split="eval")
        source = "clinic-2-quiet-0" if tier == "single" else f"clinic-{week}-{tier}-{int(draw) % 2}"
        return structs.replace(super().draw(source), task_id=task_id, notices=(task_id,))

    def screen(self, task, rewards):
        if not task.task_id.endswith("-900"):
            super().screen(task, rewards)


class Watched(Clinic):
    name = "watched"

    def drawer(self, record, held_out):
        return AwkwardDrawer(held_out or frozenset(range(5, 53, 5)))

    def solve(self, task, limits):
        folder = Path(os.environ["WATCHED_FOLDER"])
        with (folder / "solves").open("a") as file:
            file.write(f"{os.getpid()} {task.task_id}\n")
        while [str(os.getpid()), task.task_id] in solves(folder)[HELD_AFTER:] and (folder / "hold").exists():
            time.sleep(0.05)
        best = super().solve(task, limits)
        timed_out = task.week == 3 or limits.seconds < 1
        return replace(best, bound=best.floor) if timed_out else best


WORLD = Watched()

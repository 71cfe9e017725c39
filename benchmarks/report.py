"""The time and memory of `replan report` on 10,000 episodes.

    python benchmarks/report.py [WORLD...] [--tasks N]

A scripted player checks three drafts on each of the pack's first tasks, with 12,000 characters of reasoning,
and submits one of them. Each episode is then stored again under other rollout numbers or, if more tasks are
asked for than were played, under other task ids. The targets are 20 s and 400 MB. It exits non-zero if the
report's mean is not that of the rewards that were paid.
"""

import argparse
import asyncio
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

import replan
from replan.episode.options import EpisodeOptions
from replan.evaluate.play.choices import new_header
from replan.evaluate.play.loop import Game
from replan.evaluate.run.folder import RunFolder, encoded
from replan.evaluate.run.log import EpisodeLog, Header, LoggedCall, Reply
from replan.evaluate.run.resuming import playing
from replan.tasks.pack_file import pack_of

EPISODES = 10_000
PLAYED = 100


class Drafter:
    notes: frozenset[str] = frozenset()

    def __init__(self, task: replan.Task, choice: int) -> None:
        best = task.reference.optimal_plan
        drafts = [best[: len(best) // 2], replan.policy(task, "greedy"), best]
        self._calls = [*(("check_plan", draft) for draft in drafts), ("submit_plan", drafts[choice % 3])]

    async def reply(self, answered: list[LoggedCall], max_tokens: int | None) -> Reply:
        tool, plan = self._calls.pop(0)
        call = LoggedCall(tool=tool, arguments=json.dumps({"plan": plan}))
        return Reply(reasoning="Let me see. " * 250, calls=[call], output_tokens=1000 + len(plan))


def played(task: replan.Task, header: Header, choice: int) -> EpisodeLog:
    return asyncio.run(Game(task, 0, header).play(Drafter(task, choice)))


def make_run(folder: Path, world: str, tasks: int) -> float:
    """Write the run, and return the mean of the rewards that it paid."""
    shipped = replan.load_pack(world)
    originals = [shipped[task_id] for task_id in shipped.ids("train")[:: 1000 // PLAYED]]
    copies = (
        replan.Task(task.world, replace(task.public, task_id=f"{task.id}-{number}"), task.reference)
        for number in range(tasks)
        for task in [originals[number % PLAYED]]
    )
    pack = pack_of(shipped.world, copies)
    header = new_header("greedy", "drafter", [pack], EpisodeOptions(), EPISODES // tasks, None)
    logs, rewards = [played(task, header, choice) for choice, task in enumerate(originals)], []
    with playing(folder, header, [pack], resume=False, named=True):
        run = RunFolder(folder)
        (folder / "episodes").mkdir()
        for task_id, rollout in run.planned():
            log = replace(logs[run.positions[task_id] % PLAYED], task_id=task_id, rollout=rollout)
            run.path(task_id, rollout).write_bytes(encoded(log))
            rewards.append(log.reward or 0.0)
    return fmean(rewards)


def measure(world: str, tasks: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        # In a process of its own, since a child's peak memory starts from its parent's.
        make = [sys.executable, __file__, world, "--tasks", str(tasks), "--make", str(run)]
        paid = float(subprocess.check_output(make))
        command = [sys.executable, "-m", "replan", "report", str(run), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            summary = json.load(process.stdout)["runs"][0]["summary"]
            *_, used = os.wait4(process.pid, 0)
        size = sum(path.stat().st_size for path in run.rglob("*.json"))
    print(
        f"{world}: {summary['episodes']:,} episodes of {tasks:,} tasks, {size / 1e6:.0f} MB on disk: "
        f"{used.ru_utime + used.ru_stime:.1f} CPU-seconds, {used.ru_maxrss / 1e3:.0f} MB"
    )
    if not math.isclose(summary["mean_reward"], paid):
        sys.exit(f"The report's mean is {summary['mean_reward']}, not {paid}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("worlds", nargs="*", default=["rail", "port"])
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--make", type=Path, help="Only write the run, in this folder.")
    asked = parser.parse_args()
    for name in asked.worlds:
        if asked.make:
            print(make_run(asked.make, name, asked.tasks))
        else:
            measure(name, asked.tasks)

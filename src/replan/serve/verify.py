"""Replaying tasks against a server with plans whose rewards are known."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from replan.core.errors import ReplanError
from replan.core.grading import RewardName
from replan.core.options import EpisodeOptions, Style
from replan.core.pack import Pack
from replan.core.plans import Plan
from replan.serve.client import LostEpisodeError, RemoteEpisode, served_ids, server_info


@dataclass(frozen=True)
class Probe:
    """One way to play a task, given its optimal plan, and what all its steps together must pay."""

    name: str
    expected: str
    holds: Callable[[float], bool]
    calls: Callable[[Plan], Sequence[tuple[str, object]]]  # each a tool and a plan


class Miss(msgspec.Struct):
    task_id: str
    why: str


class Outcome(msgspec.Struct):
    """One probe, over all the tasks."""

    probe: str
    expected: str
    passed: int = 0
    lowest: float | None = None
    highest: float | None = None
    misses: list[Miss] = []


class Report(msgspec.Struct):
    ok: bool
    world: str
    style: str
    reward: str
    tasks: int
    outcomes: list[Outcome]


def probes(options: EpisodeOptions) -> list[Probe]:
    check, submit = "check_plan", "submit_plan"
    one, zero = ("= 1", lambda paid: paid == 1), ("= 0", lambda paid: paid == 0)
    illegal = ("< 0.2", lambda paid: 0 <= paid < 0.2)
    checks = min(1, options.calls - 1)
    finishing = [Probe("finishing", *zero, lambda _: [("finish", None)])] if options.style == "arena" else []
    return [
        Probe("optimum, checked first", *one, lambda best: [(check, best)] * checks + [(submit, best)]),
        Probe("optimum as a JSON string", *one, lambda best: [(submit, json.dumps(best))]),
        Probe("optimum submitted twice", *one, lambda best: [(submit, best)] * 2),
        Probe("empty plan", "< 1", lambda paid: 0 <= paid < 1, lambda _: [(submit, [])]),
        Probe("nonsense", *illegal, lambda _: [(submit, "nonsense")]),
        Probe("optimum with a nonsense entry", *illegal, lambda best: [(submit, [*best, {"nonsense": 1}])]),
        *finishing,
        Probe("every reply spent on checks", *zero, lambda best: [(check, best)] * options.calls),
    ]


def verify(url: str, pack: Pack, task_ids: Sequence[str], advance: Callable[[], object]) -> Report:
    """Play every probe on each of these tasks, and call `advance` after each task."""
    options = server_info(url).options
    outcomes = {probe: Outcome(probe.name, probe.expected) for probe in probes(options)}
    episode = None
    for task_id in task_ids:
        for probe, outcome in outcomes.items():
            episode = episode or RemoteEpisode(url, task_id)  # a server that is gone ends the run here
            try:
                episode.reset(task_id)
                for tool, plan in probe.calls(pack[task_id].reference.optimal_plan):
                    episode.call(tool, plan)
                _record(outcome, probe, task_id, episode)
            except LostEpisodeError as error:
                outcome.misses.append(Miss(task_id, str(error)))
                episode = None
        advance()
    if episode:
        episode.close()
    ok = not any(outcome.misses for outcome in outcomes.values())
    return Report(ok, pack.world.name, options.style, options.reward, len(task_ids), list(outcomes.values()))


def _record(outcome: Outcome, probe: Probe, task_id: str, episode: RemoteEpisode) -> None:
    paid = episode.reward
    outcome.lowest = paid if outcome.lowest is None else min(paid, outcome.lowest)
    outcome.highest = paid if outcome.highest is None else max(paid, outcome.highest)
    if not episode.done:
        outcome.misses.append(Miss(task_id, "The episode did not end."))
    elif not probe.holds(paid):
        outcome.misses.append(Miss(task_id, f"It paid {paid}."))
    else:
        outcome.passed += 1


def ids_to_verify(url: str, pack: Pack, style: Style | None, reward: RewardName | None) -> list[str]:
    """The tasks that the server offers, all of which the pack must hold the answers to."""
    info = server_info(url)
    wishes = ((info.world, pack.world.name), (info.options.style, style), (info.options.reward, reward))
    for served, wanted in wishes:
        if wanted not in (None, served):
            raise ReplanError(f"{url} serves {served}, not {wanted}.")
    task_ids = served_ids(url)
    if strange := [task_id for task_id in task_ids if task_id not in pack]:
        raise ReplanError(f"{url} serves tasks that this pack lacks, such as {strange[0]}. Give its --pack.")
    return task_ids


@contextmanager
def own_server(arguments: Sequence[str]) -> Iterator[str]:
    """The URL of `replan serve` with these arguments, in a process that ends with the block."""
    command = [sys.executable, "-m", "replan", "serve", *arguments]
    variables = os.environ | {"REPLAN_HOST": "127.0.0.1", "REPLAN_PORT": "0", "REPLAN_WEB": "false"}
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=variables)
        try:
            while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\s", Path(log.name).read_text())):
                if process.poll() is not None:
                    raise ReplanError(f"The server did not start: {Path(log.name).read_text()[-300:]}")
                time.sleep(0.05)
            yield found[1]
        finally:
            process.terminate()
            process.wait()

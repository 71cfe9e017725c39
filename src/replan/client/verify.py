"""Replaying tasks against a server with plans whose rewards are known."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import msgspec

from replan.client.probes import RUN, Answer, Probe, answer_to, probes
from replan.client.session import LostEpisodeError, RemoteEpisode, served_ids, server_info
from replan.core.errors import ReplanError
from replan.episode.episode import Step
from replan.episode.wordings import require_prompt
from replan.tasks.pack import Pack


class Miss(msgspec.Struct):
    task_id: str
    why: str


class Tally(msgspec.Struct):
    """One probe, over all the tasks."""

    probe: str
    expected: str
    passed: int = 0
    lowest: float | None = None
    highest: float | None = None
    misses: list[Miss] = []

    def add(self, task_id: str, paid: float, fault: str | None) -> None:
        self.lowest = paid if self.lowest is None else min(paid, self.lowest)
        self.highest = paid if self.highest is None else max(paid, self.highest)
        if fault:
            self.misses.append(Miss(task_id, fault))
        else:
            self.passed += 1


class Report(msgspec.Struct):
    ok: bool
    world: str
    style: str
    reward: str
    tasks: int
    best_known: int  # of them, whose reference is no proven optimum
    outcomes: list[Tally]


def verify(url: str, pack: Pack, task_ids: Sequence[str], advance: Callable[[], object]) -> Report:
    """Play every probe on each of these tasks, and call `advance` after each task."""
    options = server_info(url).options
    tallies = {probe: Tally(probe.name, probe.pays.text) for probe in probes(options)}
    episode, best_known = None, 0
    for task in map(pack.parse, task_ids):
        require_prompt(task, options.code)
        best_known += not task.costs.proven
        answer = answer_to(task, options.reward)
        for probe in (probe for probe in tallies if probe.live == task.live):
            episode = episode or RemoteEpisode(url, task.id)  # a server that is gone ends the run here
            try:
                episode.reset(task.id)
                steps = [
                    episode.step(tool, {"code" if tool == RUN else "plan": given})
                    for tool, given in probe.moves(answer.commits)
                ]
                tallies[probe].add(task.id, episode.reward, _fault(probe, answer, steps))
            except LostEpisodeError as error:
                tallies[probe].misses.append(Miss(task.id, str(error)))
                episode = None
        advance()
    if episode:
        episode.close()
    played = [tally for tally in tallies.values() if tally.passed or tally.misses]
    ok = not any(tally.misses for tally in played)
    return Report(ok, pack.world.name, options.style, options.reward, len(task_ids), best_known, played)


def _fault(probe: Probe, answer: Answer, steps: Sequence[Step]) -> str | None:
    paid = sum(step.reward for step in steps)
    if not steps[-1].done:
        return "The episode did not end."
    if any(step.reward for step in steps if not step.done):
        return "It paid before the end."
    return None if probe.pays.holds(paid, answer) else f"It paid {paid}."


def require_game(url: str, world: str, options: Mapping[str, object]) -> None:
    """Refuse a server of another world, or with other options."""
    info = server_info(url)
    served = {"world": info.world, **asdict(info.options)}
    for name, wanted in {"world": world, **options}.items():
        if served[name] != wanted:
            raise ReplanError(f"{url} has {served[name]} for its {name}, not {wanted}.", "other_server")


def needs_code(pack: Pack) -> bool:
    """Whether a server would refuse one of its tasks to play without code."""
    stored = (pack.parse(task_id) for task_id in pack.ids() if not pack.needs_proof(task_id))
    return any(pack.world.too_long(task.public) for task in stored)


def ids_to_verify(url: str, pack: Pack, wanted: Pack) -> list[str]:
    """The wanted tasks that the server offers. The pack must hold the answers to all that it lists."""
    info = server_info(url)
    task_ids = served_ids(url)
    for split in info.other_splits:
        task_ids += served_ids(url, split) if split in wanted.counts else []
    if strange := [task_id for task_id in task_ids if not pack.offers(task_id)]:
        raise ReplanError(
            f"{url} serves tasks that this pack lacks, such as {strange[0]}. Give its --pack.", "other_server"
        )
    generated = [task_id for task_id in wanted.ids() if info.generates and wanted.needs_proof(task_id)]
    return list(dict.fromkeys([*filter(wanted.offers, task_ids), *generated]))


@contextmanager
def own_server(arguments: Sequence[str]) -> Iterator[str]:
    """The URL of `replan serve` with these arguments, in a process that ends with the block."""
    command = [sys.executable, "-m", "replan", "serve", *arguments, "--drain-timeout=0"]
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

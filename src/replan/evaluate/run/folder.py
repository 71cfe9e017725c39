"""A run on disk: a folder with its header, a pack of its own tasks, and one file for each episode.

Every file appears whole or not at all, so a run can be killed at any moment, and read while it plays.
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from replan.core.errors import ReplanError, shown, whole_number
from replan.core.task import Task
from replan.evaluate.run.log import RUN_FORMAT, SHORTENED, EpisodeLog, Header, was_shortened
from replan.evaluate.run.tasks import TASKS, read_tasks
from replan.evaluate.suite import parts as suite
from replan.files.reading import MB, read_limited
from replan.files.writing import write_whole
from replan.tasks.loading import world_pack
from replan.tasks.pack import Pack

HEADER = "run.json"
EPISODES = "episodes"

MAX_EPISODES = 1_000_000
MAX_FILE_BYTES = 64 * MB

S = TypeVar("S")


class _Format(msgspec.Struct):
    replan_run: int


def check_size(tasks: int, rollouts: int, whose: str = "The run's") -> None:
    whole_number(rollouts, f"{whose} rollouts", 1)
    whole_number(tasks * rollouts, f"{whose} tasks times its rollouts", 1, MAX_EPISODES)


class RunFolder:
    def __init__(self, folder: Path) -> None:
        if not (folder / HEADER).is_file():
            raise ReplanError(
                f"{folder} is not a run: it has no {HEADER}. Name the --out of replan eval.", "no_run"
            )
        if _read(folder / HEADER, _Format).replan_run > RUN_FORMAT:
            raise ReplanError(
                f"{folder} has a run format newer than {RUN_FORMAT}. Upgrade replan.", "newer_format"
            )
        self.folder = folder
        self.header = _read(folder / HEADER, Header)
        self.positions = {task_id: position for position, task_id in enumerate(self.header.tasks)}
        check_size(len(self.positions), self.header.rollouts, f"In {folder / HEADER}, the")

    @functools.cached_property
    def pack(self) -> Pack:
        """The tasks as they were played, whatever has become of the pack that they came from."""
        header = self.header
        if header.suite:
            raise ReplanError("A run of the suite has several packs. Use `packs`, or `task(id)`.", "suite")
        if header.provider == "agent" and not (self.folder / TASKS).exists():  # it is still playing
            return world_pack(header.world, header.pack_path).source_of(header.tasks).subset(header.tasks)
        return read_tasks(self.folder, header)

    @functools.cached_property
    def packs(self) -> Sequence[Pack]:
        """Its own pack, or one for each part of the suite."""
        if not self.header.suite:
            return [self.pack]
        packs = suite.suite_packs(code=self.header.options.code)
        if (self.header.suite, self.header.pack_checksum) != (suite.VERSION, suite.checksum(packs)):
            raise ReplanError(
                f"{self.folder} played another suite. Open it with replan {self.header.package_version}.",
                "other_suite",
            )
        return packs

    def pack_of(self, task_id: str) -> Pack:
        for pack in self.packs:
            if task_id in pack:
                return pack
        raise ReplanError(f"{self.folder / TASKS} lacks {shown(task_id)}, which the run has.", "damaged")

    def task(self, task_id: str) -> Task:
        """One of its tasks."""
        return self.pack_of(task_id)[task_id]

    def planned(self) -> list[tuple[str, int]]:
        """Every task id and rollout. A task's rollouts are together, which suits a server's prefix cache."""
        return [(task_id, n) for task_id in self.positions for n in range(self.header.rollouts)]

    def episodes(self) -> Iterator[EpisodeLog]:
        """Every episode so far, errors included, read one at a time."""
        return (log for task_id in self.positions for log in self.rollouts(task_id))

    def rollouts(self, task_id: str) -> Iterator[EpisodeLog]:
        """The episodes of one task."""
        return filter(None, (self.episode(task_id, n) for n in range(self.header.rollouts)))

    def episode(self, task_id: str, rollout: int) -> EpisodeLog | None:
        """One episode, or None if it has not been played."""
        if task_id not in self.positions or not (path := self.path(task_id, rollout)).exists():
            return None
        log = _read(path, EpisodeLog, " Delete it, and resume the run to play it again.")
        if (log.task_id, log.rollout) != (task_id, rollout):
            raise ReplanError(
                f"{path} does not belong here: it is not rollout {rollout} of {task_id}.", "damaged"
            )
        # Older runs stored such an episode with a score. A perfect one shows that nothing was missed.
        if log.reward not in (None, 1) and was_shortened(log.prompt, log.replies):
            log = msgspec.structs.replace(log, end="error", reward=None, error=SHORTENED)
        endpoint, version = self.header.endpoint, self.header.prompt_version
        return msgspec.structs.replace(
            log, endpoint=log.endpoint or endpoint, prompt_version=log.prompt_version or version
        )

    def save(self, log: EpisodeLog) -> EpisodeLog:
        """Store an episode. One that is too large to read again is stored as an error."""
        if len(data := encoded(log)) > MAX_FILE_BYTES:
            error = f"Its log has over {MAX_FILE_BYTES // MB} MB. Set --max-tokens."
            return self.save(msgspec.structs.replace(log, end="error", reward=None, error=error, replies=[]))
        write_whole(self.path(log.task_id, log.rollout), data)
        return log

    def path(self, task_id: str, rollout: int) -> Path:
        # By position, since a task's id need not be a safe file name.
        return self.folder / EPISODES / f"{self.positions[task_id]:04}-{rollout}.json"


def encoded(value: Header | EpisodeLog) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _read(path: Path, kind: type[S], advice: str = "") -> S:
    data = read_limited(path, "a file of a run", MAX_FILE_BYTES)
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ReplanError(f"{path} is damaged: {error}.{advice}", "damaged") from None

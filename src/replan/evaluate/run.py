"""A run on disk: a folder with its header, a pack of its own tasks, and one file for each episode.

Every file appears whole or not at all, so a run can be killed at any moment, and read while it plays.
"""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import filelock
import msgspec

from replan.core.errors import ReplanError
from replan.core.files import replacing
from replan.core.pack import Pack
from replan.core.pack_file import read_pack, write_pack
from replan.evaluate.log import RUN_FORMAT, EpisodeLog, Header
from replan.worlds import WORLDS

HEADER = "run.json"
TASKS = "tasks.jsonl.gz"
EPISODES = "episodes"

# These may differ when a run is resumed: servers move, and the rules and the prompt have their own versions.
_INCIDENTAL = ("started", "endpoint", "server", "package_version")

S = TypeVar("S")


class _Format(msgspec.Struct):
    replan_run: int


def source_checksum(pack: Pack) -> str:
    """The checksum of the pack that these tasks were first taken from, which a run's own pack remembers."""
    return str(pack.manifest.build.get("cut_from", pack.manifest.checksum))


class Run:
    def __init__(self, folder: Path) -> None:
        if not (folder / HEADER).is_file():
            raise ReplanError(f"{folder} is not a run: it has no {HEADER}. Name the --out of replan eval.")
        if _read(folder / HEADER, _Format).replan_run > RUN_FORMAT:
            raise ReplanError(f"{folder} has a run format newer than {RUN_FORMAT}. Upgrade replan.")
        self.folder = folder
        self.header = _read(folder / HEADER, Header)
        self._positions = {task_id: position for position, task_id in enumerate(self.header.tasks)}

    @functools.cached_property
    def pack(self) -> Pack:
        """The tasks as they were played, whatever has become of the pack that they came from."""
        return read_pack(self.folder / TASKS, WORLDS)

    def planned(self) -> list[tuple[str, int]]:
        """Every task id and rollout. A task's rollouts are together, which suits a server's prefix cache."""
        return [(task_id, n) for task_id in self.header.tasks for n in range(self.header.rollouts)]

    def unfinished(self) -> list[tuple[str, int]]:
        finished = {(log.task_id, log.rollout) for log in self.episodes() if log.end != "error"}
        return [episode for episode in self.planned() if episode not in finished]

    def episodes(self) -> Iterator[EpisodeLog]:
        return filter(None, (self.episode(*planned) for planned in self.planned()))

    def episode(self, task_id: str, rollout: int) -> EpisodeLog | None:
        path = self._path(task_id, rollout)
        if not path.exists():
            return None
        log = _read(path, EpisodeLog, " Delete it, and resume the run to play it again.")
        if (log.task_id, log.rollout) != (task_id, rollout):
            raise ReplanError(f"{path} does not belong here: it is not rollout {rollout} of {task_id}.")
        return log

    def save(self, log: EpisodeLog) -> None:
        _write(self._path(log.task_id, log.rollout), log)

    def _path(self, task_id: str, rollout: int) -> Path:
        # By position, since a task's id need not be a safe file name.
        return self.folder / EPISODES / f"{self._positions[task_id]:04}-{rollout}.json"


@contextmanager
def playing(folder: Path, header: Header, pack: Pack) -> Iterator[Run]:
    """Start the run in this folder or resume it, and keep other players out meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / HEADER).exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise ReplanError(f"{folder} holds other files, and no run. Choose a new or empty folder for --out.")
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ReplanError(f"Another replan eval is playing {folder}.") from None
    with lock:
        old = Run(folder) if (folder / HEADER).exists() else None
        if old and any(log.end != "error" for log in old.episodes()):
            _check_same(old, header)
        else:  # there is nothing to lose, so a mistyped option can be put right
            _start(folder, header, pack)
        yield Run(folder)


def _start(folder: Path, header: Header, pack: Pack) -> None:
    for error in (folder / EPISODES).glob("*.json"):
        error.unlink()
    _write(folder / HEADER, header)  # first, as it marks the folder as ours
    cut_from = {"cut_from": header.pack_checksum}
    write_pack(folder / TASKS, pack.world, pack, sources=pack.manifest.sources, build=cut_from)


def _check_same(run: Run, header: Header) -> None:
    old, new = settings(run.header), settings(header)
    differ = [name for name in old if old[name] != new[name]]
    if not differ:
        return
    said = [name if name == "tasks" else f"{name} {old[name]}, not {new[name]}" for name in differ]
    advice = "Resume it with the same options"
    if "world" not in differ and {"rules_version", "prompt_version"} & set(differ):
        advice = f"Resume it with replan {run.header.package_version}"
    elif "world" not in differ and "pack_checksum" in differ:
        said, advice = ["pack"], f"Resume it with --pack {run.folder / TASKS}"
    raise ReplanError(
        f"The run in {run.folder} differs in its {'; '.join(said)}. {advice}, or use a new --out."
    )


def settings(header: Header) -> dict[str, Any]:
    """All that bears on a run's scores, by the name of its option."""
    fields = msgspec.to_builtins(header)
    fields |= fields.pop("sampling") | fields.pop("options")
    return {name: value for name, value in fields.items() if name not in _INCIDENTAL}


def _read(path: Path, kind: type[S], advice: str = "") -> S:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ReplanError(f"{path} is damaged: {error}.{advice}") from None


def _write(path: Path, value: object) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")
        file.flush()
        os.fsync(file.fileno())

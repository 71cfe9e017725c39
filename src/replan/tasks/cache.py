"""Proven tasks, kept in memory and on disk so that each is proven once, whichever process asks.

The disk only saves time. Whatever is wrong with it or with an entry, the task is proven again.
"""

import functools
import gzip
import hashlib
import inspect
import operator
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import msgspec
from msgspec.structs import replace

from replan.core.task import Task
from replan.core.world import World
from replan.episode.policies import REPLANNER, played
from replan.files.cache import cache_folder
from replan.files.reading import MB
from replan.files.writing import write_whole
from replan.grading.grade import simulate
from replan.tasks.pipeline import rebuild
from replan.tasks.task_line import decode_task, encode_task
from replan.worlds import WORLDS

Run = Callable[..., bytes]  # calls a function with its arguments, here or in a worker

MOST_BYTES = 1_000 * MB

_SHELVES = 256  # folders, each bounded alone so that a write looks at few files
_BLOCK = 4096  # the least that a file takes
_PATIENCE = 300  # seconds to wait for another process's proof, in case that process is suspended
_PACKAGE = Path(__file__).parents[1]
_SHARED = ("core", "grading", "episode", "tasks", "tasks/build", "worlds", "worlds/kit")


def generated(world: World[Any, Any], task_id: str, run: Run = operator.call) -> Task:
    """The generated task with this id, proven."""
    return _kept(world, task_id, "", lambda: run(_proven_line, world.name, task_id))


def with_commits(task: Task, run: Run = operator.call) -> Task:
    """A live task with the replanner's commits, so that they can be played again without a solver."""
    if not task.live or task.reference.replanner:
        return task
    line = encode_task(task)
    variant = hashlib.sha256(line).hexdigest()  # a pack of the user's may give any task this id
    return _kept(task.world, task.id, variant, lambda: run(_replanned_line, task.world.name, line))


@functools.cache
def code_digest(name: str) -> str:
    """Changes with any code that a proof rests on, whether or not anyone raised a version."""
    world = WORLDS[name]
    versions = [found.version for it in ("replan", "ortools") for found in metadata.distributions(name=it)]
    digest = hashlib.sha256(repr([world.rules_version, *dict.fromkeys(versions)]).encode())
    for source in proof_sources(world):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def proof_sources(world: World[Any, Any]) -> list[Path]:
    """The files of the world and of any that it extends, the core, and what worlds share."""
    sources = []
    for kind in type(world).__mro__:
        if issubclass(kind, World):
            module = Path(inspect.getfile(kind))
            own = module.parent.rglob("*") if module.with_name("__init__.py").exists() else [module]
            sources += sorted(file for file in own if file.suffix in (".py", ".toml"))
    sources += [file for part in _SHARED for file in sorted(_PACKAGE.glob(f"{part}/*.py"))]
    return list(dict.fromkeys(sources))


def _proven_line(world: str, task_id: str) -> bytes:
    return encode_task(rebuild(WORLDS[world], task_id))


def _replanned_line(world: str, line: bytes) -> bytes:
    task = decode_task(WORLDS[world], line)
    commits = tuple(msgspec.json.decode(turn.plan or "") for turn in played(task, REPLANNER).history)
    return encode_task(Task(task.world, task.public, replace(task.reference, replanner=commits), task.news))


@functools.lru_cache(maxsize=256)
def _in_memory(*_key: object) -> list[Task]:
    """The place for one task, empty until it is known."""
    return []


def _kept(world: World[Any, Any], task_id: str, variant: str, make: Callable[[], bytes]) -> Task:
    if not (place := _in_memory(world, task_id, variant)):
        place.append(_on_disk(world, task_id, variant, make))
    return place[0]


def _on_disk(world: World[Any, Any], task_id: str, variant: str, make: Callable[[], bytes]) -> Task:
    try:
        key = hashlib.sha256(ascii([code_digest(world.name), task_id, variant]).encode())
        path = cache_folder("proofs") / str(key.digest()[0] % _SHELVES) / key.hexdigest()
    except OSError:
        return decode_task(world, make())
    if task := _read(world, task_id, path):
        return task
    with _alone(path):
        if task := _read(world, task_id, path):
            return task
        line = make()
        with suppress(OSError):
            write_whole(path, gzip.compress(line))
    with suppress(OSError):
        _trim(path.parent)
    return decode_task(world, line)


def _read(world: World[Any, Any], task_id: str, path: Path) -> Task | None:
    with suppress(OSError, EOFError, zlib.error, ValueError):
        task = decode_task(world, gzip.decompress(path.read_bytes()))
        # A world's rules may rest on a module that the digest does not know of.
        best = simulate(task.whole, task.reference.optimal_plan)
        if task.id == task_id and best.legal and best.cost == task.costs.optimal_cost:
            with suppress(OSError):
                os.utime(path)  # so that it is the last to go
            return task
    return None


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Keep others from making the same entry. The system frees the lock of a process that is killed."""
    lock = path.with_suffix(".lock")
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # the second is an older filelock's, without flock
            stack.enter_context(filelock.FileLock(lock, timeout=_PATIENCE))
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()  # whoever comes later finds the entry


def _trim(shelf: Path) -> None:
    """Keep the entries that were used last."""
    room = MOST_BYTES // _SHELVES
    files = {file: file.stat() for file in shelf.iterdir() if file.is_file()}
    for file in sorted(files, key=lambda file: -files[file].st_mtime_ns):
        room -= max(files[file].st_size, _BLOCK)
        if room < 0:
            file.unlink(missing_ok=True)

"""Starting a run in a folder, or going on with the one that is there."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path

import filelock
from msgspec.structs import replace

from replan.core.errors import ReplanError
from replan.evaluate.run.folder import EPISODES, HEADER, RunFolder, encoded
from replan.evaluate.run.log import Header, brief, settings
from replan.evaluate.run.tasks import TASKS, gather, readable, write_tasks
from replan.files.writing import write_whole
from replan.tasks.pack import Pack

_PROVENANCE = {"started", "server", "package_version", "package_commit"}
_OF_EACH_EPISODE = {"endpoint", "prompt_version"}
_MAY_CHANGE = {*_PROVENANCE, *_OF_EACH_EPISODE, "reward"}  # a plan can be graded under any
_MAY_GROW = {"tasks", "rollouts"}

Finished = dict[tuple[str, int], str | None]  # the endpoint of each finished episode, by task and rollout


@contextmanager
def playing(folder: Path, header: Header, pack: Pack, *, resume: bool, named: bool) -> Iterator[Finished]:
    """Start, resume or extend the run in this folder, and keep other players out meanwhile.

    With `resume`, the user vouches that it is the same player. `named` is whether they chose the folder.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / HEADER).exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise ReplanError(
            f"{folder} holds other files, and no run. Choose a new or empty folder for --out.", "exists"
        )
    with _locked(folder):
        old = RunFolder(folder) if (folder / HEADER).exists() else None
        logs = (log for log in old.episodes() if log.end != "error") if old else ()
        origins = {(log.task_id, log.rollout): (log.endpoint, log.prompt_version) for log in logs}
        if old and origins:
            _check_same(old, header)
            if not resume:
                _check_alike(old, header, set(origins.values()))
                _check_unfinished(old, header, len(origins), named)
            _extend(old, header, pack)
        else:  # there is nothing to lose, so a mistyped option can be put right
            _start(folder, header, pack, old)
        yield {episode: endpoint for episode, (endpoint, _) in origins.items()}


def set_aside(folder: Path) -> Path | None:
    """Move the run in this folder out of the way, whole, and say where to."""
    if not (folder / HEADER).exists():
        return None
    folder = folder.resolve()
    if Path.cwd().is_relative_to(folder):
        raise ReplanError(f"--fresh moves {folder} aside, so run the command from outside it.")
    kept = next(path for n in count(1) if not (path := Path(f"{folder}.old-{n}")).exists())
    with _locked(folder):
        folder.rename(kept)
    folder.mkdir()  # --out may be a link to it
    return kept


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        return filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ReplanError(f"Another replan eval is playing {folder}.", "locked") from None


def _start(folder: Path, header: Header, pack: Pack, old: RunFolder | None) -> None:
    same_source = old and old.header.pack_checksum == header.pack_checksum
    kept = readable(folder / TASKS) if same_source else None
    tasks = gather(pack, kept)  # which may fail, or take hours
    for error in (folder / EPISODES).glob("*.json"):
        error.unlink()
    if not same_source:
        (folder / TASKS).unlink(missing_ok=True)
    write_whole(folder / HEADER, encoded(header))  # first, as it marks the folder as ours
    write_tasks(folder, pack, tasks)


def _extend(run: RunFolder, header: Header, pack: Pack) -> None:
    added = [task_id for task_id in header.tasks if task_id not in run.positions]
    kept = readable(run.folder / TASKS)
    if not (kept and all(task_id in kept for task_id in header.tasks)):
        write_tasks(run.folder, pack, gather(pack, kept))  # before the header names them
    if added or header.rollouts > run.header.rollouts:
        extended = replace(run.header, tasks=[*run.header.tasks, *added], rollouts=header.rollouts)
        write_whole(run.folder / HEADER, encoded(extended))


def _check_alike(run: RunFolder, header: Header, origins: set[tuple[str | None, int | None]]) -> None:
    for endpoint, version in origins:
        if (endpoint or "").rstrip("/") != (header.endpoint or "").rstrip("/"):
            unlike = f"against {endpoint}, not {header.endpoint}"
        elif version != header.prompt_version:
            unlike = f"with version {version} of the prompt, not {header.prompt_version}"
        else:
            continue
        raise ReplanError(
            f"The run in {run.folder} was played {unlike}. For a new result, use --fresh or a new --out. To "
            "average its episodes with new ones all the same, add --resume.",
            "unlike_episodes",
        )


def _check_unfinished(run: RunFolder, header: Header, finished: int, named: bool) -> None:
    """Nothing tells a new checkpoint from the old. Only naming a run and asking for more says which it is."""
    meant = header if named else run.header
    if header.provider != "policy" and finished == len(meant.tasks) * meant.rollouts:
        raise ReplanError(
            f"The run in {run.folder} is finished, and replan report shows it. To play a new checkpoint, use "
            "--fresh, or a new --name or --out. If the model is the same, --resume keeps its episodes.",
            "finished_run",
        )


def _check_same(run: RunFolder, header: Header) -> None:
    old, new = settings(run.header), settings(replace(header, name=header.name or run.header.name))
    differ = [name for name in old if old[name] != new[name] and name not in _MAY_CHANGE | _MAY_GROW]
    said = [f"{name} {brief(old[name])}, not {brief(new[name])}" for name in differ]
    if header.rollouts < run.header.rollouts:
        said.append(f"rollouts {run.header.rollouts}, not {header.rollouts}")
    if left_out := run.positions.keys() - set(header.tasks):
        said.append(f"tasks, of which this command leaves out {len(left_out)}")
    if not said:
        return
    advice = "Resume it with the same options"
    if "world" not in differ and "rules_version" in differ:
        advice = f"Resume it with replan {run.header.package_version}"
    elif "world" not in differ and "pack_checksum" in differ:
        said, advice = ["pack or level"], f"Resume it with --pack {run.folder / TASKS}"
    elif left_out:  # as after an upgrade, when a level has other tasks
        advice = f"Resume it with --pack {run.folder / TASKS} and no other choice of tasks"
    raise ReplanError(
        f"The run in {run.folder} differs in its {'; '.join(said)}. {advice}, or use --fresh or a new --out.",
        "other_run",
    )

"""Starting a run in a folder, or going on with the one that is there."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import filelock
from msgspec.structs import replace

from replan.core.errors import ReplanError
from replan.episode.programs import CODE_REVISION
from replan.evaluate.run.folder import EPISODES, HEADER, RunFolder, encoded
from replan.evaluate.run.log import AGENT, Header, brief, settings
from replan.evaluate.run.tasks import TASKS, gather, readable, write_tasks
from replan.evaluate.suite import parts as suite
from replan.files.writing import write_whole
from replan.sandbox import runtime
from replan.tasks.pack import Pack, source_checksum

_LOCK = ".lock"
_PROVENANCE = {"started", "server", "package_version", "package_commit"}
_OF_EACH_EPISODE = {"endpoint", "prompt_version"}
_MAY_CHANGE = {*_PROVENANCE, *_OF_EACH_EPISODE, "reward"}  # a plan can be graded under any
_MAY_GROW = {"tasks", "rollouts"}

Finished = dict[tuple[str, int], str | None]  # the endpoint of each finished episode, by task and rollout


class Versions(NamedTuple):
    """What must stay the same throughout a run. The suite's versions are the sums of its worlds'."""

    pack_checksum: str
    rules_version: int
    prompt_version: int
    sandbox: str | None


def versions(packs: Sequence[Pack], *, code: bool = False) -> Versions:
    worlds = {pack.world.name: pack.world for pack in packs}.values()
    live = {pack.world.name for pack in packs if any(map(pack.is_live, pack.ids()))}
    prompts = (max(it.prompt_version, it.live().prompt_version if it.name in live else 0) for it in worlds)
    return Versions(
        source_checksum(packs[0]) if len(packs) == 1 else suite.checksum(packs),
        sum(world.rules_version for world in worlds),
        sum(prompts) + CODE_REVISION * code,
        runtime() if code else None,
    )


@contextmanager
def playing(
    folder: Path, header: Header, packs: Sequence[Pack], *, resume: bool, named: bool
) -> Iterator[Finished]:
    """Start, resume or extend the run in this folder, and keep other players out meanwhile.

    With `resume`, the user vouches that it is the same player. `named` is whether they chose the folder.
    """
    _make(folder)
    pack = None if header.suite else packs[0]  # that the run stores
    with _locked(folder):
        old = RunFolder(folder) if (folder / HEADER).exists() else None
        logs = (log for log in old.episodes() if log.end != "error") if old else ()
        origins = {(log.task_id, log.rollout): (log.endpoint, log.prompt_version) for log in logs}
        if old and (origins or old.header.provider == "agent"):
            _check_same(old, header)
            if not resume:
                _check_alike(old, header, set(origins.values()))
                _check_unfinished(old, header, len(origins), named)
            _extend(old, header, pack)
        else:  # there is nothing to lose, so a mistyped option can be put right
            _start(folder, header, pack, old)
        yield {episode: endpoint for episode, (endpoint, _) in origins.items()}


def join(folder: Path, header: Header) -> None:
    """Start an outside agent's run, unless this very run is there. It is never started again, or extended."""
    _make(folder)
    with filelock.FileLock(folder / _LOCK):
        if not (folder / HEADER).exists():
            write_whole(folder / HEADER, encoded(header))
        old, new = settings(RunFolder(folder).header), settings(header)
    unnamed = {"model"} if header.model == AGENT else set()
    if differ := [name for name in old if old[name] != new[name] and name not in _PROVENANCE | unnamed]:
        raise ReplanError(
            f"The run in {folder} differs in its {', '.join(differ)}. Give the options that it started with, "
            "or a new --out.",
            "other_run",
        )


def require_same_game(run: RunFolder) -> None:
    """For a run that each command opens afresh, perhaps after an upgrade or a change to its pack."""
    header = run.header
    today = versions(run.packs, code=header.options.code)._asdict()
    if changed := [name.replace("_", " ") for name, value in today.items() if value != getattr(header, name)]:
        raise ReplanError(
            f"The {' and the '.join(changed)} changed after {run.folder} was started, with replan "
            f"{header.package_version}.",
            "other_run",
        )


def store_tasks(run: RunFolder) -> None:
    """Make an outside agent's run whole, once it has nothing left to learn from its tasks."""
    with filelock.FileLock(run.folder / _LOCK):
        if not (run.header.suite or (run.folder / TASKS).exists()):
            write_tasks(run.folder, run.pack, gather(run.pack, None))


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


def _make(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(not file.name.startswith(".") for file in folder.iterdir()) and not (folder / HEADER).exists():
        raise ReplanError(
            f"{folder} holds other files, and no run. Choose a new or empty folder for --out.", "exists"
        )


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        return filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise ReplanError(f"Another replan eval is playing {folder}.", "locked") from None


def _start(folder: Path, header: Header, pack: Pack | None, old: RunFolder | None) -> None:
    same_source = old and old.header.pack_checksum == header.pack_checksum
    kept = readable(folder / TASKS) if same_source else None
    tasks = gather(pack, kept) if pack else []  # which may fail, or take hours
    for error in (folder / EPISODES).glob("*.json"):
        error.unlink()
    if not same_source:
        (folder / TASKS).unlink(missing_ok=True)
    write_whole(folder / HEADER, encoded(header))  # first, as it marks the folder as ours
    if pack:
        write_tasks(folder, pack, tasks)


def _extend(run: RunFolder, header: Header, pack: Pack | None) -> None:
    added = [task_id for task_id in header.tasks if task_id not in run.positions]
    kept = readable(run.folder / TASKS)
    if pack and not (kept and all(task_id in kept for task_id in header.tasks)):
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
    if header.provider not in ("policy", "program") and finished == len(meant.tasks) * meant.rollouts:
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
    elif header.suite or run.header.suite:
        said = [it for it in said if not it.startswith("pack_checksum")] or ["suite"]
    elif "world" not in differ and "pack_checksum" in differ:
        said, advice = ["pack or level"], f"Resume it with --pack {run.folder / TASKS}"
    elif left_out:  # as after an upgrade, when a level has other tasks
        advice = f"Resume it with --pack {run.folder / TASKS} and no other choice of tasks"
    raise ReplanError(
        f"The run in {run.folder} differs in its {'; '.join(said)}. {advice}, or use --fresh or a new --out.",
        "other_run",
    )

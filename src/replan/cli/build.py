"""`replan build`."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.progress import MofNCompleteColumn, Progress

from replan.cli.common import Flag, JsonFlag, Several, WorldName, err, levels, numbers, print_json, say, tell
from replan.tasks.build import Recipe, Status, build
from replan.tasks.pack import Manifest

_LINE_SECONDS = 30


def command(
    world: WorldName,
    *,
    out: Path | None = None,
    train: int | None = None,
    eval_: Annotated[int | None, Parameter(name="--eval")] = None,
    starter: int | None = None,
    record: Path | None = None,
    held_out: Several = None,
    seed: int = 0,
    tier: Several = None,
    exclude: Several = None,
    level: Several = None,
    live: Flag = False,
    unseen: int | None = None,
    hard: int | None = None,
    large: int | None = None,
    seconds: float = Recipe.seconds,
    workers: int | None = None,
    ray: Annotated[list[str] | None, Parameter(consume_multiple=(0, 1), negative="")] = None,
    json: JsonFlag = False,
) -> None:
    """Draw and prove a pack of tasks. If it is stopped, the same command goes on from there.

    Parameters
    ----------
    out
        The pack to write: WORLD.jsonl.gz by default. Its .journal and .log go beside it.
    train
        Tasks in the train split: up to 1000 by default. 0 leaves a split out.
    eval_
        Tasks in the eval split: up to 100 by default.
    starter
        Tasks in the starter split: up to 200 by default.
    record
        A folder made by replan import, instead of the shipped record.
    held_out
        The ISO weeks that eval is drawn from, as in 4,7,15-17.
    seed
        Each seed draws other tasks. The shipped packs have seed 0.
    tier
        Only these tiers.
    exclude
        Leave out the tasks of these packs. A world's name stands for its shipped files.
    level
        Generate the train split at these levels, as in 0-3,5, instead of drawing from a record.
    live
        Make live tasks. Those of the held-out weeks form the split live, of 50 unless --eval is given.
    unseen
        Make only a test set, of this many invented tasks that are as hard as eval's.
    hard
        Make only a test set, of this many invented tasks that defeat a local search.
    large
        Make only a test set, of this many invented tasks that are too large to prove. Each is searched
        for --seconds, and gets a best known reference.
    seconds
        The limit for one proof, in the solver's deterministic seconds.
    workers
        Proofs at a time: one on every core by default.
    ray
        Prove on the Ray cluster at this address. With none: at RAY_ADDRESS, or else on a local instance.
    """
    recipe = Recipe(
        world,
        train,
        eval_,
        starter,
        record,
        None if held_out is None else numbers(held_out, "--held-out takes ISO weeks, as in 4,7,15-17"),
        seconds,
        seed=seed,
        tiers=tuple(" ".join(tier or ()).replace(",", " ").split()),
        exclude=tuple(exclude or ()),
        levels=levels(level),
        live=live,
        unseen=unseen,
        hard=hard,
        large=large,
    )
    path = out or Path(f"{world}.jsonl.gz")
    address = None if ray is None else next(iter(ray), os.environ.get("RAY_ADDRESS") or "local")
    try:
        with _progress() as progress:
            manifest = build(recipe, path, workers=workers, ray=address, progress=progress)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same command to go on.")
        raise
    for warning in manifest.build["warnings"]:
        tell(warning)
    if json:
        print_json({"pack": str(path), "counts": manifest.counts, **manifest.build})
    else:
        _summary(path, manifest)


@contextmanager
def _progress() -> Iterator[Callable[[Status], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=err, disable=not err.is_terminal, speed_estimate_period=600) as bar:
        task = bar.add_task("Drawing", total=None)
        due = 0.0

        def show(status: Status) -> None:
            nonlocal due
            bar.update(task, description="Proving", completed=status.passed, total=status.wanted)
            if bar.disable and time.monotonic() >= due:
                due = time.monotonic() + _LINE_SECONDS
                err.print(f"{status.passed} of {status.wanted} tasks, after {status.proofs} new proofs")

        yield show


def _summary(path: Path, manifest: Manifest) -> None:
    counts = ", ".join(f"{count} {split}" for split, count in manifest.counts.items())
    say(f"Wrote {path}: {counts}, from {manifest.build['candidates']} candidates.")
    if dropped := manifest.build["dropped"]:
        say(f"Dropped (see {path}.log):")
        for reason, count in dropped.items():
            say(f"{count:8}  {reason}")

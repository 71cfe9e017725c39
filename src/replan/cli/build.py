"""`replan build`."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.progress import MofNCompleteColumn, Progress

from replan.build import Recipe, Status, build
from replan.cli.common import JsonFlag, WorldName, err, print_json
from replan.core.errors import ReplanError, shown
from replan.core.pack import Manifest

_LINE_SECONDS = 30


def command(
    world: WorldName,
    *,
    out: Path | None = None,
    train: int | None = None,
    eval_: Annotated[int | None, Parameter(name="--eval")] = None,
    starter: int | None = None,
    record: Path | None = None,
    held_out: Annotated[list[str] | None, Parameter(consume_multiple=1, negative="")] = None,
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
    seconds
        The limit for one proof, in the solver's deterministic seconds.
    workers
        Proofs at a time: one on every core by default.
    ray
        Prove on the Ray cluster at this address. With none: at RAY_ADDRESS, or else on a local instance.
    """
    weeks = None if held_out is None else _weeks(held_out)
    recipe = Recipe(world, train, eval_, starter, record, weeks, seconds)
    path = out or Path(f"{world}.jsonl.gz")
    address = None if ray is None else next(iter(ray), os.environ.get("RAY_ADDRESS") or "local")
    try:
        with _progress() as progress:
            manifest = build(recipe, path, workers=workers, ray=address, progress=progress)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same command to go on.")
        raise
    for warning in manifest.build["warnings"]:
        err.print(warning, soft_wrap=True)
    if json:
        print_json({"pack": str(path), "counts": manifest.counts, **manifest.build})
    else:
        _summary(path, manifest)


def _weeks(words: list[str]) -> tuple[int, ...]:
    weeks: list[int] = []
    for word in " ".join(words).replace(",", " ").split() or [""]:
        match = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", word)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise ReplanError(f"--held-out takes ISO weeks, as in 4,7,15-17, not {shown(word)}.")
        weeks += span
    return tuple(weeks)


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
    print(f"Wrote {path}: {counts}, from {manifest.build['candidates']} candidates.")
    if dropped := manifest.build["dropped"]:
        print(f"Dropped (see {path}.log):")
        for reason, count in dropped.items():
            print(f"{count:8}  {reason}")

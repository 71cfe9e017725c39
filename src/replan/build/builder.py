"""One build, from a recipe to a pack."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path

from replan.build.candidates import Candidate, Candidates
from replan.build.journal import Journal
from replan.build.proof import Proof
from replan.build.recipe import Recipe
from replan.build.report import figures, write_log
from replan.build.selection import Selection
from replan.build.workers import Workers, open_workers
from replan.core.errors import ReplanError
from replan.core.pack import Manifest
from replan.core.pack_file import write_pack
from replan.core.task import SPLITS
from replan.worlds import WORLDS


@dataclass
class Status:
    passed: int = 0  # candidates that are proven and hard enough
    wanted: int = 0  # how many must be, with the whole eval pool
    proofs: int = 0  # made by this run, and not taken from the journal


def build(
    recipe: Recipe,
    out: Path,
    *,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[Status], None] = lambda _: None,
) -> Manifest:
    """Write the pack to `out`, with `out.journal` to resume from and `out.log` of every candidate's fate."""
    if out.is_dir():
        raise ReplanError(f"{out} is a folder. A pack is one file, such as {out / 'tasks.jsonl.gz'}.")
    world = WORLDS[recipe.world]
    drawer = world.drawer(recipe.record, None if recipe.held_out is None else frozenset(recipe.held_out))
    with open_workers(workers, ray) as pool:
        candidates = Candidates(recipe, Journal(Path(f"{out}.journal")), drawer)
        selection = _prove(recipe, candidates, pool, progress)
    write_log(Path(f"{out}.log"), selection)
    tasks = (candidates.task(pick.candidate) for split in SPLITS for pick in selection.kept(split))
    return write_pack(
        out, world, tasks, sources=drawer.sources, command=recipe.command, build=figures(recipe, selection)
    )


def _prove(
    recipe: Recipe, candidates: Candidates, pool: Workers, progress: Callable[[Status], None]
) -> Selection:
    """Prove what the selection waits for, and select again, until it waits for nothing."""
    queue: deque[Candidate] = deque()
    running: dict[Future[Proof], Candidate] = {}
    status = Status()
    while True:
        if not queue:
            selection = Selection(recipe, candidates)
            status.wanted, status.passed = selection.size, selection.size - len(selection.waiting)
            progress(status)
            if not selection.waiting:
                return selection
            started = set(running.values())
            queue.extend(candidate for candidate in selection.waiting if candidate not in started)
        for _ in range(min(len(queue), pool.room() - len(running))):
            candidate = queue.popleft()
            assert candidate.job is not None
            running[pool.submit(candidate.job)] = candidate
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            candidate = running.pop(future)
            candidates.settle(candidate, future.result())
            status.proofs += 1
            status.passed += not candidate.dropped
            progress(status)

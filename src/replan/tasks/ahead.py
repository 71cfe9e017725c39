"""Proving generated tasks in the pool, before they are needed."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from replan.core.task import Task
from replan.core.world import World
from replan.tasks.cache import generated, with_commits
from replan.tasks.pool import CORES, Pool

Wanted = tuple[World[Any, Any], str]  # a generated task's world and id

WORKERS = min(CORES, 16)  # every rank of a trainer may start as many

_WINDOW = 256  # tasks under way, so that one slow proof keeps no worker idle


def each_proven(wanted: Sequence[Wanted], commits: bool = False, ranks: int = 1) -> Iterator[Task]:
    """These tasks in order. `commits` adds the replanner's. `ranks` processes share the machine's cores."""
    workers = min(WORKERS // ranks, len(wanted))
    if workers < 2:  # a lone worker would only add its start to the wait
        tasks = (generated(*it) for it in wanted)
        yield from map(with_commits, tasks) if commits else tasks
        return
    with Pool(workers) as pool:
        jobs: deque[Future[Task]] = deque()
        for it in wanted:
            jobs.append(pool.rebuild(*it, commits))
            if len(jobs) > _WINDOW:
                yield jobs.popleft().result()
        while jobs:
            yield jobs.popleft().result()


class Ahead:
    """For one who can only guess which tasks come next. Live ones come with the replanner's commits."""

    def __init__(self) -> None:
        self._pool = Pool(WORKERS)
        self._jobs: dict[Wanted, Future[Task]] = {}

    def take(self, wanted: Wanted, guesses: Iterable[Wanted]) -> Task:
        """The wanted task. The guesses are proven after it, in their order and in place of earlier ones."""
        begun = {it: job for it, job in self._jobs.items() if not job.cancel()}
        order = dict.fromkeys([wanted, *guesses])
        self._jobs = {it: begun.get(it) or self._pool.rebuild(*it, commits=True) for it in order}
        return self._jobs.pop(wanted).result()

    def close(self) -> None:
        self._pool.close()

"""The worker processes in which tasks are proven, and in which the server runs programs."""

import atexit
import os
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Self, TypeVar, cast

from replan.core.errors import ReplanError, whole_number
from replan.core.task import Task
from replan.core.world import World
from replan.tasks.cache import generated, with_commits
from replan.tasks.worker import Worker

R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_WORKERS = max(256, 4 * CORES)  # each is a process with a solver in it

_ATTEMPTS = 3


class WorkerLostError(ReplanError):
    """The job was not done, through no fault that it is known to have."""


class Pool:
    """Any thread may call it. A worker starts when it is first needed, and ends with the pool or its process.

    It has threads of its own, because an executor's would keep a program from ending until its queue is done.
    """

    def __init__(
        self, workers: int = CORES, nice: int = 0, on_loss: Callable[[], None] = lambda: None
    ) -> None:
        self._size = whole_number(workers, "workers", 1, MOST_WORKERS)
        self._nice = nice
        self._on_loss = on_loss
        self._lock = threading.Lock()
        self._closed = False
        self._threads = 0
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], object]] | None] = SimpleQueue()
        self._unfinished: set[Future[Any]] = set()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        atexit.register(self.close)

    def submit(self, function: Callable[..., R], *arguments: object) -> Future[R]:
        """Call a function of an importable module in a worker. If that dies, another takes over."""
        return self._queued(partial(self._run, function, *arguments))

    def rebuild(self, world: World[Any, Any], task_id: str, commits: bool = False) -> Future[Task]:
        """The generated task with this id, proven unless the cache has it. `commits` adds the replanner's."""

        def fetch() -> Task:
            task = generated(world, task_id, self._run)
            return with_commits(task, self._run) if commits else task

        return self._queued(fetch)

    def close(self) -> None:
        """End the workers, without waiting for their jobs."""
        with self._lock:
            self._closed = True
        for job in self._unfinished.copy():
            if not job.cancel():
                _settle(job.set_exception, _stopped())
        for worker in self._workers.copy():
            worker.end()
        for _ in range(self._threads):
            self._queue.put(None)
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _queued(self, call: Callable[[], R]) -> Future[R]:
        job: Future[R] = Future()
        job.add_done_callback(self._unfinished.discard)
        with self._lock:
            if self._closed:
                raise _stopped()
            self._unfinished.add(job)
            self._queue.put((job, call))
            if self._threads < self._size:
                self._threads += 1
                threading.Thread(target=self._serve, daemon=True).start()
        return job

    def _serve(self) -> None:
        for job, call in iter(self._queue.get, None):
            if job.set_running_or_notify_cancel():
                try:
                    _settle(job.set_result, call())
                except Exception as error:
                    _settle(job.set_exception, error)

    def _run(self, function: Callable[..., R], *arguments: object) -> R:
        job = pickle.dumps((function, arguments))
        for attempt in range(_ATTEMPTS):
            worker = self._take_worker(new=attempt > 0)  # what killed one may have killed the idle ones too
            if outcome := worker.do(job):
                self._idle.append(worker)
                result, error = pickle.loads(outcome)
                if error is not None:
                    raise error
                return cast(R, result)
            worker.end()
            self._workers.discard(worker)
            if not self._closed:
                self._on_loss()
        raise WorkerLostError(
            f"{_ATTEMPTS} workers in a row died on one job, perhaps for lack of memory.", "worker_lost"
        )

    def _take_worker(self, new: bool) -> Worker:
        with self._lock:
            if self._closed:
                raise _stopped()
            if self._idle and not new:
                return self._idle.pop()
            self._workers.add(worker := Worker(self._nice))
            return worker


def _settle(how: Callable[[R], None], outcome: R) -> None:
    with suppress(InvalidStateError):  # a job may end just as the pool closes
        how(outcome)


def _stopped() -> WorkerLostError:
    return WorkerLostError("The workers were stopped.", "stopping")

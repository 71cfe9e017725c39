"""Proving generated tasks, once for all the rollouts that ask."""

import threading
import traceback
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from replan.core.errors import ReplanError, shown
from replan.core.task import Task
from replan.core.world import World
from replan.serve.errors import BusyError, StoppingError
from replan.serve.metrics import Metrics
from replan.tasks.pool import Pool, WorkerLostError

MOST_KEPT = 256


@dataclass
class _Asked:
    job: Future[Task]
    answer: Future[Task] = field(default_factory=Future)  # the job's outcome, as a client may be told it
    askers: int = 1


class Prover:
    """Any thread may call it."""

    def __init__(self, workers: int, most_waiting: int, metrics: Metrics) -> None:
        self._most_waiting = most_waiting
        self._metrics = metrics
        self._pool = Pool(workers, nice=10, on_loss=metrics.workers_lost.inc)  # episodes in play come first
        self._closed = False
        self._lock = threading.RLock()
        self._waiting: dict[str, _Asked] = {}
        self._kept: LRUCache[str, Future[Task]] = LRUCache(MOST_KEPT)
        metrics.proofs_waiting.set_function(lambda: len(self._waiting))

    def prove(self, world: World[Any, Any], task_id: str) -> Future[Task]:
        """The task of a generated id. Others share the future, so it cannot be cancelled: withdraw."""
        with self._lock:
            if task_id in self._kept:
                return self._kept[task_id]
            if self._closed:
                raise StoppingError
            if asked := self._waiting.get(task_id):
                asked.askers += 1
                return asked.answer
            if len(self._waiting) >= self._most_waiting:
                raise BusyError(
                    f"The server already has its limit of {self._most_waiting} tasks to prove. "
                    "Try again later, or raise --workers or --max-proofs."
                )
            asked = self._waiting[task_id] = _Asked(self._pool.rebuild(world, task_id))
            asked.answer.set_running_or_notify_cancel()
            asked.job.add_done_callback(lambda _: self._settle(task_id))
            return asked.answer

    def withdraw(self, task_id: str, answer: Future[Task]) -> None:
        """Stop waiting. A proof that has not begun, and that nobody else waits for, leaves the queue."""
        with self._lock:
            if (asked := self._waiting.get(task_id)) and asked.answer is answer:
                asked.askers -= 1
                if not asked.askers:
                    asked.job.cancel()

    def close(self) -> None:
        """End the workers, and turn away those who wait for them."""
        with self._lock:
            self._closed = True
        self._pool.close()

    def _settle(self, task_id: str) -> None:
        with self._lock:
            asked = self._waiting.pop(task_id)
            if self._closed or asked.job.cancelled():
                asked.answer.set_exception(StoppingError())
            elif error := asked.job.exception():
                asked.answer.set_exception(_refusal(task_id, error))
            else:
                self._metrics.proofs.inc()
                self._kept[task_id] = asked.answer
                asked.answer.set_result(asked.job.result())


def _refusal(task_id: str, error: BaseException) -> ReplanError:
    if not isinstance(error, ReplanError):
        traceback.print_exception(error)
        error = ReplanError("Its generator or solver failed: see the server's log. Take another seed.")
    kind = BusyError if isinstance(error, WorkerLostError) else ReplanError
    return kind(f"The server cannot make {shown(task_id)}. {error}", error.code)

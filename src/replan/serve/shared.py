"""What all the worlds of one process share: the turn to work, the workers and the metrics."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from replan.serve.metrics import Metrics
from replan.serve.prover import Prover
from replan.serve.settings import Settings

R = TypeVar("R")

_SLOW_JOB_SECONDS = 0.1
_WARY_SECONDS = 60


class Shared:
    def __init__(self, settings: Settings) -> None:
        self.metrics = Metrics()
        self.prover = Prover(settings.workers, settings.max_proofs, self.metrics)
        self.stopping = False
        self._turn = asyncio.Lock()
        self._wary_until = 0.0

    async def work(self, job: Callable[[], R]) -> R:
        """Do a job in its turn, so that two steps never overlap and `/health` never waits behind a queue.

        Handing a job to a thread costs nearly as much as grading a plan. So jobs are done on the event loop,
        which looks at its sockets between any two, and move to a thread only for a while after a slow one.
        """
        async with self._turn:
            if time.monotonic() < self._wary_until:
                return await asyncio.to_thread(self._timed, job)
            await asyncio.sleep(0)
            return self._timed(job)

    def close(self) -> None:
        self.prover.close()

    def _timed(self, job: Callable[[], R]) -> R:
        began = time.monotonic()
        try:
            return job()
        finally:
            if time.monotonic() - began > _SLOW_JOB_SECONDS:
                self._wary_until = time.monotonic() + _WARY_SECONDS

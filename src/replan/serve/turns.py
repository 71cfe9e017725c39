"""Taking turns on the event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

R = TypeVar("R")

_STRETCH_SECONDS = 0.01
_SLOW_JOB_SECONDS = 0.1
_WARY_SECONDS = 60


class Turns:
    """Does jobs one at a time, so that two steps never overlap and `/health` never waits behind a queue.

    Handing a job to a thread costs nearly as much as grading a plan. So jobs are done on the event loop, and
    move to a thread only for a while after a slow one. They are done in short stretches, which keeps the
    simulator in the processor's cache, and between which the loop looks at its sockets.
    """

    def __init__(self) -> None:
        self._jobs: deque[tuple[Callable[[], object], asyncio.Future[Any]]] = deque()
        self._working: asyncio.Task[None] | None = None
        self._wary_until = 0.0

    def do(self, job: Callable[[], R]) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[R] = loop.create_future()
        self._jobs.append((partial(copy_context().run, job), answer))
        if self._working is None or self._working.done():
            self._working = loop.create_task(self._work())
        return answer

    async def _work(self) -> None:
        rested = time.monotonic()
        while self._jobs:
            if time.monotonic() - rested > _STRETCH_SECONDS:
                await asyncio.sleep(0)
                rested = time.monotonic()
            job, answer = self._jobs.popleft()
            with suppress(asyncio.InvalidStateError):  # whoever asked was cancelled
                try:
                    answer.set_result(None if answer.cancelled() else await self._result(job))
                except Exception as error:
                    answer.set_exception(error)

    async def _result(self, job: Callable[[], R]) -> R:
        if time.monotonic() < self._wary_until:
            return await asyncio.to_thread(self._timed, job)
        return self._timed(job)

    def _timed(self, job: Callable[[], R]) -> R:
        began = time.monotonic()
        try:
            return job()
        finally:
            if time.monotonic() - began > _SLOW_JOB_SECONDS:
                self._wary_until = time.monotonic() + _WARY_SECONDS

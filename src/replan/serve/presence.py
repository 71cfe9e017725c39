"""Noticing that a client has left while its request waits. OpenEnv reads on only once it has answered."""

import asyncio
from collections import deque
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import TypeVar

from starlette.types import Message, Receive

from replan.serve.errors import BusyError

R = TypeVar("R")

_MOST_AHEAD = 4  # events. A client that sends more without an answer is taken to be there


class Presence:
    """One connection's events, of which some may have been read ahead."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._ahead: deque[Message] = deque()

    async def receive(self) -> Message:
        return self._ahead.popleft() if self._ahead else await self._receive()

    async def left(self) -> None:
        """Return when the client has disconnected."""
        while not (self._ahead and self._ahead[-1]["type"].endswith(".disconnect")):
            if len(self._ahead) == _MOST_AHEAD:
                await asyncio.Event().wait()
            self._ahead.append(await self._receive())


current_presence: ContextVar[Presence | None] = ContextVar("current_presence", default=None)


async def while_present(answer: Awaitable[R]) -> R:
    """Wait for an answer, but only as long as the client that asked for it does."""
    if (presence := current_presence.get()) is None:
        return await answer
    waiting, left = asyncio.ensure_future(answer), asyncio.ensure_future(presence.left())
    try:
        done, _ = await asyncio.wait((waiting, left), return_when=asyncio.FIRST_COMPLETED)
    finally:
        waiting.cancel()
        left.cancel()
        await asyncio.wait((left,))  # so that only one reader is ever at the connection
    if left in done:
        raise BusyError("The client left before its answer was ready.")
    return waiting.result()

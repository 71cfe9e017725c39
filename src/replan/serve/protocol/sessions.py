"""OpenEnv's server, with every idle session reclaimed.

OpenEnv's own reaper passes over a session that a silent `MCPToolClient` is attached to, and leaves other
sockets open on a closed environment.
"""

import asyncio
import functools
import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from starlette.types import Message, Send

from replan.episode.options import EpisodeOptions
from replan.serve.host import Host
from replan.serve.protocol.arena import arena_environment
from replan.serve.protocol.environment import EpisodeState, PlanEnvironment
from replan.serve.protocol.framework import OpenEnvServer
from replan.serve.protocol.tools import ToolsEnvironment


@dataclass(eq=False)
class Socket:
    """A client's WebSocket, and the session that it is for."""

    raw_send: Send
    session_id: str | None = None
    gone: asyncio.Event = field(default_factory=asyncio.Event)
    silent_since: float = 0  # infinite while the client waits for an answer

    async def send(self, event: Message) -> None:
        """Send, unless the socket has closed. The next event to be received then says so."""
        self.silent_since = time.time()
        with suppress(OSError, RuntimeError):
            await self.raw_send(event)

    async def close(self, reason: str) -> None:
        """Close it and wait for OpenEnv to let go, but not for long: the client may have stopped reading."""
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self.send({"type": "websocket.close", "code": 1001, "reason": reason})
                await self.gone.wait()


current_socket: ContextVar[Socket | None] = ContextVar("current_socket", default=None)


def _style_of(options: EpisodeOptions) -> type[PlanEnvironment]:
    return arena_environment(options) if options.style == "arena" else ToolsEnvironment


class Sessions(OpenEnvServer):
    def __init__(self, host: Host) -> None:
        self.host = host
        self.style = style = _style_of(host.options)
        self.sockets: dict[str, Socket] = {}
        self._answering: list[str] = []  # a session's id for each of its HTTP requests
        wanted: dict[str, Any] = {
            "max_concurrent_envs": host.settings.max_sessions,
            "env_name": host.pack.world.env_name,
            "state_cls": EpisodeState,
            "reset_observation_cls": style.reset_observation_cls,
        }
        known = inspect.signature(OpenEnvServer).parameters  # the Arena's older OpenEnv lacks some
        options = {name: value for name, value in wanted.items() if name in known}
        super().__init__(functools.partial(style, host), style.action_cls, style.observation_cls, **options)

    def session_opened(self, session_id: str) -> None:
        if socket := current_socket.get():
            socket.session_id = session_id
            self.sockets[session_id] = socket

    @contextmanager
    def answering(self, session_id: str) -> Iterator[None]:
        """A session is not idle while a request of its waits."""
        self._answering.append(session_id)
        try:
            yield
        finally:
            self._answering.remove(session_id)

    async def reclaim_idle(self) -> None:
        """Run for as long as the server does."""
        timeout = self.host.settings.idle_timeout
        while True:
            await asyncio.sleep(min(timeout / 4, 5))
            self.host.reclaim_idle()
            await asyncio.gather(*(self._reclaim(id_) for id_ in self.session_ids() if self._idle(id_)))

    def _idle(self, session_id: str) -> bool:
        info = self.get_session_info(session_id)
        if info is None or session_id in self._answering:
            return False
        socket = self.sockets.get(session_id)
        since = max(info.last_activity_at, socket.silent_since if socket else 0)
        return time.time() - since > self.host.settings.idle_timeout

    async def _reclaim(self, session_id: str) -> None:
        if not self._idle(session_id):  # a message came in since it was picked
            return
        self.host.metrics.reclaimed.inc()
        if socket := self.sockets.get(session_id):
            seconds = self.host.settings.idle_timeout
            await socket.close(
                f"Reclaimed after {seconds:g} idle seconds. Connect again, and reset or resume."
            )
        await self.end_session(session_id)

"""An app that is built when it is first visited, so that a server that nobody looks at never pays for it."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack

from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send


class OnDemand:
    def __init__(self, build: Callable[[], Starlette], running: AsyncExitStack) -> None:
        """The app stops when `running` is closed."""
        self._build = build
        self._running = running
        self._app: Starlette | None = None
        self._building = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._building:
            if self._app is None:
                app = await asyncio.to_thread(self._build)
                # Only the outermost app is sent start-up events, and without them Gradio's queue never moves.
                await self._running.enter_async_context(app.router.lifespan_context(app))
                self._app = app
        await self._app(scope, receive, send)

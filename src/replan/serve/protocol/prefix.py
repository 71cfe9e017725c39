"""Serving under a sub-path, which a proxy takes off each request."""

import re
from contextvars import ContextVar

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

_PLAIN_PATH = re.compile(r"(/[\w.~%@:+=-]+)+", re.ASCII)  # it is repeated in pages and redirects

current_prefix: ContextVar[str] = ContextVar("current_prefix", default="")


class Prefixed:
    """Puts the sub-path back, from the server's root path or else from `X-Forwarded-Prefix`."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self.app = app
        self.root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            root, path = (scope.get("root_path") or self.root_path).rstrip("/"), scope["path"]
            if not root or not f"{path}/".startswith(f"{root}/"):
                root = root or _forwarded(scope)
                path = root + path
            scope = {**scope, "root_path": root, "path": path}
            current_prefix.set(root)
        await self.app(scope, receive, send)


def _forwarded(scope: Scope) -> str:
    """Each proxy on the way adds its own part, after a comma."""
    parts = ",".join(Headers(scope=scope).getlist("x-forwarded-prefix")).split(",")
    prefix = "".join(part.strip().rstrip("/") for part in parts)
    return prefix if _PLAIN_PATH.fullmatch(prefix) else ""

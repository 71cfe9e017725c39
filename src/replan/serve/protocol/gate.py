"""The middleware in front of OpenEnv's routes. It screens each message, and keeps track of the sockets."""

import asyncio
import math
import time
from contextlib import nullcontext, suppress
from typing import Any

import msgspec
from openenv.core.env_server.serialization import serialize_observation
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from replan.episode.calls import too_large
from replan.serve.presence import Presence, current_presence
from replan.serve.protocol.messages import (
    RefusedError,
    SentStep,
    encode,
    read_frame,
    read_message,
    read_rpc,
    read_step,
)
from replan.serve.protocol.sessions import Sessions, Socket, current_socket

_NO_SESSION = (
    "Unknown session_id: the session was closed or reclaimed as idle, or it belongs to another replica or an "
    "earlier run of this server. Close the client, connect again, and reset or send an episode_token."
)


class Gate:
    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self.app = app
        self.sessions = sessions
        self._most_bytes = sessions.host.pack.world.plan_format.most_call_bytes
        self._door = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] == "websocket" and path in ("/ws", "/mcp"):
            await self._socket(path, scope, receive, send)
        elif scope["type"] == "http" and scope["method"] == "POST":
            with suppress(ClientDisconnect):
                await self._request(path, scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _request(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body, session_id = self._screen_body(path, await _body(Request(scope, receive), self._most_bytes))
        except RefusedError as error:
            if path == "/mcp":
                await JSONResponse(_rpc_error(error))(scope, receive, send)
            else:
                await JSONResponse({"detail": str(error)}, error.status)(scope, receive, send)
            return
        pending: list[Message] = [{"type": "http.request", "body": body}]
        current_presence.set(presence := Presence(receive))

        async def replay() -> Message:
            return pending.pop() if pending else await presence.receive()

        with self.sessions.answering(session_id) if session_id else nullcontext():
            await self.app(scope, replay, send)

    def _screen_body(self, path: str, raw: bytes) -> tuple[bytes, str | None]:
        """The body that OpenEnv may see, and the session that it is for."""
        most = self._most_bytes
        if not raw:
            return raw, None
        if path == "/step":
            return encode(read_step(raw, most, self.sessions.style.stand_in)), None
        message = read_rpc(raw, most) if path == "/mcp" else read_message(raw, most)
        if path == "/mcp" and isinstance(params := message.get("params"), dict) and params.get("session_id"):
            self._require_session(params["session_id"])
            return encode(message), params["session_id"]
        return encode(message), None

    def _require_session(self, session_id: object) -> None:
        if not isinstance(session_id, str) or self.sessions.get_session_info(session_id) is None:
            self.sessions.host.metrics.lost_steps.inc()
            raise RefusedError(_NO_SESSION, "SESSION_ERROR")
        self.sessions.touch(session_id)

    async def _socket(self, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._door:  # one at a time, or a thousand arriving at once would hold up `/health`
            await asyncio.sleep(0)
        client = WebSocket(scope, receive, send)
        socket = Socket(send, client.query_params.get("session_id") if path == "/ws" else None)
        if socket.session_id:
            try:
                self._require_session(socket.session_id)
            except RefusedError as error:
                await turn_away(client, error)
                return
            if earlier := self.sessions.sockets.get(socket.session_id):  # it dropped without our noticing
                await earlier.close("Another socket has attached to this session.")
            self.sessions.sockets[socket.session_id] = socket
        current_socket.set(socket)
        current_presence.set(presence := Presence(receive))
        try:
            await self.app(scope, lambda: self._next_frame(path, socket, presence.receive), socket.send)
        finally:
            current_socket.set(None)
            socket.gone.set()
            if socket.session_id and self.sessions.sockets.get(socket.session_id) is socket:
                del self.sessions.sockets[socket.session_id]

    async def _next_frame(self, path: str, socket: Socket, receive: Receive) -> Message:
        """The next event that OpenEnv may see. Steps, and frames that it may not see, are answered here."""
        socket.silent_since = time.time()
        while (event := await receive())["type"] == "websocket.receive":
            self.sessions.touch(socket.session_id)
            socket.silent_since = math.inf
            try:
                message = self._read(path, event)
                if not isinstance(message, SentStep):
                    return {"type": "websocket.receive", "text": encode(message).decode()}
                answer = await self._step(socket, message)
            except RefusedError as error:
                answer = encode(_error_frame(error) if path == "/ws" else _rpc_error(error))
            event = message = {}  # an idle session keeps no plan
            await socket.send({"type": "websocket.send", "text": answer.decode()})
        return event

    def _read(self, path: str, event: Message) -> SentStep | dict[str, Any]:
        raw = event.get("bytes") or (event.get("text") or "").encode()
        return read_frame(raw, self._most_bytes) if path == "/ws" else read_rpc(raw, self._most_bytes)

    async def _step(self, socket: Socket, sent: SentStep) -> bytes:
        """The frame that OpenEnv would answer with, without the cost of passing through it."""
        try:
            observation = await self.sessions.environments[socket.session_id].answer(sent)
            return msgspec.json.encode({"type": "observation", "data": serialize_observation(observation)})
        except Exception as error:
            raise RefusedError(str(error), "EXECUTION_ERROR") from None


async def _body(request: Request, most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise RefusedError(too_large(most_bytes), status=413)
    return bytes(body)


async def turn_away(client: WebSocket, error: RefusedError) -> None:
    """Answer the first message with the error. A client that found the socket closed would never read it."""
    with suppress(WebSocketDisconnect):
        await client.accept()
        if (await client.receive())["type"] == "websocket.receive":
            await client.send_json(_error_frame(error))
            await client.close()


def _error_frame(error: RefusedError) -> dict[str, Any]:
    return {"type": "error", "data": {"message": str(error), "code": error.code}}


def _rpc_error(error: RefusedError) -> dict[str, Any]:
    code = {"INVALID_JSON": -32700, "SESSION_ERROR": -32602}.get(error.code, -32600)
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": str(error), "data": None}}

"""People's episodes, each on a WebSocket of its own. They take none of the trainers' sessions."""

import asyncio
from contextlib import suppress
from dataclasses import asdict

import msgspec
from cachetools import TTLCache
from starlette.websockets import WebSocket, WebSocketDisconnect

from replan.core.errors import ReplanError
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.viewer.catalogue import Catalogue
from replan.viewer.models import Judged, Move
from replan.viewer.seat import Seat
from replan.viewer.watch import Watch

MOST_PLAYERS = 256  # and as many episodes are kept to come back to
IDLE_SECONDS = 3600

_REFUSED = 1008
_REASON_BYTES = 123  # all that a close frame holds


class Players:
    """With `hindsight`, a live episode ends by showing its optimal plan: never on a training port."""

    def __init__(
        self, catalogue: Catalogue, options: EpisodeOptions, watch: Watch | None, *, hindsight: bool
    ) -> None:
        self._catalogue = catalogue
        self._options = options
        self._watch = watch
        self._hindsight = hindsight
        self._count = 0
        self._seats: TTLCache[str, Seat] = TTLCache(MOST_PLAYERS, IDLE_SECONDS)  # by token

    async def serve(self, socket: WebSocket) -> None:
        self._count += 1
        try:
            with suppress(WebSocketDisconnect):
                await socket.accept()
                reason = await self._play(socket)
                reason = reason.encode()[:_REASON_BYTES].decode(errors="ignore")
                await socket.close(_REFUSED if reason else 1000, reason)
        finally:
            self._count -= 1

    async def _play(self, socket: WebSocket) -> str:
        """Play to the end, or say what stopped it."""
        if self._count > MOST_PLAYERS:
            return "Too many people are playing. Try again later."
        try:
            seat = await self._seat(socket)
        except ReplanError as error:
            return str(error)
        seat.sockets += 1
        if self._watch and seat.episode.calls_used:  # before a move, a reload would leave one abandoned
            self._watch.start(seat.episode)
        try:
            await self._take_moves(socket, seat)
        except msgspec.DecodeError as error:
            return f"That is not a move: {error}."
        except TimeoutError:
            return "The episode was closed after an hour without a move."
        finally:
            seat.sockets -= 1
            if self._watch and not seat.sockets:
                self._watch.leave(seat.episode)
        return ""

    async def _seat(self, socket: WebSocket) -> Seat:
        if (token := socket.query_params.get("resume")) is None:
            task = await self._catalogue.task(**socket.path_params)
            return Seat(Episode(task, **asdict(self._options), prompted=False))  # a person has the chart
        if (seat := self._seats.get(token)) is None:
            raise ReplanError(
                "The server no longer has this episode: it was restarted, or too long has passed."
            )
        return seat

    async def _take_moves(self, socket: WebSocket, seat: Seat) -> None:
        await self._report(socket, seat, None)
        while not seat.episode.done:
            message = await asyncio.wait_for(socket.receive(), IDLE_SECONDS)
            if message["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            judged = seat.make(msgspec.json.decode(message.get("text") or "", type=Move))
            if self._watch:
                self._watch.start(seat.episode)
            seat.episode.forget()
            self._seats[seat.token] = seat
            await self._report(socket, seat, judged)

    async def _report(self, socket: WebSocket, seat: Seat, judged: Judged | None) -> None:
        progress = seat.progress(judged, with_hindsight=self._hindsight)
        await socket.send_text(msgspec.json.encode(progress).decode())

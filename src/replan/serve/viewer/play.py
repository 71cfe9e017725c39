"""A person's episode. It lives as long as its WebSocket, and takes none of the trainers' sessions."""

import asyncio
from contextlib import suppress
from dataclasses import asdict

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from replan.core.episode import Episode
from replan.core.errors import ReplanError
from replan.core.options import EpisodeOptions
from replan.serve.viewer.catalogue import Catalogue
from replan.serve.viewer.judging import checked
from replan.serve.viewer.live import Live
from replan.serve.viewer.models import Judged, Move, Progress

MOST_PLAYERS = 256
IDLE_SECONDS = 3600

_REFUSED = 1008
_REASON_BYTES = 123  # all that a close frame holds


class Players:
    def __init__(self, catalogue: Catalogue, options: EpisodeOptions, live: Live | None) -> None:
        self._catalogue = catalogue
        self._options = options
        self._live = live
        self._count = 0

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
            task = self._catalogue.task(**socket.path_params)
            live, options = self._live, self._options
            episode = live.start(task, options) if live else Episode(task, **asdict(options))
        except ReplanError as error:
            return str(error)
        try:
            await _take_moves(socket, episode)
        except msgspec.DecodeError as error:
            return f"That is not a move: {error}."
        except TimeoutError:
            return "The episode was closed after an hour without a move."
        finally:
            if live:
                live.leave(episode)
        return ""


async def _take_moves(socket: WebSocket, episode: Episode) -> None:
    await _report(socket, episode, None)
    while not episode.done:
        message = await asyncio.wait_for(socket.receive(), IDLE_SECONDS)
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        move = msgspec.json.decode(message.get("text") or "", type=Move)
        await _report(socket, episode, _make(move, episode))


def _make(move: Move, episode: Episode) -> Judged | None:
    """Make a move. There is a verdict only if the episode charged a check for it, or graded it."""
    before = episode.checks_used
    episode.call(move.tool, move.plan)
    if episode.grade is None and episode.checks_used == before:
        return None
    judged = checked(episode.task, move.plan)
    if episode.grade is None:
        return judged
    optimal_cost = episode.task.reference.optimal_cost
    return msgspec.structs.replace(judged, reward=episode.reward, optimal_cost=optimal_cost)


async def _report(socket: WebSocket, episode: Episode, judged: Judged | None) -> None:
    progress = Progress(
        checks_left=episode.checks_left, calls_left=episode.calls_left, done=episode.done, judged=judged
    )
    await socket.send_text(msgspec.json.encode(progress).decode())

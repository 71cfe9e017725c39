"""Playing against a server. The same episode is played here too, so a run can always be graded again."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from replan.client.session import LostEpisodeError, RemoteEpisode, served_ids, server_info
from replan.core.errors import ReplanError
from replan.episode.episode import Episode, Step
from replan.episode.options import EpisodeOptions
from replan.evaluate.players import FaultError
from replan.evaluate.providers.endpoint import public_url
from replan.tasks.pack import Pack, source_checksum

_SAME_VERSION = "Run the same version of replan on both."


def served_game(
    url: str, pack: Pack, asked: dict[str, Any], level: int | None
) -> tuple[Pack, EpisodeOptions]:
    """The tasks that the server offers, and its options but for those asked that a reset can change."""
    info = server_info(url)
    if info.world != pack.world.name:
        raise ReplanError(f"The server plays {info.world}, not {pack.world.name}.")
    if info.checksum != source_checksum(pack):
        raise ReplanError(f"The server has another pack ({info.checksum[:8]}). Give that one as --pack.")
    theirs = replace(info.options, max_checks=info.options.checks, max_calls=info.options.calls)
    for name in ("style", "max_checks", "max_calls", "code", "code_seconds"):
        if asked.get(name, getattr(theirs, name)) != getattr(theirs, name):
            raise ReplanError(f"The server's {name} is {getattr(theirs, name)}, and only it can change that.")
    if level is not None and not info.generates:
        raise ReplanError("The server generates no tasks, so it cannot play --level.")
    ids = [task_id for task_id in served_ids(url) if pack.offers(task_id)]
    offered = pack if set(ids) == set(pack.ids()) else pack.source_of(ids).subset(ids)
    return offered, replace(theirs, **asked)


class Mirror:
    """The episode on the server. If it is lost, a new one is given the same calls, and play goes on."""

    def __init__(self, url: str, episode: Episode, retries: int) -> None:
        self._url, self._episode, self._retries = url, episode, retries
        self._remote: RemoteEpisode | None = None
        self._sent: list[Callable[[RemoteEpisode], Step]] = []

    async def open(self) -> None:
        await self._catch_up(0)

    async def repeat(self, carry: Callable[[RemoteEpisode], Step], expected: Step) -> None:
        """Give the server a call that was answered here with `expected`."""
        self._sent.append(carry)
        *_, step = await self._catch_up(len(self._sent) - 1)
        if step.done != expected.done or abs(step.reward - expected.reward) > 1e-9:
            raise ReplanError(f"The server grades {self._episode.task.id} differently. {_SAME_VERSION}")

    async def close(self) -> None:
        if self._remote:
            await asyncio.to_thread(self._remote.close)

    async def _catch_up(self, answered: int) -> list[Step]:
        for attempt in range(self._retries):
            with suppress(LostEpisodeError):
                return await asyncio.to_thread(self._send, answered)
            await asyncio.sleep(min(2**attempt, 60) / 2 + random.uniform(0, 0.25))
        try:
            return await asyncio.to_thread(self._send, answered)
        except LostEpisodeError as error:
            raise FaultError(str(error).replace(self._url, public_url(self._url))) from None

    def _send(self, answered: int) -> list[Step]:
        remote, self._remote = self._remote, None  # a remote that raises has closed itself
        if remote is None:
            remote, answered = self._connect(), 0
        steps = [carry(remote) for carry in self._sent[answered:]]
        self._remote = remote
        return steps

    def _connect(self) -> RemoteEpisode:
        task, options = self._episode.task, self._episode.options
        remote = RemoteEpisode(
            self._url, task.id, detail=options.detail, reward=options.reward, wording=options.wording
        )
        if remote.prompt != self._episode.prompt:
            remote.close()
            raise ReplanError(f"The server has another prompt for {task.id}. {_SAME_VERSION}")
        return remote

"""Playing what a run still lacks, several episodes at a time."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from anyio.from_thread import start_blocking_portal

from replan.core.errors import ReplanError
from replan.evaluate.play.loop import Game
from replan.evaluate.play.program import ProgramGame
from replan.evaluate.play.served import Mirror
from replan.evaluate.players import Player
from replan.evaluate.run.folder import RunFolder
from replan.evaluate.run.log import EpisodeLog, Header
from replan.evaluate.run.tasks import answered
from replan.tasks.pack import Pack

_ERRORS_IN_A_ROW = 20  # then the provider is taken to be down, and no more episodes are started


@dataclass(kw_only=True)
class Runner:
    run: RunFolder
    header: Header  # with today's endpoint and prompt version, which need not be those that started the run
    sources: Sequence[Pack]  # that the tasks came from
    player: Player
    concurrency: int
    url: str | None
    retries: int
    on_episode: Callable[[EpisodeLog, int, int], object]
    _ended: int = 0
    _errors_in_a_row: int = 0
    _in_play: set[Game] = field(default_factory=set)
    _has_replied: bool = False
    _refusal: str | None = None

    def play(self, episodes: Sequence[tuple[str, int]]) -> None:
        self._ended = len(self.run.positions) * self.run.header.rollouts - len(episodes)
        try:
            with start_blocking_portal() as portal:  # a loop of its own, as a notebook is already running one
                portal.call(self._play, deque(episodes))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None  # a full disk fails every worker alike
        if self._refusal and not self._has_replied:
            raise ReplanError(f"{self.header.endpoint} refuses. {self._refusal}", "refused")

    async def _play(self, queue: deque[tuple[str, int]]) -> None:
        # Programs run in its threads, of which there would otherwise be at most 32.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(self.concurrency))
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(self.concurrency, len(queue))):
                    workers.create_task(self._work(queue))
        finally:
            await self.player.close()

    async def _work(self, queue: deque[tuple[str, int]]) -> None:
        while queue and self._errors_in_a_row < _ERRORS_IN_A_ROW:
            task_id, rollout = queue.popleft()
            task = self.run.task(task_id)
            game = (ProgramGame if self.header.program else Game)(
                answered(task, *self.sources) if self.header.plays_the_answers else task, rollout, self.header
            )
            mirror = Mirror(self.url, game.episode, self.retries) if self.url else None
            try:
                log = await self._played(game, rollout, mirror)
                if game.refused and not self._has_replied:  # a worker that does get a reply takes it up
                    queue.appendleft((task_id, rollout))
                    self._refusal = log.error
                    return
                log = self.run.save(log)  # before anything else is awaited, so no interrupt can come between
            finally:
                if mirror:
                    await mirror.close()
            self._errors_in_a_row = self._errors_in_a_row + 1 if log.end == "error" else 0
            self._ended += 1
            self.on_episode(log, self._ended, len(self.run.positions) * self.run.header.rollouts)

    async def _played(self, game: Game, rollout: int, mirror: Mirror | None) -> EpisodeLog:
        self._in_play.add(game)
        log = await game.play(self.player.chat(game.episode, rollout), mirror)
        self._has_replied = self._has_replied or any(other.replies for other in self._in_play)
        self._in_play.remove(game)
        return log

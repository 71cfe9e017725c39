"""Playing what a run still lacks, several episodes at a time."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from replan.evaluate.log import EpisodeLog
from replan.evaluate.play import Game
from replan.evaluate.players import Player
from replan.evaluate.run import Run
from replan.evaluate.served import Session

MOST_ERRORS_IN_A_ROW = 20  # then the provider is taken to be down, and no more episodes are started


@dataclass(kw_only=True)
class Runner:
    run: Run
    player: Player
    concurrency: int
    url: str | None
    retries: int
    on_episode: Callable[[EpisodeLog], None]
    _errors_in_a_row: int = 0

    def play(self, episodes: Sequence[tuple[str, int]]) -> None:
        try:
            asyncio.run(self._play(deque(episodes)))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None  # a wrong key fails every worker alike

    async def _play(self, queue: deque[tuple[str, int]]) -> None:
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(self.concurrency, len(queue))):
                    workers.create_task(self._work(queue))
        finally:
            await self.player.close()

    async def _work(self, queue: deque[tuple[str, int]]) -> None:
        while queue and self._errors_in_a_row < MOST_ERRORS_IN_A_ROW:
            task_id, rollout = queue.popleft()
            game = Game(self.run.pack[task_id], rollout, self.run.header)
            session = Session(self.url, game.episode, self.retries) if self.url else None
            try:
                log = await game.play(self.player.chat(game.episode, rollout), session)
                self.run.save(log)  # before anything else is awaited, so that no interrupt can come between
            finally:
                if session:
                    await session.close()
            self._errors_in_a_row = self._errors_in_a_row + 1 if log.end == "error" else 0
            self.on_episode(log)

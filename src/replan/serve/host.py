"""What all the sessions of one server share: the tasks, the resumable episodes, and the turn to work."""

import asyncio
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import TypeVar

from fastapi import HTTPException

from replan.core.episode import Episode, Step
from replan.core.options import EpisodeOptions
from replan.core.task import Task
from replan.serve.metrics import Metrics
from replan.serve.settings import Settings

R = TypeVar("R")

_MOST_QUEUED = 4


@dataclass(eq=False)
class Play:
    """An episode as it is served."""

    episode: Episode
    episode_id: str
    token: str | None = field(default=None, repr=False)
    steps: int = 0
    last_used: float = field(default_factory=time.monotonic)


class Host:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pack = settings.served_pack()
        self.options = settings.episode_options()
        self.metrics = Metrics()
        self.metrics.resumable.set_function(lambda: len(self._playing) + len(self._finished))
        # Resumable episodes by token, the least recently used first.
        self._playing: OrderedDict[str, Play] = OrderedDict()
        self._finished: OrderedDict[str, Play] = OrderedDict()
        self._lock = threading.Lock()
        self._worker = ThreadPoolExecutor(1, "replan-episodes")
        self._queue = asyncio.Semaphore(_MOST_QUEUED)

    async def work(self, job: Callable[[], R]) -> R:
        """Do a job off the event loop.

        One thread does them all, so that two steps of an episode never overlap. Its queue is short, as a
        thread that never rests would keep the interpreter's lock from the loop, and `/health` would wait.
        """
        async with self._queue:
            return await asyncio.get_running_loop().run_in_executor(self._worker, job)

    def start(self, task: Task, options: EpisodeOptions, episode_id: str, resumable: bool) -> Play:
        with self._lock:
            if resumable:
                self._make_room()
            play = Play(Episode(task, **asdict(options)), episode_id)
            if resumable:
                play.token = f"replan-token-{secrets.token_urlsafe(24)}"
                self._playing[play.token] = play
        self.metrics.started.inc()
        return play

    def step(self, play: Play, act: Callable[[Episode], Step]) -> Step:
        was_done = play.episode.done
        step = act(play.episode)
        play.steps += 1
        if step.done and not was_done:
            self.metrics.ended.labels(play.episode.end_reason).inc()
        with self._lock:
            if play.token and self._playing.pop(play.token, None):
                play.last_used = time.monotonic()
                (self._finished if step.done else self._playing)[play.token] = play
        return step

    def find(self, token: object) -> Play | None:
        with self._lock:
            return self._playing.get(token) or self._finished.get(token) if isinstance(token, str) else None

    def leave(self, play: Play) -> None:
        """A session lets go of its episode. Only a resumable one outlives that."""
        if play.token is None:
            self._drop(play)

    def reclaim_idle(self) -> None:
        limit = time.monotonic() - self.settings.idle_timeout
        with self._lock:
            for plays in (self._playing, self._finished):
                while plays and next(iter(plays.values())).last_used < limit:
                    self._drop(plays.popitem(last=False)[1])

    def _drop(self, play: Play) -> None:
        if not play.episode.done:
            self.metrics.ended.labels("abandoned").inc()

    def _make_room(self) -> None:
        most = self.settings.max_resumable
        if len(self._playing) >= most:
            raise HTTPException(
                429,
                f"The server already keeps its limit of {most} unfinished resumable episodes. "
                "Finish some, try again later, or raise --max-resumable.",
            )
        if len(self._playing) + len(self._finished) >= most:
            self._finished.popitem(last=False)

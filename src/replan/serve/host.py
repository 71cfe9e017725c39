"""What all the sessions of one world share: the tasks, and the episodes in play."""

import asyncio
import math
import secrets
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from cachetools import TLRUCache, TTLCache

from replan.core.task import Task
from replan.episode.episode import Episode, Step
from replan.sandbox import Outcome, Program
from replan.serve.errors import BusyError, StoppingError
from replan.serve.presence import Presence, current_presence, while_present
from replan.serve.resets import Reset, require_fit_wording
from replan.serve.settings import Settings
from replan.serve.shared import Shared
from replan.viewer import Watch


class _NotRunError(Exception):
    def __init__(self, program: Program) -> None:
        self.program = program


class _Deferred:
    """A sandbox that never waits. It raises, and the call is made again once a worker has the outcome."""

    outcome: Outcome | None = None

    def __call__(self, program: Program) -> Outcome:
        outcome, self.outcome = self.outcome, None
        if outcome is None:
            raise _NotRunError(program)
        return outcome


@dataclass(eq=False)
class Play:
    """An episode as it is served."""

    episode: Episode
    episode_id: str
    sandbox: _Deferred
    token: str | None = field(default=None, repr=False)
    steps: int = 0
    answered_on: weakref.ref[Presence] | None = None  # the connection of its last step
    stepping: asyncio.Lock = field(default_factory=asyncio.Lock)  # a later call waits for a program
    waits_for_worker: bool = False


class Host:
    def __init__(self, settings: Settings, shared: Shared) -> None:
        self.settings = settings
        self.shared = shared
        self.pack = settings.valid_pack()
        self.options = settings.episode_options()
        require_fit_wording(self.pack, self.options.wording, [*self.pack.counts, *self.pack.generates])
        self.watch = Watch() if settings.watch else None
        self.metrics = shared.metrics
        self.in_play: set[Play] = set()
        # Resumable episodes by token. Only a finished one makes room for another.
        self._unfinished: TLRUCache[str, Play] = TLRUCache(settings.max_resumable, self._kept_until)
        self._finished: TTLCache[str, Play] = TTLCache(settings.max_resumable, settings.idle_timeout)
        self._lock = threading.RLock()

    def task(self, task_id: str) -> Task:
        """The task of an id that is on offer. It waits for a generated one, so keep it off the event loop."""
        if not self.pack.needs_proof(task_id):
            return self.pack[task_id]
        return self.shared.prover.prove(self.pack.world, task_id).result()

    async def find_task(self, task_id: str) -> Task:
        """`task`, for the event loop."""
        if not self.pack.needs_proof(task_id):
            return self.pack[task_id]
        proof = self.shared.prover.prove(self.pack.world, task_id)
        try:
            return await while_present(asyncio.wrap_future(proof))
        finally:
            self.shared.prover.withdraw(task_id, proof)

    def start(self, task: Task, reset: Reset) -> Play:
        if self.shared.stopping:
            raise StoppingError
        sandbox = _Deferred()
        play = Play(Episode(task, **asdict(reset.options), sandbox=sandbox), reset.episode_id, sandbox)
        with self._lock:
            if reset.resumable:
                self._make_room()
                play.token = f"replan-token-{secrets.token_urlsafe(24)}"
                self._unfinished[play.token] = play
            self.in_play.add(play)
        if self.watch:
            self.watch.start(play.episode)
        self.metrics.started.inc()
        return play

    async def step(self, play: Play, act: Callable[[Episode], Step]) -> Step:
        """Make a call. If its program is never run to the end, the episode stays as it was."""
        async with play.stepping:
            try:
                return await self.shared.turns.do(lambda: self._step(play, act, None))
            except _NotRunError as error:
                program = error.program
            with self._waiting_for_worker(play):
                outcome = await self.shared.run(program)
            return await self.shared.turns.do(lambda: self._step(play, act, outcome))

    def _step(self, play: Play, act: Callable[[Episode], Step], outcome: Outcome | None) -> Step:
        play.sandbox.outcome = outcome
        was_done, connection = play.episode.done, current_presence.get()
        if not (connection and play.answered_on and play.answered_on() is connection):
            play.episode.hold_news()  # only within one socket is the last answer known to have arrived
        play.answered_on = weakref.ref(connection) if connection else None
        step = act(play.episode)
        if self.watch:
            self.watch.note(play.episode)
        play.episode.forget()
        play.steps += 1
        if step.done and not was_done:
            self.metrics.ended.labels(play.episode.end_reason).inc()
        with self._lock:
            if step.done:
                self.in_play.discard(play)
            self._keep(play)
        return step

    @contextmanager
    def _waiting_for_worker(self, play: Play) -> Iterator[None]:
        play.waits_for_worker = True
        self._keep(play)
        try:
            yield
        finally:
            play.waits_for_worker = False
            self._keep(play)

    def _keep(self, play: Play) -> None:
        """Start a resumable episode's idle time afresh."""
        with self._lock:
            if play.token and self._unfinished.pop(play.token, None):
                (self._finished if play.episode.done else self._unfinished)[play.token] = play

    def _kept_until(self, _token: str, play: Play, now: float) -> float:
        return math.inf if play.waits_for_worker else now + self.settings.idle_timeout

    def find(self, token: object) -> Play | None:
        if not isinstance(token, str):
            return None
        with self._lock:
            return self._unfinished.get(token) or self._finished.get(token)

    def leave(self, play: Play) -> None:
        """A session lets go of its episode. Only a resumable one outlives that."""
        if play.token is None:
            self._abandon(play)

    def reclaim_idle(self) -> None:
        with self._lock:
            self._unfinished.expire()
            self._finished.expire()
            for play in [it for it in self.in_play if it.token and it.token not in self._unfinished]:
                self._abandon(play)

    def _abandon(self, play: Play) -> None:
        with self._lock:
            if play not in self.in_play:
                return
            self.in_play.remove(play)
        self.metrics.ended.labels("abandoned").inc()
        if self.watch:
            self.watch.leave(play.episode)

    def count_resumable(self) -> int:
        with self._lock:
            return len(self._unfinished) + len(self._finished)

    def _make_room(self) -> None:
        most = self.settings.max_resumable
        if len(self._unfinished) >= most:
            raise BusyError(
                f"The server already keeps its limit of {most} unfinished resumable episodes. "
                "Finish some, try again later, or raise --max-resumable."
            )
        if self.count_resumable() >= most and self._finished:
            self._finished.popitem()

"""The live and recent episodes of a server, kept for `--watch` in bounded memory."""

import itertools
import json
import re
import threading
import time
from collections import deque
from dataclasses import asdict, dataclass

from replan.core.episode import Episode, Step
from replan.core.errors import UnknownNameError
from replan.core.options import EpisodeOptions
from replan.core.task import Task
from replan.serve.viewer.judging import checked
from replan.serve.viewer.models import EpisodePage, EpisodeRow, Turn

MOST_PLAYING = 256
MOST_ENDED = 128
MOST_CALLS = 32  # the last of each episode
MOST_CHARS = 32_000  # of a plan or a reply

_TOKEN = re.compile(r"replan-token-[A-Za-z0-9_-]+")  # it lets its holder play the episode
_WITHHELD = "This plan is as good as the optimum, so a training server does not show it."


@dataclass(frozen=True)
class _Call:
    tool: str
    plan: str | None
    reply: str


class _WatchedEpisode(Episode):
    """An episode that notes its calls. Their verdicts are worked out again only if somebody looks."""

    def __init__(self, live: "Live", number: int, task: Task, options: EpisodeOptions) -> None:
        super().__init__(task, **asdict(options))
        self._live = live
        self.number = number
        self.started = time.time()
        self.abandoned = False
        self.log: deque[_Call] = deque(maxlen=MOST_CALLS)
        self._noted = 0

    def get_situation(self) -> Step:
        return self._note("get_situation", super().get_situation())

    def check(self, plan: object) -> Step:
        return self._note("check_plan", super().check(plan), _text(plan))

    def submit(self, plan: object) -> Step:
        return self._note("submit_plan", super().submit(plan), _text(plan))

    def finish(self) -> Step:
        return self._note("finish", super().finish())

    def refuse(self, message: str) -> Step:
        return self._note("refused", super().refuse(message))

    def _note(self, tool: str, step: Step, plan: str | None = None) -> Step:
        # Once for each call that counted: a check may come by way of `refuse`, or after the end.
        if self.calls_used > self._noted:
            self._noted = self.calls_used
            self.log.append(_Call(tool, plan and _kept(plan), _kept(step.text)))
            if self.done:
                self._live.leave(self)
        return step


class Live:
    """Starts episodes, and remembers the latest. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._playing: deque[_WatchedEpisode] = deque(maxlen=MOST_PLAYING)
        self._ended: deque[_WatchedEpisode] = deque(maxlen=MOST_ENDED)

    def start(self, task: Task, options: EpisodeOptions) -> Episode:
        with self._lock:
            episode = _WatchedEpisode(self, next(self._numbers), task, options)
            self._playing.append(episode)
        return episode

    def leave(self, episode: Episode) -> None:
        """Nobody will play this episode further."""
        with self._lock:
            if not isinstance(episode, _WatchedEpisode) or episode in self._ended:
                return
            if episode in self._playing:
                self._playing.remove(episode)
            episode.abandoned = not episode.done
            self._ended.append(episode)

    def rows(self) -> list[EpisodeRow]:
        """Newest first."""
        return [_row(episode) for episode in sorted(self._episodes(), key=lambda episode: -episode.number)]

    def page(self, episode_id: str) -> EpisodePage:
        for episode in self._episodes():
            if str(episode.number) == episode_id:
                # The row first: one that says "ended" must come with every turn.
                row = _row(episode)
                return EpisodePage(row=row, turns=[_turn(episode.task, call) for call in episode.log.copy()])
        raise UnknownNameError("This episode is not among the server's recent ones.")

    def _episodes(self) -> list[_WatchedEpisode]:
        with self._lock:
            return [*self._playing, *self._ended]


def _text(plan: object) -> str | None:
    try:
        return plan if isinstance(plan, str) else json.dumps(plan)
    except (TypeError, ValueError, RecursionError):
        return None  # watching must never cost an episode


def _kept(text: str) -> str:
    """Without tokens, and without the lone surrogates that JSON can carry in but not out."""
    return _TOKEN.sub("(token)", text[:MOST_CHARS]).encode(errors="replace").decode()


def _turn(task: Task, call: _Call) -> Turn:
    verdict = checked(task, call.plan).verdict
    if verdict is None:
        # What cannot be read cannot be judged, and may be an optimal plan with a comma too many.
        return Turn(tool=call.tool, plan=None, reply=call.reply, verdict=None)
    # `replan verify` submits every reference plan. Junk entries beside one do not hide it.
    if not verdict.violations and verdict.cost <= task.reference.optimal_cost:
        return Turn(tool=call.tool, plan=None, reply=_WITHHELD, verdict=None)
    return Turn(tool=call.tool, plan=call.plan, reply=call.reply, verdict=verdict)


def _row(episode: _WatchedEpisode) -> EpisodeRow:
    return EpisodeRow(
        id=str(episode.number),
        world=episode.task.world.name,
        task_id=episode.task.id,
        tier=episode.task.tier,
        started=episode.started,
        state=episode.end_reason or ("abandoned" if episode.abandoned else "playing"),
        calls=episode.calls_used,
        checks=episode.checks_used,
        reward=episode.reward if episode.done else None,
    )

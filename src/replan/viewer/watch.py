"""The current and recent episodes of a server, kept for `--watch` in bounded memory."""

import itertools
import re
import threading
import time
from collections import deque
from dataclasses import replace
from weakref import WeakKeyDictionary

import msgspec
from cachetools import FIFOCache

from replan.core.errors import UnknownNameError
from replan.core.verdict import Verdict
from replan.episode.episode import Episode, Turn
from replan.viewer.judging import checked
from replan.viewer.models import EpisodePage, EpisodeRow, WatchedCall

MOST_PLAYING = 256
MOST_ENDED = 128
MOST_CALLS = 32  # the last of each episode
MOST_CHARS = 32_000  # of a plan, a program or a reply

_TOKEN = re.compile(r"replan-token-[A-Za-z0-9_-]+")  # it lets its holder play the episode
_OPTIMAL = "This plan is withheld: it reaches the {}, which a training server never shows."
_UNTIL_PAID = (
    "This plan is withheld until the day has run to its end: it could be part of the optimum, which a "
    "training server never shows, and saying whether it is would tell of later news."
)
_PROGRAM = (
    "A program and its output can hold an optimal plan. They are shown once the episode is over, unless one "
    "of its plans is withheld."
)


class _Log:
    """What is kept of one episode. Verdicts are worked out again only if somebody looks."""

    def __init__(self, number: int, episode: Episode) -> None:
        self.number = number
        self.task = task = episode.task
        self.stages = episode.stages
        self.turns: deque[tuple[int, Turn]] = deque(maxlen=MOST_CALLS)  # each with its number
        self.cost: int | None = None  # of a legal day
        self.row = EpisodeRow(
            id=str(number),
            world=task.world.name,
            task_id=task.id,
            tier=task.tier,
            best_known=not task.costs.proven,
            started=time.time(),
        )

    def note(self, episode: Episode) -> None:
        if unseen := episode.calls_used - self.row.calls:
            turns = episode.history[-unseen:]
            self.turns.extend(enumerate(map(_shortened, turns), episode.calls_used - len(turns) + 1))
        self.cost = episode.grade.cost if episode.grade else None
        self.row = msgspec.structs.replace(
            self.row,
            state=episode.end_reason or "playing",
            calls=episode.calls_used,
            checks=episode.checks_used,
            reward=episode.reward if episode.done else None,
        )

    def page(self) -> EpisodePage:
        row = self.row  # first, since one that says "ended" must come with every call
        secrecy = self._secrecy(row)
        calls = [self._shown(number, turn, secrecy) for number, turn in self.turns.copy()]
        if row.reward is None or any(call.withheld for call in calls):
            calls = [_withheld(call, _PROGRAM) if call.tool == "run_python" else call for call in calls]
        stages = [known.public for known in self.stages]
        news = self.task.news[: len(stages) - 1]
        if secrecy:  # a stage's past is the plans that were submitted before it
            stages[1:] = [told.known for told in news]
        return EpisodePage(row=row, turns=calls, stages=stages, news=[told.text for told in news])

    def _secrecy(self, row: EpisodeRow) -> str | None:
        """Why no legal plan of a live day is shown. Before its end, this may not depend on the optimum."""
        if not self.task.live:
            return None
        if row.reward is None:
            return _UNTIL_PAID
        return None if self.cost is None else self._at_best(self.cost)

    def _shown(self, number: int, turn: Turn, secrecy: str | None) -> WatchedCall:
        tool = turn.tool or "refused"
        call = WatchedCall(number=number, tool=tool, stage=turn.stage, reply=turn.answer, code=turn.code)
        has_plan = turn.judged or (turn.code and turn.plan)
        # What cannot be read cannot be judged, and may be an optimal plan with a comma too many.
        verdict = checked(self.stages[turn.stage], turn.plan).verdict if has_plan else None
        if verdict is None:
            return call
        # Junk entries beside an optimal plan do not hide it.
        if not verdict.violations and (reason := secrecy or self._withholding(verdict, turn.stage)):
            return _withheld(call, reason)
        return msgspec.structs.replace(call, plan=turn.plan, verdict=verdict)

    def _withholding(self, verdict: Verdict, stage: int) -> str | None:
        """Why this one plan is not shown. `replan verify` submits every reference plan."""
        if stage < len(self.stages) - 1:
            return None
        if self.task.live and self.cost is None:  # it was cut short, and more news may have been due
            return _UNTIL_PAID
        return self._at_best(verdict.cost)

    def _at_best(self, cost: int) -> str | None:
        best = "best known cost" if self.row.best_known else "optimum"
        return _OPTIMAL.format(best) if cost <= self.task.costs.optimal_cost else None


class _Ended(FIFOCache[int, _Log]):
    def popitem(self) -> tuple[int, _Log]:
        number, log = super().popitem()
        log.turns.clear()  # a server may hold its episode for longer
        return number, log


class Watch:
    """Remembers the latest episodes, from their histories. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._logs: WeakKeyDictionary[Episode, _Log] = WeakKeyDictionary()
        self._playing: FIFOCache[int, _Log] = FIFOCache(MOST_PLAYING)  # by number
        self._ended = _Ended(MOST_ENDED)

    def start(self, episode: Episode) -> None:
        """Show an episode as it stands, whether it is new, known, or was left and is taken up again."""
        with self._lock:
            if episode not in self._logs:
                self._logs[episode] = _Log(next(self._numbers), episode)
            self._logs[episode].note(episode)
            self._file(self._logs[episode])

    def note(self, episode: Episode) -> None:
        """Take the calls made since the last time. Call it before `episode.forget()`."""
        with self._lock:
            if log := self._logs.get(episode):
                log.note(episode)
                if episode.done:
                    self._file(log)

    def leave(self, episode: Episode) -> None:
        """Nobody is playing this episode any more."""
        with self._lock:
            if (log := self._logs.get(episode)) and not episode.done:
                log.row = msgspec.structs.replace(log.row, state="abandoned")
                self._file(log)

    def rows(self) -> list[EpisodeRow]:
        """Newest first."""
        return [log.row for _, log in sorted(self._kept().items(), reverse=True)]

    def page(self, episode_id: str) -> EpisodePage:
        """One episode, call by call."""
        for log in self._kept().values():
            if log.row.id == episode_id:
                return log.page()
        raise UnknownNameError("This episode is not among the server's recent ones.")

    def _kept(self) -> dict[int, _Log]:
        with self._lock:
            return {**self._playing, **self._ended}

    def _file(self, log: _Log) -> None:
        playing = log.row.state == "playing"
        logs, others = (self._playing, self._ended) if playing else (self._ended, self._playing)
        others.pop(log.number, None)
        logs[log.number] = log


def _withheld(call: WatchedCall, reason: str) -> WatchedCall:
    return msgspec.structs.replace(call, reply=reason, withheld=True, code=None, plan=None, verdict=None)


def _shortened(turn: Turn) -> Turn:
    plan, code = turn.plan and _safe(turn.plan), turn.code and _safe(turn.code)
    return replace(turn, plan=plan, code=code, problem=None, answer=_safe(turn.answer))


def _safe(text: str) -> str:
    """Without tokens, and without the lone surrogates that JSON can carry in but not out."""
    return _TOKEN.sub("(token)", text[:MOST_CHARS]).encode(errors="replace").decode()

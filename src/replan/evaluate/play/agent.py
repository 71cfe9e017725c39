"""A run that an outside agent plays a call at a time, through `replan play` or `replan mcp`.

Each task is played once. Its calls are kept in a journal, from which any process can go on with it. The
agent may read the folder, so that holds only what it was told: the tasks are stored when all are played.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import filelock
import msgspec

from replan.core.errors import ReplanError, whole_number
from replan.episode.episode import Step
from replan.evaluate.play.loop import Game
from replan.evaluate.run.folder import RunFolder
from replan.evaluate.run.log import LoggedCall, Reply
from replan.evaluate.run.resuming import require_same_game, store_tasks
from replan.files.writing import write_whole
from replan.sandbox import Outcome, Program, run

_JOURNALS = ".playing"


class _Journal(msgspec.Struct):
    """An episode so far."""

    answered_at: float  # by the wall clock
    replies: list[Reply] = []
    outcomes: list[Outcome] = []  # of its programs, which are never run twice
    over: bool = False  # so that deleting an episode's file does not hand its task out again


@dataclass
class _Recorder:
    """A sandbox that gives the stored outcomes in turn, and then runs programs and stores theirs."""

    outcomes: list[Outcome]
    _given: int = field(default=0, init=False)

    def __call__(self, program: Program) -> Outcome:
        if self._given == len(self.outcomes):
            self.outcomes.append(run(program))
        self._given += 1
        return self.outcomes[self._given - 1]


class AgentRun(RunFolder):
    """The agent knows a task only by its number, from 1, since an id would rebuild the answer."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        if self.header.provider != "agent":
            raise ReplanError(f"{folder} is a run of replan eval. Choose a new folder.", "other_run")
        require_same_game(self)
        self._numbers = range(1, len(self.header.tasks) + 1)

    def unplayed(self) -> list[int]:
        return [number for number in self._numbers if not self._is_over(number)]

    def in_play(self) -> list[int]:
        return [number for number in self.unplayed() if self._journal_path(number).exists()]

    def start(self, number: int) -> str:
        """Hand out a task. If it is in play, say where it stands: nothing is refilled."""
        with self._restored(number) as (game, journal):
            self._keep(number, journal)
        episode = game.episode
        head = f"Task {number} of {len(self._numbers)}."
        if not episode.history:
            return f"{head}\n\n{episode.prompt}"
        *earlier, last = episode.history
        news = [turn.answer for turn in earlier if turn.judged and turn.tool == "submit_plan"]
        return "\n\n".join(
            [
                f"{head} It is under way. Left: {episode.checks_left} checks, {episode.calls_left} calls.",
                episode.prompt,
                *(f"A submit of yours was answered:\n{answer}" for answer in news),
                f"Your last call was answered:\n{last.answer}",
            ]
        )

    def call(self, number: int, tool: str, arguments: object, *, in_doubt: bool = False) -> Step:
        """Answer a call, once it is on disk. `in_doubt` is whether the last answer may have been lost."""
        if not (self._is_over(number) or self._journal_path(number).exists()):
            raise ReplanError(f"Task {number} has not been handed out.", "no_episode")
        with self._restored(number) as (game, journal):
            episode, call = game.episode, LoggedCall(tool=tool, arguments=json.dumps(arguments))
            if in_doubt:
                episode.hold_news()
            step = episode.step(call.tool, call.arguments)
            if len(episode.history) == len(game.replies):  # it repeated a commit, and did not count
                return step
            waited = round(max(0, time.time() - journal.answered_at), 3)
            game.replies.append(Reply(calls=[game.as_answered(call)], seconds=waited))
            if episode.end_reason:
                seconds = round(sum(reply.seconds for reply in game.replies), 3)
                self.save(msgspec.structs.replace(game.log(episode.end_reason), seconds=seconds))
                self._keep(number, _Journal(time.time(), over=True))
            else:
                self._keep(number, _Journal(time.time(), game.replies, journal.outcomes))
        if step.done:
            self.close()
        return step

    def close(self) -> bool:
        """Store the tasks if all are played, and say whether they are."""
        if played := not self.unplayed():
            store_tasks(self)
        return played

    @contextmanager
    def _restored(self, number: int) -> Iterator[tuple[Game, _Journal]]:
        """The episode as it stands. Other commands on the same task wait their turn."""
        task_id, path = self._task_id(number), self._journal_path(number)
        path.parent.mkdir(exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            if self._is_over(number):
                raise ReplanError(f"Task {number} is over, and each is played once.", "episode_over")
            journal = self._journal(number)
            game = Game(self.task(task_id), 0, self.header, _Recorder(journal.outcomes))
            game.replies = journal.replies
            for [call] in (reply.calls for reply in journal.replies):
                game.episode.step(call.tool, call.arguments)
            yield game, journal

    def _task_id(self, number: int) -> str:
        return self.header.tasks[whole_number(number, "The task's number", 1, len(self._numbers)) - 1]

    def _is_over(self, number: int) -> bool:
        return self.path(self._task_id(number), 0).exists() or self._journal(number).over

    def _journal_path(self, number: int) -> Path:
        return self.folder / _JOURNALS / f"{number}.json"

    def _journal(self, number: int) -> _Journal:
        if not (path := self._journal_path(number)).exists():
            return _Journal(time.time())
        try:
            return msgspec.json.decode(path.read_bytes(), type=_Journal)
        except msgspec.DecodeError as error:
            raise ReplanError(f"{path} is damaged: {error}.", "damaged") from None

    def _keep(self, number: int, journal: _Journal) -> None:
        write_whole(self._journal_path(number), msgspec.json.encode(journal))

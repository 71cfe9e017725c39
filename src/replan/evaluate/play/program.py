"""A program's episodes in a run, which are played and logged as a model's are."""

import asyncio
import hashlib
from pathlib import Path

from msgspec.structs import replace

from replan.core.task import Task
from replan.evaluate.play.loop import Game
from replan.evaluate.play.served import Mirror
from replan.evaluate.players import Chat
from replan.evaluate.programs.trial import (
    MAX_PROGRAM_BYTES,
    Trial,
    checked_source,
    proposed_nothing,
    submitted,
)
from replan.evaluate.run.log import AtBudget, End, EpisodeLog, Header
from replan.files.reading import read_text


def read_program(path: Path) -> tuple[str, str]:
    """Its name as a player, which changes with its code, and its code."""
    code = checked_source(read_text(path, "a program", MAX_PROGRAM_BYTES))
    return f"{path.stem}-{hashlib.sha256(code.encode()).hexdigest()[:8]}", code


class ProgramGame(Game):
    """Also logs what would have been submitted at each budget, and how the program failed."""

    def __init__(self, task: Task, rollout: int, header: Header) -> None:
        assert header.program
        self._trial = Trial(task, header.program, header.options)
        super().__init__(task, rollout, header, self._trial.run)

    async def play(self, chat: Chat, mirror: Mirror | None = None) -> EpisodeLog:
        log = await super().play(chat, mirror)
        failures = {it.end for it in self._trial.outcomes} - {"done", "out_of_seconds"}
        notes = [f"The program ended early: {end.replace('_', ' ')}." for end in sorted(failures)]
        return replace(log, notes=notes, budgets=await asyncio.to_thread(self._budgets))

    def _end(self) -> End | None:
        return super()._end() or ("finished" if proposed_nothing(self.episode) else None)

    def _budgets(self) -> list[AtBudget]:
        return [
            AtBudget(seconds=budget, plans=submitted(it) if it else None)
            for budget, it in self._trial.at_budgets()
        ]

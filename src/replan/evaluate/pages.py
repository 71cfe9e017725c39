"""What the viewer's board reads. `replan view` serves these documents, and a static site stores them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from replan.core.errors import ReplanError
from replan.core.grading import grade
from replan.evaluate.board import open_runs, rank
from replan.evaluate.log import EpisodeLog
from replan.evaluate.scores import GradedRun

INDEX = "index.json"


class DrawnPlan(Struct, frozen=True, kw_only=True):
    """A plan that was checked or submitted, graded afresh."""

    reply: int  # where it is in the transcript
    call: int
    reward: float  # that it earns, or would have earned
    verdict: Any  # the world's own; None if the plan is unreadable


class Transcript(Struct, frozen=True, kw_only=True):
    task: Any  # the world's public task
    optimal_cost: int
    log: EpisodeLog
    plans: list[DrawnPlan]


class Pages:
    """The documents under `api/board/`, for the runs as they stood when they were opened."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.runs = open_runs(folders)
        self.board = rank(self.runs)
        self._episodes = {
            f"{row.run}/{position}-{cell.rollout}.json": (self.runs[row.run], task.id, cell.rollout)
            for league in self.board.leagues
            for row in league.rows
            for position, (task, cells) in enumerate(zip(league.tasks, row.cells, strict=True))
            for cell in cells
        }

    def get(self, path: str) -> object | None:
        if path == INDEX:
            return self.board
        return _transcript(*self._episodes[path]) if path in self._episodes else None

    def write_site(self, folder: Path) -> None:
        """Write the viewer and every document. An earlier site is updated, and files added to it are kept."""
        from replan.serve.viewer import BUNDLE
        from replan.serve.viewer.models import Site

        documents = folder / "api" / "board"
        if not documents.is_dir() and folder.exists() and any(folder.glob("[!.]*")):
            raise ReplanError(f"{folder} holds other files, and no board. Choose a new or empty folder.")
        documents.mkdir(parents=True, exist_ok=True)
        for stale in list(documents.glob("*/*.json")):
            stale.unlink()
        shutil.copytree(BUNDLE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "api" / "site.json").write_bytes(msgspec.json.encode(Site(board=True)))
        for path in (*self._episodes, INDEX):
            (documents / path).parent.mkdir(exist_ok=True)
            (documents / path).write_bytes(msgspec.json.encode(self.get(path)))


def _transcript(run: GradedRun, task_id: str, rollout: int) -> Transcript | None:
    task, log = run.pack[task_id], run.episode(task_id, rollout)
    if log is None:
        return None
    plans = [
        DrawnPlan(reply=turn, call=number, reward=graded.reward, verdict=graded.verdict)
        for turn, reply in enumerate(log.replies)
        for number, call in enumerate(reply.calls)
        if call.verdict
        for graded in [grade(task, call.plan, run.header.options.reward)]
    ]
    return Transcript(task=task.public, optimal_cost=task.reference.optimal_cost, log=log, plans=plans)

"""What the viewer's board reads. `replan view` serves these documents, and a static site stores them."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec import Struct

from replan.core.errors import ReplanError
from replan.evaluate.analysis.board import Board, BoardRow, League, rank
from replan.evaluate.analysis.comparison import compare, why_not_comparable
from replan.evaluate.analysis.graded import open_runs
from replan.evaluate.analysis.report import Changes, RunReport, changes, run_report
from replan.evaluate.analysis.result import read_result
from replan.evaluate.render.transcript import Transcript, transcript
from replan.grading.rewards import RewardName

INDEX = "index.json"


class ReportPage(Struct, frozen=True, kw_only=True):
    report: RunReport
    changes: list[Changes]  # against the other of two runs, or else its neighbours on the board


Document = Board | ReportPage | Transcript


class Pages:
    """The documents under `api/board/`, for the runs as they stood when they were opened."""

    def __init__(self, folders: Sequence[Path], reward: RewardName | None = None) -> None:
        files = [path for path in folders if path.is_file()]  # results, which have no pages of their own
        runs = [path for path in folders if path not in files]
        self.runs = open_runs(runs, reward) if runs or not files else []
        self.board = rank(self.runs, list(map(read_result, files)))
        self._documents = dict(entry for league in self.board.leagues for entry in self._of(league))

    def get(self, path: str, shared: bool = False) -> Document | None:
        if path == INDEX:
            return self.board
        return self._documents[path](shared) if path in self._documents else None

    def write_site(self, folder: Path) -> None:
        """Write the viewer and every document. An earlier site is updated, and files added to it are kept."""
        from replan.viewer import BUNDLE
        from replan.viewer.models import SiteInfo

        documents = folder / "api" / "board"
        if not documents.is_dir() and folder.exists() and any(folder.glob("[!.]*")):
            raise ReplanError(
                f"{folder} holds other files, and no board. Choose a new or empty folder.", "exists"
            )
        documents.mkdir(parents=True, exist_ok=True)
        for stale in list(documents.glob("*/*.json")):
            stale.unlink()
        shutil.copytree(BUNDLE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "api" / "site.json").write_bytes(msgspec.json.encode(SiteInfo(board=True)))
        for path in (*self._documents, INDEX):
            (documents / path).parent.mkdir(exist_ok=True)
            (documents / path).write_bytes(msgspec.json.encode(self.get(path, shared=True)))

    def _report(self, league: League, row: BoardRow, _shared: bool) -> ReportPage:
        compared = [pair for pair in league.comparisons if row.name in (pair.first, pair.second)]
        if len(self.runs) == 2 and not why_not_comparable(self.runs[0], self.runs[1]):
            compared = [compare(self.runs[row.run], self.runs[1 - row.run])]
        report = run_report(self.runs[row.run], row.run, row.name)
        return ReportPage(report=report, changes=[changes(pair) for pair in compared])

    def _of(self, league: League) -> Iterator[tuple[str, Callable[[bool], Document | None]]]:
        for row in league.rows:
            run = self.runs[row.run]
            yield f"{row.run}/report.json", cache(partial(self._report, league, row))
            for position, (task, cells) in enumerate(zip(league.tasks, row.cells, strict=True)):
                for cell in cells:
                    path = f"{row.run}/{position}-{cell.rollout}.json"
                    yield path, partial(transcript, run, task.id, cell.rollout)

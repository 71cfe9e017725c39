"""What the viewer's board reads. `replan view` serves these documents, and a static site stores them."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from replan._version import __version__
from replan.core.errors import ReplanError
from replan.evaluate.analysis.board import Board, BoardRow, League, rank
from replan.evaluate.analysis.comparison import compare, why_not_comparable
from replan.evaluate.analysis.graded import GradedRun, open_runs
from replan.evaluate.analysis.report import Changes, RunReport, changes, run_report
from replan.evaluate.analysis.result import read_result
from replan.evaluate.render.transcript import Transcript, transcript
from replan.evaluate.run.folder import MAX_FILE_BYTES, RunFolder
from replan.files.reading import read_limited
from replan.grading.rewards import RewardName

INDEX = "index.json"

_FOLDER = "documents"


class BoardPage(Board, frozen=True, kw_only=True):
    addresses: dict[str, str]  # of each other document, by its place: RUN/report.json, RUN/TASK-ROLLOUT.json


class ReportPage(Struct, frozen=True, kw_only=True):
    report: RunReport
    changes: list[Changes]  # against the other of two runs, or else its neighbours on the board


Document = BoardPage | ReportPage | Transcript


class Pages:
    """The documents under `api/board/`, for the runs as they stood when they were opened.

    A document's address is a digest of all that it is made from. So a board that a browser has kept can
    lead to nothing, but never to another run's episode.
    """

    def __init__(self, folders: Sequence[Path], reward: RewardName | None = None) -> None:
        files = [path for path in folders if path.is_file()]  # results, which have no pages of their own
        runs = [path for path in folders if path not in files]
        self.runs = open_runs(runs, reward) if runs or not files else []
        self._played = list(map(_played, self.runs))
        self.board = rank(self.runs, list(map(read_result, files)))
        self._documents: dict[str, Callable[[bool], Document | None]] = {}  # by place
        self._addresses: dict[str, str] = {}
        for league in self.board.leagues:
            for row in league.rows:
                self._add_run(league, row)
        self._places = {address: place for place, address in self._addresses.items()}

    def get(self, place: str, shared: bool = False) -> Document | None:
        if place == INDEX:
            return BoardPage(**asdict(self.board), addresses=self._addresses)
        return self._documents[place](shared) if place in self._documents else None

    def at(self, address: str) -> Document | None:
        return self.get(self._places[address]) if address in self._places else None

    def is_current(self) -> bool:
        return self._played == [_played(RunFolder(run.folder)) for run in self.runs]

    def write_site(self, folder: Path) -> None:
        """Write the viewer and every document. An earlier site is updated, and files added to it are kept."""
        from replan.viewer import BUNDLE
        from replan.viewer.models import SiteInfo

        documents = folder / "api" / "board"
        if not documents.is_dir() and folder.exists() and any(folder.glob("[!.]*")):
            raise ReplanError(
                f"{folder} holds other files, and no board. Choose a new or empty folder.", "exists"
            )
        (documents / _FOLDER).mkdir(parents=True, exist_ok=True)
        shutil.copytree(BUNDLE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "api" / "site.json").write_bytes(msgspec.json.encode(SiteInfo(board=True)))
        for address, place in (self._places | {INDEX: INDEX}).items():
            (documents / address).write_bytes(msgspec.json.encode(self.get(place, shared=True)))
        for stale in set(documents.glob("*/*.json")) - {documents / address for address in self._places}:
            stale.unlink()

    def _add_run(self, league: League, row: BoardRow) -> None:
        run, played = self.runs[row.run], self._played[row.run]
        rivals = [
            (_digest(*it.values()), other.reward) for it, other in zip(self._played, self.runs, strict=True)
        ]
        report = cache(partial(self._report, league, row))
        self._add(f"{row.run}/report.json", report, row.run, [it.name for it in league.rows], rivals)
        for position, (task, cells) in enumerate(zip(league.tasks, row.cells, strict=True)):
            for cell in cells:
                digest = played.get((task.id, cell.rollout))
                make = partial(_unchanged_transcript, run, task.id, cell.rollout, digest)
                self._add(
                    f"{row.run}/{position}-{cell.rollout}.json",
                    make,
                    digest,
                    run.reward,
                    league.pack_checksum,
                )

    def _add(self, place: str, make: Callable[[bool], Document | None], *sources: object) -> None:
        self._documents[place] = make
        self._addresses[place] = f"{_FOLDER}/{_digest(__version__, *sources)}.json"

    def _report(self, league: League, row: BoardRow, _shared: bool) -> ReportPage:
        compared = [pair for pair in league.comparisons if row.name in (pair.first, pair.second)]
        if len(self.runs) == 2 and not why_not_comparable(self.runs[0], self.runs[1]):
            compared = [compare(self.runs[row.run], self.runs[1 - row.run])]
        report = run_report(self.runs[row.run], row.run, row.name)
        return ReportPage(report=report, changes=[changes(pair) for pair in compared])


class ViewedPages:
    """What `replan view` serves. Runs may be played meanwhile, and each load of the board takes that in."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._pages = Pages(folders)

    def at(self, address: str) -> Document | None:
        if address != INDEX:
            return self._pages.at(address)
        if not self._pages.is_current():
            self._pages = Pages(self._folders)
        return self._pages.get(INDEX)


def _unchanged_transcript(
    run: GradedRun, task_id: str, rollout: int, digest: str | None, shared: bool
) -> Transcript | None:
    unchanged = _digest_of(run, task_id, rollout) == digest
    return transcript(run, task_id, rollout, shared) if unchanged else None


def _played(run: RunFolder) -> dict[tuple[str, int], str | None]:
    return {planned: _digest_of(run, *planned) for planned in run.planned()}


def _digest_of(run: RunFolder, task_id: str, rollout: int) -> str | None:
    """Of an episode's file as it is now, if there is one."""
    if not (path := run.path(task_id, rollout)).exists():
        return None
    return _digest(
        run.header.started, run.header.title, read_limited(path, "a file of a run", MAX_FILE_BYTES)
    )


def _digest(*sources: object) -> str:
    return hashlib.sha256(msgspec.json.encode(sources)).hexdigest()[:20]

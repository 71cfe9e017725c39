"""A stored run with its plans graded afresh: what `load_run` gives, and the board and the report read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from replan.core.errors import ReplanError, unknown
from replan.evaluate.analysis.calibration import check_band
from replan.evaluate.analysis.rows import episode_row
from replan.evaluate.analysis.scores import Score, score, task_facts
from replan.evaluate.analysis.summary import Failure, Results, Summary, counted, summarise
from replan.evaluate.run.folder import RunFolder
from replan.evaluate.run.log import EpisodeLog
from replan.evaluate.run.tasks import yardsticks
from replan.evaluate.suite.parts import part_of
from replan.grading.grade import Reward
from replan.grading.rewards import REWARDS, RewardName
from replan.tasks.task_list import write_task_list

SIGNAL = "signal.txt"
BAND = "band.txt"


class GradedRun(RunFolder):
    def __init__(self, folder: Path, reward: Reward | None = None) -> None:
        if not (reward is None or callable(reward) or reward in REWARDS):
            raise unknown("reward", reward, REWARDS)
        super().__init__(folder)
        self.reward: Reward = reward or self.header.options.reward

    @cached_property
    def results(self) -> Results:
        results = Results({}, [], [], set(), Counter())
        # In the pack's order, so that a run that was extended has the interval of one that was not.
        order = {it: position for position, it in enumerate(it for pack in self.packs for it in pack.ids())}
        for task_id in sorted(self.positions, key=lambda task_id: order.get(task_id, 0)):
            pack = self.pack_of(task_id)
            task = pack.parse(task_id)
            part = part_of(task) if self.header.suite else ""
            facts = results.tasks[task_id] = task_facts(task, yardsticks(pack, task), self.reward, part)
            for log in self.rollouts(task_id):
                for reply in log.replies:
                    results.spent.update(input=reply.input_tokens, output=reply.output_tokens)
                if log.end == "error":
                    results.failures.append(
                        Failure(task_id=task_id, rollout=log.rollout, error=log.error or "")
                    )
                elif scored := score(task, facts, log, self.reward, self.header.options):
                    results.scores.append(scored)
                else:
                    results.dead_ends.add((task_id, log.rollout))
        return results

    @property
    def scores(self) -> list[Score]:
        """The finished episodes in figures."""
        return self.results.scores

    def summary(self) -> Summary:
        """What `replan eval --json` prints."""
        return self._summary

    def rows(self) -> list[dict[str, Any]]:
        """One flat row for each episode, errors included, as pandas and polars take them."""
        return list(self.iter_rows())

    def iter_rows(self) -> Iterator[dict[str, Any]]:
        """`rows`, one at a time."""
        scores = {(score.task_id, score.rollout): score for score in self.scores}
        for log in self.episodes():
            score = scores.get((log.task_id, log.rollout))
            if dead_end := (log.task_id, log.rollout) in self.results.dead_ends:
                log = replace(log, end="dead_end")
            if score or dead_end or log.end == "error":  # or else it has finished since the run was graded
                yield episode_row(self.header, self.results.tasks[log.task_id], log, score)

    def write_signal(self) -> str | None:
        """List the training tasks whose rollouts differ, if there can be any, and say where."""
        if not ((calibration := self.summary().calibration) and self.results.training):
            return None
        return self._write_list(SIGNAL, calibration.signal, "a signal")

    def write_band(self, band: tuple[float, float]) -> str:
        """List the training tasks whose mean reward is in the band, ends included, and say where."""
        check_band(band, [split for pack in self.packs for split in pack.counts])
        (low, high), results = band, self.results
        ids = [
            it
            for it, mean in results.means.items()
            if it in results.training and low <= round(mean, 9) <= high
        ]
        return self._write_list(BAND, ids, f"a mean from {low:g} to {high:g}")

    def _write_list(self, name: str, ids: list[str], having: str) -> str:
        write_task_list(self.folder / name, ids)
        return f"Wrote {counted(len(ids), 'training task')} with {having} to {self.folder / name}."

    def __iter__(self) -> Iterator[EpisodeLog]:
        return self.episodes()

    def __len__(self) -> int:
        return sum(self.path(*planned).exists() for planned in self.planned())

    def __repr__(self) -> str:
        return f"<Run {self.header.title!r} on {self.header.world}: {len(self)} episodes>"

    @cached_property
    def _summary(self) -> Summary:
        name = self.reward if isinstance(self.reward, str) else "your own"
        return summarise(self.header, self.results, name)


def open_runs(folders: Sequence[Path], reward: RewardName | None = None) -> list[GradedRun]:
    """The runs in these folders, each once."""
    if not folders:
        raise ReplanError("Name at least one run: a folder that replan eval wrote.", "no_run")
    return [GradedRun(folder, reward) for folder in {folder.resolve(): folder for folder in folders}.values()]


def run_names(runs: Sequence[GradedRun]) -> list[str]:
    """Each run's name or model, with as much of its folder's path as tells it from the others."""
    choices = [
        (title, f"{title} ({run.folder.resolve().name})", f"{title} ({run.folder})")
        for run in runs
        for title in [run.header.title]
    ]
    uses = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in choices]

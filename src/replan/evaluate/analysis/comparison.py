"""Two runs side by side, task by task, and the settings in which runs differ."""

from collections.abc import Collection, Sequence
from statistics import fmean

from msgspec import Struct

from replan.core.errors import ReplanError
from replan.episode.options import OPTION_NAMES
from replan.evaluate.analysis.calibration import TIE
from replan.evaluate.analysis.graded import GradedRun, run_names
from replan.evaluate.analysis.intervals import Interval, p_value, paired_interval
from replan.evaluate.run.log import Sampling, brief, settings

SAMPLING = Sampling.__struct_fields__
GAME = (*OPTION_NAMES, "prompt_version", "rules_version", "sandbox")


class Pair(Struct, frozen=True, kw_only=True):
    task_id: str
    first: float
    second: float


class Comparison(Struct, frozen=True, kw_only=True):
    """The first run less the second, on the tasks that both have finished."""

    first: str
    second: str
    difference: float
    interval: Interval | None
    p_value: float  # the chance of so large a difference between equal players
    wins: int
    ties: int
    losses: int
    tasks: list[Pair]
    differences: list[str]  # in their settings


def why_not_comparable(first: GradedRun, second: GradedRun) -> str | None:
    """Any two runs whose rewards mean the same can be compared, such as one model with different limits."""
    if len({(run.header.options.code, run.header.options.code_seconds) for run in (first, second)}) > 1:
        return "Two runs can be compared only if both are without code, or both have the same code seconds."
    if first.header.sandbox != second.header.sandbox:
        return "The two runs have different sandboxes, in which a code second does not go equally far."
    if (first.header.pack_checksum, first.reward) != (second.header.pack_checksum, second.reward):
        return "Two runs can be compared only if they have the same pack and the same reward (see --reward)."
    if not first.results.means.keys() & second.results.means.keys():
        return "The two runs have no finished task in common."
    return None


def compare(first: GradedRun, second: GradedRun, names: Sequence[str] = ()) -> Comparison:
    if why := why_not_comparable(first, second):
        raise ReplanError(why, "not_comparable")
    names, theirs = names or run_names([first, second]), second.results.means
    pairs = [
        Pair(task_id=task_id, first=mean, second=theirs[task_id])
        for task_id, mean in first.results.means.items()
        if task_id in theirs
    ]
    gaps = {pair.task_id: pair.first - pair.second for pair in pairs}
    wins, losses = sum(gap >= TIE for gap in gaps.values()), sum(gap <= -TIE for gap in gaps.values())
    grouped = first.results.grouped
    return Comparison(
        first=names[0],
        second=names[1],
        difference=fmean(gaps.values()),
        interval=paired_interval(
            grouped({pair.task_id: pair.first for pair in pairs}),
            grouped({pair.task_id: pair.second for pair in pairs}),
        ),
        p_value=p_value(grouped(gaps)),
        wins=wins,
        ties=len(pairs) - wins - losses,
        losses=losses,
        tasks=pairs,
        differences=differences([first, second], names, (*SAMPLING, *GAME)),
    )


def differences(runs: Sequence[GradedRun], names: Sequence[str], among: Collection[str]) -> list[str]:
    """A sentence for each of these settings in which the runs that have it differ."""
    each = list(zip(names, map(_settings, runs), strict=True))
    said = []
    for setting in among:
        holders: dict[str, tuple[str, list[str]]] = {}  # two long values may begin alike
        for name, values in each:
            if setting in values:
                holders.setdefault(repr(values[setting]), (brief(values[setting]), []))[1].append(name)
        if len(holders) > 1:
            parts = "; ".join(f"{value} for {', '.join(named)}" for value, named in holders.values())
            said.append(f"The runs differ in {setting.replace('_', ' ')}: {parts}.")
    return said


def _settings(run: GradedRun) -> dict[str, object]:
    """Only a model has sampling, and only code play a sandbox and its seconds."""
    header, versions = run.header, "+".join(map(str, run.summary().prompt_versions))
    lacks = [*(() if header.endpoint else SAMPLING), *(() if header.sandbox else ["sandbox"])]
    lacks += [] if header.options.code else ["code_seconds"]
    values = settings(header) | {"reward": run.reward, "prompt_version": versions}
    return {name: value for name, value in values.items() if name not in lacks}

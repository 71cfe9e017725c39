"""A run of the suite as a file that can be published: its scores task by task, and no plan or prompt."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from replan.core.errors import ReplanError
from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.analysis.scores import Score, TaskFacts
from replan.evaluate.run.folder import EPISODES
from replan.evaluate.run.log import Sampling
from replan.files.project import PROJECT
from replan.files.reading import MB, read_text
from replan.files.writing import write_whole

RESULT_FORMAT = 1
SHIPPED = PROJECT / "results"

_KINDS = {"policy": "built-in policy", "agent": "outside agent", "program": "program"}

Share = Annotated[float, Meta(ge=0, le=1)]


class TaskResult(Struct, frozen=True, kw_only=True):
    """Means over a task's rollouts. They are None if each met a dead end."""

    id: str
    world: str
    part: str
    level: int | None
    group: str  # tasks that share one are not independent
    reward: Share | None
    legal: Share | None
    input_tokens: int  # in all
    output_tokens: int


class Result(Struct, frozen=True, kw_only=True):
    replan_result: int  # the format's version
    name: str
    model: str
    kind: str  # of player
    suite: int  # its version
    pack_checksum: str
    rules_version: int
    prompt_version: int
    sandbox: str | None = None  # with code
    package_version: str
    started: str
    options: EpisodeOptions
    sampling: Sampling
    rollouts: int
    tasks: Annotated[list[TaskResult], Meta(min_length=1)]


class _Format(Struct):
    replan_result: int


def result_of(run: GradedRun, name: str | None = None) -> Result:
    header = run.header
    if not header.suite or callable(run.reward):
        raise ReplanError("Only a run of the suite has a result. Play it with replan eval all.", "no_suite")
    if not run.summary().complete:
        raise ReplanError(f"{run.folder} is incomplete. Play the rest of it first.", "incomplete")
    return Result(
        replan_result=RESULT_FORMAT,
        name=name or header.title,
        model=header.model,
        kind=_KINDS.get(header.provider, "model"),
        suite=header.suite,
        pack_checksum=header.pack_checksum,
        rules_version=header.rules_version,
        prompt_version=header.prompt_version,
        sandbox=header.sandbox,
        package_version=header.package_version,
        started=header.started,
        options=replace(header.options, reward=run.reward),
        sampling=header.sampling,
        rollouts=header.rollouts,
        tasks=[_of_task(it, run.results.by_task.get(it.id, [])) for it in run.results.tasks.values()],
    )


def write_result(path: Path, result: Result) -> None:
    """With a line for each task, which suits a reader and a diff."""
    head = msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(result, tasks=[])), indent=1)
    lines = b",\n  ".join(map(msgspec.json.encode, result.tasks))
    write_whole(path, head.removesuffix(b"]\n}") + b"\n  " + lines + b"\n ]\n}\n")


def read_result(path: Path) -> Result:
    text = read_text(path, "a result", 16 * MB)
    try:
        if msgspec.json.decode(text, type=_Format).replan_result > RESULT_FORMAT:
            raise ReplanError(f"{path} has a newer format. Upgrade replan.", "newer_format")
        return msgspec.json.decode(text, type=Result)
    except (msgspec.DecodeError, RecursionError) as error:
        if path.parent.name == EPISODES:
            raise ReplanError(f"{path} is one episode. Name its run, {path.parents[1]}.", "no_run") from None
        raise ReplanError(f"{path} is not a run, or a file of report --result: {error}.", "no_run") from None


def shipped_results() -> list[Result]:
    return [read_result(path) for path in sorted(SHIPPED.glob("*.json"))]


def _of_task(task: TaskFacts, scores: list[Score]) -> TaskResult:
    return TaskResult(
        id=task.id,
        world=task.world,
        part=task.part,
        level=task.level,
        group=task.group,
        reward=fmean(score.reward for score in scores) if scores else None,
        legal=fmean(score.legal for score in scores) if scores else None,
        input_tokens=sum(score.input_tokens for score in scores),
        output_tokens=sum(score.output_tokens for score in scores),
    )

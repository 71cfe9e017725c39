"""`replan eval`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from cyclopts import Parameter
from rich.progress import MofNCompleteColumn, Progress

from replan.cli.common import Flag, JsonFlag, PackPath, err, print_json, say, tell
from replan.cli.runs import Band
from replan.core.errors import ReplanError
from replan.episode.options import EpisodeOptions
from replan.evaluate.api import Run, run_eval
from replan.evaluate.play.flags import Connection, SamplingFlags
from replan.evaluate.render.blocks import as_text
from replan.evaluate.render.board import summary_blocks
from replan.evaluate.run.log import EpisodeLog
from replan.tasks.selection import Selection

WorldOrAll = Annotated[str, Parameter(help="A world's name, or all for the suite.")]
Quick = Annotated[bool, Parameter(negative="", help="With all: only a fixed part of about 30 tasks.")]
TaskOptions = Annotated[Selection, Parameter(name="*", group="Tasks", negative="", show_default=False)]


class GivenOptions(EpisodeOptions):
    given: dict[str, Any]  # only these count, since a server has its own for the others

    def __new__(cls, **given: Any) -> Self:
        options = super().__new__(cls)
        options.given = given
        return options

    def __post_init__(self) -> None:
        """`run_eval` checks them, once it knows whether a program plays."""


def command(
    world: WorldOrAll,
    *,
    model: str | None = None,
    program: Path | None = None,
    quick: Quick = False,
    name: str | None = None,
    out: Path | None = None,
    fresh: Flag = False,
    resume: Flag = False,
    rollouts: int = 1,
    band: Band = None,
    concurrency: int | None = None,
    url: str | None = None,
    pack: PackPath = None,
    json: JsonFlag = False,
    selection: TaskOptions = Selection(),  # noqa: B008
    connection: Annotated[Connection, Parameter(name="*", group="Endpoint")] = Connection(),  # noqa: B008
    sampling: Annotated[SamplingFlags, Parameter(name="*", group="Sampling")] = SamplingFlags(),  # noqa: B008
    episode: Annotated[GivenOptions, Parameter(name="*", group="Episode")] = GivenOptions(),  # noqa: B008
) -> None:
    """Play tasks with a model, a policy or a program. If it is stopped, run it again to play the rest.

    Parameters
    ----------
    model
        The provider's name for a model, or a built-in policy such as greedy, follow-checks or optimum.
    program
        A Python file to run on every task, in the sandbox, in place of a model. Its last proposal counts.
    name
        The run's name, such as a checkpoint's. By default the model.
    out
        The run's folder. By default runs/WORLD-SPLIT-NAME.
    fresh
        Play everything again. A run that is in the folder is moved beside it, to FOLDER.old-1.
    resume
        Keep the run's episodes even if it is finished, or its endpoint or prompt version was another.
    rollouts
        Episodes for each task. With several, training tasks that give a signal are listed in RUN/signal.txt.
    concurrency
        Episodes at a time. By default 8, or for a program one on each core.
    url
        Play against this replan server, instead of in process. Its episode options are then the defaults.
    """
    with _progress() as advance:
        run = run_eval(
            world,
            model,
            program=program,
            quick=quick,
            name=name,
            out=out,
            fresh=fresh,
            resume=resume,
            rollouts=rollouts,
            band=band,
            concurrency=concurrency,
            url=url,
            pack=pack,
            on_note=_tell,
            on_episode=advance,
            **vars(selection) | vars(connection) | vars(sampling) | episode.given,
        )
    (_print_json if json else _print)(run)
    if not run.summary().complete:
        advice = "Run the same command again to play what is missing."
        if run.header.endpoint and not run.summary().episodes:
            advice = f"No episode has a score, so check that {run.header.endpoint} serves the model. {advice}"
        raise ReplanError(f"The run is incomplete. {advice}")


def _print(run: Run) -> None:
    advice = " To see why it lost reward, use replan report." * bool(run.summary().episodes)
    notes = [f"The run is in {run.folder}.{advice}"]
    if run.reward != (played := run.header.options.reward):
        notes.append(f"It was played under {played}, which board and report use unless given --reward.")
    say(as_text([*summary_blocks(run.summary()), *notes]))


def _print_json(run: Run) -> None:
    sources = {endpoint: count for endpoint, count in run.reused.items() if endpoint}
    reuse = {"reused": run.reused.total(), "reused_from": sources, "reuse_note": run.reuse_note}
    print_json({"run": str(run.folder), **msgspec.structs.asdict(run.summary()), **reuse})
    for warning in run.summary().warnings:
        _tell(f"Warning: {warning}")


def _tell(sentence: str) -> None:
    tell(as_text([sentence]))


@contextmanager
def _progress() -> Iterator[Callable[[EpisodeLog, int, int], None]]:
    """A bar on a terminal, and elsewhere a line for each episode."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=err, transient=True)
    with progress if err.is_terminal else nullcontext():  # disabled, an older Rich prints a blank line
        bar = progress.add_task("Playing", total=None)

        def advance(log: EpisodeLog, ended: int, planned: int) -> None:
            progress.update(bar, completed=ended, total=planned)
            if log.end == "error" or not err.is_terminal:
                outcome = log.error or "no score" if log.reward is None else f"{log.reward:.3f}"
                _tell(f"{ended}/{planned} {log.task_id}: {log.end}, {outcome}")

        yield advance

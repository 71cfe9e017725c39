"""`replan eval`."""

import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter
from cyclopts.validators import Number
from rich.progress import MofNCompleteColumn, Progress

from replan.cli.common import JsonFlag, PackPath, WorldName, err, print_json
from replan.core.errors import ReplanError
from replan.core.grading import RewardName
from replan.core.options import EpisodeOptions, Style
from replan.core.task_list import write_task_list
from replan.core.world import Detail
from replan.evaluate.choices import Connection, Selection, choose_entrant, new_header
from replan.evaluate.log import EpisodeLog, Sampling
from replan.evaluate.report import as_text, summary_blocks
from replan.evaluate.run import playing
from replan.evaluate.runner import Runner
from replan.evaluate.scores import GradedRun
from replan.evaluate.served import served_game
from replan.worlds import world_pack

SIGNAL = "signal.txt"

Count = Annotated[int, Parameter(validator=Number(gte=1))]
Limit = Annotated[int | None, Parameter(validator=Number(gte=1))]


@dataclass(frozen=True, kw_only=True)
class SamplingFlags:
    """What is asked of the model.

    Attributes
    ----------
    temperature
        By default the provider's.
    top_p
        By default the provider's.
    seed
        Each rollout gets its own seed, made from this one.
    max_tokens
        Tokens in one reply. By default the provider's limit, and 16384 for Anthropic.
    max_episode_tokens
        Tokens in all the replies of an episode.
    max_turns
        Replies in an episode.
    extra
        A JSON object of further fields for each request, such as reasoning_effort. It is logged.
    """

    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    max_tokens: Limit = None
    max_episode_tokens: Limit = None
    max_turns: Limit = None
    extra: str | None = None

    def sampling(self) -> Sampling:
        if not all(0 <= (value or 0) < math.inf for value in (self.temperature, self.top_p)):
            raise ReplanError("--temperature and --top-p must be numbers of at least 0.")
        try:
            extra = msgspec.json.decode(self.extra or "{}", type=dict[str, Any])
        except msgspec.DecodeError as error:
            raise ReplanError(f"--extra must be a JSON object: {error}.") from None
        return msgspec.convert(asdict(self) | {"extra": extra}, Sampling)


@dataclass(frozen=True, kw_only=True)
class EpisodeFlags:
    """The episode's options. Those that are not given are the server's, if there is one.

    Attributes
    ----------
    reward
        By default standard.
    style
        By default tools, for native tool calls. With arena, each reply is one JSON object.
    detail
        By default compact.
    max_checks
        By default 10, or 5 in the arena style.
    max_calls
        By default 24, or 12 in the arena style.
    """

    reward: RewardName | None = None
    style: Style | None = None
    detail: Detail | None = None
    max_checks: int | None = None
    max_calls: int | None = None


def command(
    world: WorldName,
    *,
    model: str,
    out: Path | None = None,
    rollouts: Count = 1,
    concurrency: Count = 8,
    url: str | None = None,
    pack: PackPath = None,
    json: JsonFlag = False,
    selection: Annotated[
        Selection, Parameter(name="*", group="Tasks", negative="", show_default=False)
    ] = Selection(),  # noqa: B008
    connection: Annotated[Connection, Parameter(name="*", group="Endpoint")] = Connection(),  # noqa: B008
    sampling: Annotated[SamplingFlags, Parameter(name="*", group="Sampling")] = SamplingFlags(),
    episode: Annotated[EpisodeFlags, Parameter(name="*", group="Episode")] = EpisodeFlags(),
) -> None:
    """Play a split with a model or a built-in policy. Run the same command again to resume.

    Parameters
    ----------
    model
        The provider's name for a model, or a built-in policy such as greedy or optimum.
    out
        The run's folder. By default runs/WORLD-SPLIT-MODEL.
    rollouts
        Episodes for each task. With more than one, the tasks that give a learning signal are written out.
    concurrency
        Episodes at a time.
    url
        Play against this replan server, instead of in process.
    """
    offered = world_pack(world, pack)
    asked = {name: value for name, value in asdict(episode).items() if value is not None}
    offered, options = served_game(url, offered, asked) if url else (offered, EpisodeOptions(**asked))
    tasks = selection.of(offered)
    entrant = choose_entrant(model, tasks, connection, sampling.sampling())
    out = out or Path("runs", re.sub(r"[^\w.]+", "-", "-".join([world, *tasks.counts, model])))
    with playing(out, new_header(entrant, tasks, options, rollouts, url), tasks) as run:
        unfinished = run.unfinished()
        with _progress(len(run.planned()), len(unfinished)) as advance:
            Runner(
                run=run,
                player=entrant.player,
                concurrency=concurrency,
                url=url,
                retries=connection.retries,
                on_episode=advance,
            ).play(unfinished)
    _report(out, json)


def _report(out: Path, json: bool) -> None:
    summary = GradedRun(out).summary()
    if summary.calibration:
        write_task_list(out / SIGNAL, summary.calibration.signal)
    if json:
        print_json({"run": str(out), **msgspec.structs.asdict(summary)})
    else:
        signal = f" The tasks with a signal are in {out / SIGNAL}." if summary.calibration else ""
        print(as_text([*summary_blocks(summary), f"The run is in {out}.{signal}"]))
    if not summary.complete:
        sys.stdout.flush()
        raise ReplanError("The run is incomplete. Run the same command again to play what is missing.")


@contextmanager
def _progress(planned: int, unfinished: int) -> Iterator[Callable[[EpisodeLog], None]]:
    """A bar on a terminal, and elsewhere a line for each episode."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task("Playing", total=planned, completed=planned - unfinished)

        def advance(log: EpisodeLog) -> None:
            progress.advance(bar)
            if log.end == "error" or not err.is_terminal:
                outcome = log.error if log.reward is None else f"{log.reward:.3f}"
                done = f"{progress.tasks[0].completed:.0f}/{planned}"
                err.print(as_text([f"{done} {log.task_id}: {log.end}, {outcome}"]), soft_wrap=True)

        yield advance

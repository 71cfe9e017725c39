"""The public functions that play a run, and open one."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from msgspec import structs

from replan.core.errors import ReplanError, shown, unknown, whole_number
from replan.episode.options import CODE_SECONDS, EpisodeOptions
from replan.episode.wordings import require_wording
from replan.evaluate.analysis.calibration import check_band
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.analysis.report import run_report
from replan.evaluate.analysis.summary import counted
from replan.evaluate.play.flags import Connection, SamplingFlags
from replan.evaluate.programs.result import ProgramResult, try_program
from replan.evaluate.programs.trial import checked_source
from replan.evaluate.run.folder import HEADER, check_size
from replan.evaluate.run.log import EpisodeLog
from replan.evaluate.suite.parts import ALL
from replan.grading.grade import Reward
from replan.tasks.loading import world_pack
from replan.tasks.pool import CORES
from replan.tasks.selection import Selection
from replan.worlds import WORLDS

Where = str | os.PathLike[str]


class Run(GradedRun):
    """A run of `replan eval`. Iterate over it for its episodes, each read from disk in turn."""

    def __init__(self, folder: Path, reward: Reward | None = None) -> None:
        super().__init__(folder, reward)
        self.reused: Counter[str | None] = Counter()  # episodes that `run_eval` found finished, by endpoint
        self.reuse_note: str | None = None

    def _repr_html_(self) -> str:
        from replan.evaluate.render.blocks import as_html
        from replan.evaluate.render.report import brief_blocks

        return as_html(brief_blocks(run_report(self, 0, self.header.title), self))


def run_eval(
    world: str,
    model: str | None = None,
    *,
    program: Where | None = None,
    quick: bool = False,
    name: str | None = None,
    out: Where | None = None,
    fresh: bool = False,
    resume: bool = False,
    rollouts: int = 1,
    band: tuple[float, float] | None = None,
    concurrency: int | None = None,
    url: str | None = None,
    pack: Where | None = None,
    on_note: Callable[[str], object] = lambda _: None,
    on_episode: Callable[[EpisodeLog, int, int], object] = lambda *_: None,
    **options: Any,
) -> Run:
    """Play tasks with a model, a policy or a program's file, as `replan eval` does, and return the run.

    The world "all" is the suite. Each of that command's options is a keyword, such as `level=0` or
    `base_url=...`. A provider's failures raise nothing: `summary().complete` is then false, and the same call
    plays what is missing.

    Parameters
    ----------
    on_note
        Gets each sentence about the run, such as what was reused.
    on_episode
        Gets each episode as it ends, how many have ended and how many are planned, in another thread.
    options
        `extra` may be a dict. `reward` may be a function of the `Grade`, which the run cannot store: give it
        to `load_run` too.

    Examples
    --------
    >>> import tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> run = replan.run_eval("port", "greedy", limit=2, out=folder.name, reward=lambda grade: grade.legal)
    >>> run.summary().mean_reward
    1.0
    >>> folder.cleanup()
    """
    # Here, so that importing replan loads no client of a provider or a server.
    from replan.client.session import world_url
    from replan.evaluate.play import choices
    from replan.evaluate.play.runner import Runner
    from replan.evaluate.play.served import served_game
    from replan.evaluate.run.resuming import playing, set_aside

    reward = options.get("reward")
    selection, connection, sampling, asked = _grouped(
        options | {"reward": None} if callable(reward) else options
    )
    file = None if program is None else _path(program, "program")
    model, code = choices.name_and_code(model, file, asked.get("code"))
    if code:
        asked["code"] = True
    concurrency = _concurrency(concurrency, CORES if code else 8)
    if fresh and resume:
        raise ReplanError("Choose either --fresh or --resume.", "clashing_options")
    path = None if pack is None else _path(pack, "pack")
    rules = EpisodeOptions(**asked)
    if not url:
        packs = choices.choose_tasks(world, selection, rules, quick, path)
    elif world == ALL or quick:
        raise ReplanError("The suite is played in process, so it takes no --url.", "clashing_options")
    else:
        require_wording(WORLDS[world], rules.wording)
        url = world_url(url, world)
        offered, rules = served_game(url, world_pack(world, path), asked, selection.level)
        packs = [selection.for_testing(offered)]
    check_size(sum(map(len, packs)), rollouts)
    if band:
        check_band(band, [split for it in packs for split in it.counts])
    header = structs.replace(choices.new_header(model, name, packs, rules, rollouts, url), program=code)
    player, header = choices.choose_player(header, packs, connection, sampling.sampling())
    if header.provider != "policy":
        choices.require_prompts(packs, rules)
    label = ("quick" if quick else "suite") if header.suite else selection.label(packs[0])
    usual = Path("runs", re.sub(r"[^\w.]+", "-", f"{world}-{label}{'-code' * rules.code}-{header.title}"))
    folder = usual if out is None else _path(out, "out")
    if fresh and (kept := set_aside(folder)):
        on_note(f"The earlier run is now in {kept}.")
    unproven = sum(it.needs_proof(task_id) for it in packs for task_id in it.ids())
    if unproven and not (folder / HEADER).exists():
        on_note(f"Generating and proving {counted(unproven, 'task')}.")
    with playing(folder, header, packs, resume=resume, named=out is not None) as finished:
        run = Run(folder, reward)
        if finished:
            run.reused = Counter(finished.values())
            origin = f", played against {' and '.join(filter(None, run.reused))}" * any(run.reused)
            run.reuse_note = f"Reused {counted(len(finished), 'finished episode')} from {folder}{origin}."
            on_note(run.reuse_note)
        Runner(
            run=run,
            header=structs.replace(header, options=run.header.options),
            sources=packs,
            player=player,
            concurrency=concurrency,
            url=url,
            retries=connection.retries,
            on_episode=on_episode,
        ).play([it for it in run.planned() if it not in finished])
    for note in filter(None, (run.write_signal(), band and run.write_band(band))):
        on_note(note)
    return run


def run_program(
    world: str,
    code: str,
    *,
    code_seconds: float = CODE_SECONDS,
    reward: Reward = "standard",
    pack: Where | None = None,
    concurrency: int | None = None,
    **tasks: Any,
) -> ProgramResult:
    """Score a program as `replan eval --program` does, on all cores, and write nothing.

    The result has `mean_reward`, `by_budget` (the same by code seconds) and `tasks`. Each of those has its
    `task_id`, `reward`, `by_budget`, `grade`, `output`, `end` and `seconds`. No failure of the program is
    raised. At a dead end the reward is None, and the means leave it out.

    Parameters
    ----------
    code
        The program's source.
    tasks
        Any of `replan eval`'s choices of tasks, such as `split="train", limit=20`. By default `eval`, which
        a search should keep for its end.

    Examples
    --------
    >>> result = replan.run_program("rail", "print(task['rules']['turn_min']); propose([])", limit=1)
    >>> list(result.by_budget), result.tasks[0].output.strip(), result.tasks[0].grade.legal
    ([0.1, 0.3, 1.0, 3.0, 10.0], '4', False)
    """
    source, threads = checked_source(code), _concurrency(concurrency, CORES)
    options = EpisodeOptions(code=True, code_seconds=code_seconds)
    chosen = _selection(tasks).for_testing(world_pack(world, None if pack is None else _path(pack, "pack")))
    return try_program(source, chosen, options, reward, threads)


def _concurrency(asked: int | None, usual: int) -> int:
    return whole_number(usual if asked is None else asked, "--concurrency", 1)


def _grouped(options: dict[str, Any]) -> tuple[Selection, Connection, SamplingFlags, dict[str, Any]]:
    """The last are those of the episode's options that are given. A server has its own for the others."""
    groups = (Selection, Connection, SamplingFlags, EpisodeOptions)
    group_of = {field.name: group for group in groups for field in fields(group)}
    given: dict[type, dict[str, Any]] = {group: {} for group in groups}
    for name, value in options.items():
        if name not in group_of:
            raise unknown("option", name, group_of)
        given[group_of[name]][name] = value
    return (
        _selection(given[Selection]),
        Connection(**given[Connection]),
        SamplingFlags(**given[SamplingFlags]),
        {name: value for name, value in given[EpisodeOptions].items() if value is not None},
    )


def _selection(chosen: dict[str, Any]) -> Selection:
    names = [field.name for field in fields(Selection)]
    for name in chosen.keys() - names:
        raise unknown("option", name, names)
    if isinstance(chosen.get("task"), str):
        chosen["task"] = (chosen["task"],)
    if chosen.get("tasks") is not None:
        chosen["tasks"] = _path(chosen["tasks"], "tasks")
    return Selection(**chosen)


def load_run(path: Where, reward: Reward | None = None) -> Run:
    """Open a folder that `replan eval` wrote.

    Iterate over the run for its episodes, each with its prompt, replies and calls. `rows()` gives one flat
    row for each, and `summary()` the run's figures.

    Parameters
    ----------
    path
        The run's folder.
    reward
        Grade the plans under this reward, or by this function of the `Grade`, instead of the run's own.

    Examples
    --------
    >>> import tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> _ = replan.run_eval("port", "optimum", limit=2, out=folder.name)
    >>> [(row["end"], row["reward"]) for row in replan.load_run(folder.name).rows()]
    [('submitted', 1.0), ('submitted', 1.0)]
    >>> folder.cleanup()
    """
    return Run(_path(path, "path"), reward)


def _path(path: object, name: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ReplanError(f"{name} must be a path, as text or a Path, not {shown(path)}.", "wrong_type")
    return Path(path)

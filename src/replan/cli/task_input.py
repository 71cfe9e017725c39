"""The arguments of the commands that work on one task: finding it, and reading a plan for it."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter

from replan.api import as_events
from replan.core.errors import ReplanError, UnknownNameError, unknown
from replan.core.plans import PlanFormat, UnreadablePlanError, read_plan
from replan.core.task import Task
from replan.episode.policies import baseline_plan
from replan.files.reading import GZIP, read_limited
from replan.files.writing import write_whole
from replan.tasks.loading import load_pack
from replan.worlds import WORLDS

TaskId = Annotated[str, Parameter(help="A task's id, as listed by replan tasks WORLD.")]
PlanPath = Annotated[
    Path | None, Parameter(allow_leading_hyphen=True, help="A plan as a JSON file, or - for standard input.")
]
PolicyName = Annotated[
    str | None, Parameter(help="A built-in policy, such as greedy or optimum, instead of a plan file.")
]
EventsPath = Annotated[
    Path | None, Parameter(help="Write a legal network plan to this file as a DISPLIB solution.")
]
Hindsight = Annotated[bool, Parameter(negative="", help="Take a live task with all its news known.")]


class _Wrapped(msgspec.Struct):
    """A plan among other fields, as in a model's reply or the output of `replan solve --json`."""

    plan: msgspec.Raw


def find_task(task_id: str, path: Path | None) -> Task:
    """A stored or generated task of the pack at `path`, or else of any world."""
    shipped = (name for name, world in WORLDS.items() if world.pack_path.is_file())
    known = []
    for pack in map(load_pack, shipped if path is None else [path]):
        if pack.offers(task_id):
            return pack[task_id]
        known += pack.ids()
    if task_id in WORLDS:
        raise ReplanError(f"{task_id} is a world. Give a task's id, as listed by replan tasks {task_id}.")
    error = unknown("task", task_id, known)
    if path is not None:
        raise error
    advice = "For a task of your own, give --pack. For a DISPLIB file, replan import network makes one."
    raise UnknownNameError(f"{error} {advice}", error.code)


def chosen_plan(task: Task, path: Path | None, policy: str | None) -> list[object] | None:
    """The entries of the plan file or of the policy's plan. None if neither is given."""
    if path is not None and policy is not None:
        raise ReplanError("Give either a plan file or --policy, not both.")
    if path is not None:
        if task.live:
            raise ReplanError(
                f"{task.id} is live, and a commit counts only in its episode. If the file is a plan of the "
                "whole day, with all the news known, add --hindsight.",
                "live_task",
            )
        return _read_plan_file(path, task.world.plan_format)
    return None if policy is None else list(baseline_plan(task, policy))


def write_events(path: Path, task: Task, plan: object) -> None:
    write_whole(path, msgspec.json.encode(as_events(task, plan)) + b"\n")


def _read_plan_file(path: Path, form: PlanFormat) -> list[object]:
    piped, most_bytes = str(path) == "-", 4 * form.most_chars
    name = "Standard input" if piped else str(path)
    with sys.stdin.buffer if piped else path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if not piped and data.startswith(GZIP):
        data = read_limited(path, "a plan", most_bytes)
    if len(data) > most_bytes:
        raise ReplanError(f"{name} is too large: a plan has at most {form.most_chars} characters.")
    try:
        text = data.decode(json.detect_encoding(data))  # PowerShell's `>` writes UTF-16
    except UnicodeDecodeError:
        raise ReplanError(f"{name} is not Unicode text. Save it as JSON in UTF-8.") from None
    if not text.strip():
        raise ReplanError(f"{name} is empty. The plan with no entries is [].")
    with suppress(ValueError, RecursionError):
        text = bytes(msgspec.json.decode(text, type=_Wrapped).plan).decode()
    try:
        return read_plan(text, form)
    except UnreadablePlanError as error:
        raise ReplanError(f"{name}: {error}") from None

"""The arguments of the commands that work on one task: finding it, and reading a plan for it."""

import json
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from replan.core.errors import ReplanError, unknown
from replan.core.pack import Pack
from replan.core.plans import MAX_PLAN_CHARS, UnreadablePlanError, read_plan
from replan.core.task import Task
from replan.worlds import WORLDS, load_pack

TaskId = Annotated[str, Parameter(help="A task's id, as listed by replan tasks WORLD.")]
PlanPath = Annotated[
    Path | None, Parameter(allow_leading_hyphen=True, help="A plan as a JSON file, or - for standard input.")
]
PolicyName = Annotated[
    str | None, Parameter(help="A built-in policy, such as greedy or optimum, instead of a plan file.")
]

_MAX_PLAN_BYTES = 4 * MAX_PLAN_CHARS


def shipped_packs() -> list[Pack]:
    """The pack of every world that has one."""
    return [load_pack(name) for name, world in WORLDS.items() if world.pack_path.is_file()]


def find_task(task_id: str, path: Path | None) -> Task:
    packs = shipped_packs() if path is None else [load_pack(path)]
    for pack in packs:
        if task_id in pack:
            return pack[task_id]
    if task_id in WORLDS:
        raise ReplanError(f"{task_id} is a world. Give a task's id, as listed by replan tasks {task_id}.")
    raise unknown("task", task_id, [known for pack in packs for known in pack.ids()])


def chosen_plan(task: Task, path: Path | None, policy: str | None) -> list[object] | None:
    """The entries of the plan file or of the policy's plan. None if neither is given."""
    if path is not None and policy is not None:
        raise ReplanError("Give either a plan file or --policy, not both.")
    if path is not None:
        return _read_plan_file(path)
    if policy is None:
        return None
    if policy == "optimum":
        return list(task.reference.optimal_plan)
    if policy not in task.world.policies:
        raise unknown("policy", policy, [*task.world.policies, "optimum"])
    return list(task.world.policies[policy](task.public))


def _read_plan_file(path: Path) -> list[object]:
    piped = str(path) == "-"
    name = "Standard input" if piped else str(path)
    with sys.stdin.buffer if piped else path.open("rb") as file:
        data = file.read(_MAX_PLAN_BYTES + 1)
    if len(data) > _MAX_PLAN_BYTES:
        raise ReplanError(f"{name} is too large: a plan has at most {MAX_PLAN_CHARS} characters.")
    try:
        text = data.decode(json.detect_encoding(data))  # PowerShell's `>` writes UTF-16
    except UnicodeDecodeError:
        raise ReplanError(f"{name} is not Unicode text. Save it as JSON in UTF-8.") from None
    if not text.strip():
        raise ReplanError(f"{name} is empty. The plan with no entries is [].")
    try:
        return read_plan(text)
    except UnreadablePlanError as error:
        raise ReplanError(f"{name}: {error}") from None

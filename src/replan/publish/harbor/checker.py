"""What the agent runs as `check.pyz PLAN`. It exits with 0 if the plan is legal."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from replan.core.fitting import fit
from replan.core.plans import PlanFormat, UnreadablePlanError
from replan.core.task import PublicTask
from replan.core.verdict import Verdict
from replan.core.wording import Detail
from replan.publish.harbor.plan_file import read_plan_file

_PROBLEM_TOKENS = 500


def main(
    task_type: type[PublicTask],
    simulate: Callable[[Any, list[object]], Verdict],
    check_lines: Callable[[Any, Any, Detail], list[str]],
    form: PlanFormat,
    detail: Detail,
) -> int:
    here = Path(sys.argv[0]).parent
    parser = argparse.ArgumentParser(description="Simulate a plan for the task.json beside this file.")
    parser.add_argument("plan", nargs="?", type=Path, default=here / "plan.json")
    try:
        entries = read_plan_file(parser.parse_args().plan, form)
    except UnreadablePlanError as error:
        print(error)
        return 1
    task = _task(json.loads((here / "task.json").read_bytes()), task_type)
    verdict = simulate(task, entries)
    print(f"Legal. Cost {verdict.cost}." if verdict.legal else "Illegal.")
    print(*fit(verdict.problems, _PROBLEM_TOKENS), *check_lines(task, verdict, detail), sep="\n")
    return 0 if verdict.legal else 1


def _task(given: dict[str, Any], task_type: type[PublicTask]) -> PublicTask:
    """The agent's JSON lacks the fields that name the task, on which no rule depends."""
    lacking = (it for it in msgspec.structs.fields(task_type) if it.required and it.name not in given)
    return msgspec.convert(given | {it.name: it.type() for it in lacking}, task_type)

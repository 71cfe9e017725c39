"""The checker and the verifier as Python zip applications, cut from this package's own source."""

import ast
import io
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import replan
from replan.core.wording import Detail
from replan.core.world import World
from replan.grading.rewards import RewardName

_SOURCE = Path(replan.__file__).parents[1]

_CHECKER = """\
import sys
from {simulate.__module__} import {simulate.__name__} as simulate
from {lines.__module__} import {lines.__name__} as check_lines
from {task.__module__} import {task.__name__} as task_type
from replan.core.plans import PlanFormat
from replan.publish.harbor.checker import main

sys.exit(main(task_type, simulate, check_lines, {form!r}, {detail!r}))
"""

# The world imports its repair only when a plan needs it, which is too late to be found.
_VERIFIER = """\
import sys
sys.path.append(sys.argv[1])
from {package}.plans import repair
from {world.__module__} import {world.__name__} as World
from replan.publish.harbor.verifier import main

main(World(), {reward!r}, *sys.argv[2:])
"""


@cache
def checker_archive(world: World[Any, Any], detail: Detail) -> bytes:
    """For the agent. It leaves out the world's class, which would bring its policies."""
    parts = {"simulate": world.simulate, "lines": world.check_lines, "task": world.task_type}
    return _archive(_CHECKER.format(**parts, form=world.plan_format, detail=detail))


@cache
def verifier_archive(world: World[Any, Any], reward: RewardName) -> bytes:
    package = type(world).__module__.rpartition(".")[0]
    return _archive(_VERIFIER.format(package=package, world=type(world), reward=reward))


def _archive(main: str) -> bytes:
    """A program, and all of ours that it imports. The packages on the way are left empty."""
    files, waiting = {Path("__main__.py"): main}, _imported(main)
    while waiting:
        if (path := waiting.pop()) not in files:
            files[path] = (_SOURCE / path).read_text(encoding="utf-8")
            waiting += _imported(files[path])
    packages = {folder / "__init__.py": "" for path in files for folder in path.parents[:-1]}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, source in sorted((packages | files).items()):
            # With no date, an export is the same every time, and its images stay in a cache.
            archive.writestr(zipfile.ZipInfo(path.as_posix()), source, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _imported(source: str) -> list[Path]:
    """The files of ours that a module imports as it loads."""
    names = (
        name
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("replan.")
        for name in (str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names))
    )
    paths = (Path(name.replace(".", "/") + ending) for name in names for ending in (".py", "/__init__.py"))
    return [path for path in paths if (_SOURCE / path).is_file()]

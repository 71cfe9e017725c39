"""`replan import WORLD`. Each world's importer gives the options, by its signature and docstring."""

import functools
import inspect
import logging
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cyclopts import App, Parameter
from rich.text import Text

from replan.cli.common import JsonFlag, err, out, print_json, printable, say
from replan.core.errors import ReplanError
from replan.core.solving import Limits
from replan.tasks.importing import import_problems
from replan.worlds import WORLDS

Importer = Callable[..., Mapping[str, Any]]

command = App(name="import", default_parameter=Parameter(negative=(), consume_multiple=1))


def _command(importer: Importer) -> Callable[..., None]:
    @functools.wraps(importer)
    def run(*args: object, json: bool = False, **options: object) -> None:
        with _progress():
            report = importer(*args, **options)
        for warning in report.get("warnings", ()):
            err.print(warning, soft_wrap=True)
        if json:
            print_json(report)
        else:
            _print(report)
            if pack := report.get("pack"):
                say(f"Give it to other commands, as in: replan tasks --pack {shlex.quote(pack)}")
        if left_out := report.get("left_out_problems"):
            raise ReplanError(f"The pack was written without {', '.join(left_out)}.", "left_out")

    signature = inspect.signature(importer, eval_str=True)
    flag = inspect.Parameter("json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=JsonFlag)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), flag])  # type: ignore[attr-defined]
    run.__annotations__ = {**importer.__annotations__, "json": JsonFlag}
    return run


def _of_problems(world: str) -> Importer:
    def importer(
        problems: list[Path],
        /,
        *,
        out: Path,
        solutions: Path | None = None,
        split: str = "eval",
        seconds: float = Limits.seconds,
    ) -> Mapping[str, Any]:
        """Make a pack of published problems, each under its file's name without the endings.

        Parameters
        ----------
        problems
            The problems, as plain or gzipped JSON.
        out
            The pack to make.
        solutions
            A folder of solutions. A problem's cheapest one becomes its reference.
        split
            The tasks' split. All but train and starter are held out.
        seconds
            How long to solve each problem that has no solution.
        """
        return import_problems(WORLDS[world], problems, out, solutions, split, Limits(seconds))

    return importer


@contextmanager
def _progress() -> Iterator[None]:
    """What importers log becomes a status line."""
    with err.status("Importing") as status:

        class Status(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                status.update(Text(printable(record.getMessage())))

        log, handler = logging.getLogger("replan"), Status()
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        try:
            yield
        finally:
            log.removeHandler(handler)


def _print(report: Mapping[str, Any]) -> None:
    for key, value in report.items():
        label = key.replace("_", " ").capitalize()
        if key == "warnings" or value in ({}, []):
            continue
        if isinstance(value, Mapping):
            out.print(
                f"{label}:",
                *(f"{count:>9,}  {what}" for what, count in value.items()),
                sep="\n",
                soft_wrap=True,
            )
        else:
            out.print(
                f"{label}: {', '.join(map(str, value)) if isinstance(value, list) else value}", soft_wrap=True
            )


for _name in WORLDS:
    if WORLDS[_name].has("importer"):
        command.command(_command(WORLDS[_name].importer()), name=_name)
    elif WORLDS[_name].has("library"):
        command.command(_command(_of_problems(_name)), name=_name)

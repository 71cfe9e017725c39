"""`replan play` and `replan mcp`, through which an outside agent plays."""

import asyncio
import json
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from replan.cli.common import PackPath, say, tell
from replan.cli.eval_ import Quick, TaskOptions, WorldOrAll
from replan.core.errors import ReplanError, require_extra
from replan.episode.calls import PROPOSED
from replan.episode.options import EpisodeOptions
from replan.episode.tools import tools_of
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.play.agent import AgentRun
from replan.evaluate.play.choices import start_agent_run
from replan.evaluate.render.blocks import as_text
from replan.evaluate.render.board import summary_blocks
from replan.evaluate.run.folder import HEADER
from replan.evaluate.suite.parts import ALL
from replan.files.reading import MB
from replan.sandbox import require_sandbox
from replan.tasks.loading import world_pack
from replan.tasks.selection import Selection, offered
from replan.worlds import WORLDS

Tool = Literal["get_situation", "check_plan", "submit_plan", "run_python"]
Options = Annotated[EpisodeOptions, Parameter(name="*", group="Episode")]
AgentName = Annotated[str | None, Parameter(name=("--name", "--model"), help="The agent's name on a board.")]

_MOST_INPUT = 32 * MB
_USES = {
    "get_situation": "",
    "check_plan": " PLAN",
    "submit_plan": " PLAN",
    "run_python": " PROGRAM",
}


def play(
    run: str,
    tool: Tool | None = None,
    argument: Annotated[str, Parameter(allow_leading_hyphen=True)] = "-",
    /,
    *,
    number: int | None = None,
    out: Path | None = None,
    name: AgentName = None,
    quick: Quick = False,
    pack: PackPath = None,
    selection: TaskOptions = Selection(),  # noqa: B008
    options: Options = EpisodeOptions(),  # noqa: B008
) -> None:
    """Play each task of a run once, with one call a command.

    Parameters
    ----------
    run
        The run's folder. To start one, a world's name or all, with --out and a choice of tasks.
    tool
        The tool to call. Without one, the task in play is shown, or else the next is handed out.
    argument
        The plan or the program: itself, its file, or - for standard input.
    number
        The task with this number, from 1, so that several can be in play at once.
    out
        The folder of the run to start. The same command goes on with it.
    """
    if out:
        start_agent_run(run, out, name, selection, options, quick, pack)
    elif run in (ALL, *WORLDS) and not Path(run, HEADER).exists():
        raise ReplanError("To start a run, name its folder with --out.", "no_run")
    elif name or quick or pack or selection != Selection() or options != EpisodeOptions():
        raise ReplanError("A run keeps the tasks and options that it started with.", "clashing_options")
    playing = AgentRun(out or Path(run))
    command = f"replan play {shlex.quote(str(playing.folder))}"
    if tool:
        _call(playing, _in_play(playing, command) if number is None else number, tool, argument, command)
    elif playing.close():
        say(as_text(["Every task is played.", *summary_blocks(GradedRun(playing.folder).summary())]))
    else:
        say(playing.start(playing.unplayed()[0] if number is None else number))
        say(_usage(playing, command if number is None else f"{command} --number {number}"))


def _in_play(run: AgentRun, command: str) -> int:
    numbers = run.in_play()
    if len(numbers) > 1:
        raise ReplanError(f"{len(numbers)} tasks are in play. Say which, with --number.", "which_task")
    if not numbers:
        raise ReplanError(f"No task is in play. For the next one, run: {command}", "no_episode")
    return numbers[0]


def _usage(run: AgentRun, command: str) -> str:
    calls = [f"  {command} {tool}{_USES[tool]}" for tool in tools_of(run.header.options)]
    return "\n".join(
        ["\nEach call is one command. Give its argument itself, a file, or - for stdin:", *calls]
    )


def _call(run: AgentRun, number: int, tool: Tool, argument: str, command: str) -> None:
    if tool not in tools_of(run.header.options):
        raise ReplanError(f"This run was started without --code, so it has no {tool}.", "no_code")
    step = run.call(number, tool, {} if tool == "get_situation" else _arguments(tool, argument))
    say(step.text)
    if step.done:
        then = "To go on" if run.unplayed() else "It was the last. For the score"
        tell(f"\nTask {number} is over. {then}, run: {command}")


def _arguments(tool: Tool, argument: str) -> object:
    key = "code" if tool == "run_python" else "plan"
    text = _read(argument) if argument == "-" or _names_a_file(key, argument) else argument
    if not text.strip():
        raise ReplanError(f"{tool} needs its {key}: itself, a file, or standard input.", "empty")
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text), dict) and key in whole:  # as the prompt shows a call
            return {key: whole[key]}
    return {key: text}


def _names_a_file(key: str, argument: str) -> bool:
    """A mistyped name counts too, and is refused: as a plan, it would lose the episode."""
    if key == "plan":
        return argument not in ("", PROPOSED) and not argument.lstrip().startswith(("[", "{", '"', "`"))
    # Path.is_file raises for a name that is too long.
    return os.path.isfile(argument) or bool(re.fullmatch(r"\S+\.py", argument))  # noqa: PTH113


def _read(source: str) -> str:
    if source == "-":
        data = sys.stdin.buffer.read(_MOST_INPUT + 1)
    else:
        with Path(source).open("rb") as file:
            data = file.read(_MOST_INPUT + 1)
    if len(data) > _MOST_INPUT:
        raise ReplanError(f"A plan or a program has at most {_MOST_INPUT // MB} MB.", "too_large")
    try:
        return data.decode(json.detect_encoding(data))  # PowerShell's `>` writes UTF-16
    except UnicodeDecodeError:
        raise ReplanError("That is not Unicode text. Save it as UTF-8.", "not_text") from None


def mcp(
    world: WorldOrAll,
    *,
    out: Path | None = None,
    name: AgentName = None,
    quick: Quick = False,
    pack: PackPath = None,
    selection: TaskOptions = Selection(),  # noqa: B008
    options: Options = EpisodeOptions(),  # noqa: B008
) -> None:
    """Serve a world as a standard MCP server on stdio, for an assistant or another agent to play.

    Parameters
    ----------
    out
        Hand out each of the chosen tasks once, and record a run in this folder. Without it the agent picks
        its own tasks, which only --split narrows.
    """
    require_extra("mcp", "mcp")
    if options.code:
        require_sandbox()
    from replan.integrations.mcp import serve_run, serve_stdio

    if out:
        start_agent_run(world, out, name, selection, options, quick, pack)
        run = AgentRun(out)
        asyncio.run(serve_run(run, [it.world for it in run.packs], run.header.options))
    elif world == ALL or name or quick or selection != Selection(split=selection.split):
        raise ReplanError("A choice of tasks is for a run. Name its folder with --out.", "clashing_options")
    else:
        splits = [selection.split] if selection.split else []
        asyncio.run(serve_stdio(offered(world_pack(world, pack), splits), options))

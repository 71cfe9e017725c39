"""A standard MCP server on stdio, through which an assistant or another agent plays."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any, Protocol

import anyio
from anyio.abc import ObjectSendStream
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, ListToolsResult

from replan._version import __version__
from replan.core.errors import ReplanError, unknown
from replan.core.task import Task
from replan.core.world import World
from replan.episode.episode import Episode, Step
from replan.episode.options import EpisodeOptions
from replan.episode.tools import PlanForm, tool_schema, tools_of
from replan.episode.wordings import require_wording
from replan.integrations._common import require_tools_style
from replan.tasks.pack import Pack
from replan.tasks.pool import Pool

START = "start_episode"
_START_HELP = "Start a task, and get its rules and situation. By default it is a random one."
_NEXT_HELP = "Get the next task's rules and situation, or those of the task in play. Each is played once."
_NO_EPISODE = f"There is no episode: call {START} first."
_CHOICES = {
    "task_id": {"type": "string"},
    "split": {"type": "string"},
    "tier": {"type": "string"},
    "index": {"type": "integer", "description": "The task's place in the split, from 0."},
    "level": {"type": "integer", "description": "Invent a task of this level. 0 is the easiest."},
    "seed": {"type": "integer", "description": "The same seed gives the same task of the split or level."},
    "live": {"type": "boolean", "description": "With a level: news arrives during the episode."},
}


class McpSession:
    """The episodes of one assistant. MCP has no reset, so starting one is a tool."""

    def __init__(self, pack: Pack, options: EpisodeOptions, pool: Pool | None = None) -> None:
        require_wording(pack.world, options.wording)
        self._pack = pack
        self._pool = pool
        self._options = require_tools_style(options, "MCP")
        self._episodes: dict[str, Episode] = {}  # the unfinished ones, and the current one
        self._current: Episode | None = None

    def tools(self) -> list[dict[str, Any]]:
        splits = {"split": {"type": "string", "enum": self._pack.splits}}
        return _tools(self._pack.world, "list", self._options, _START_HELP, _CHOICES | splits)

    def call(self, tool: str, arguments: dict[str, Any] | None) -> Step:
        """Raises `ReplanError` if there is no episode to carry the call to."""
        if tool == START:
            return Step(self._start(arguments or {}))
        if self._current is None:
            raise ReplanError(_NO_EPISODE, "no_episode")
        step = self._current.step(tool, arguments)
        self._current.forget()
        return step

    def hold_news(self) -> None:
        """See `Episode.hold_news`."""
        if self._current:
            self._current.hold_news()

    def _start(self, arguments: dict[str, Any]) -> str:
        for key in arguments:
            if key not in _CHOICES:
                raise unknown("argument", key, _CHOICES)
        choice = {key: value for key, value in arguments.items() if value not in (None, "")}
        task_id = self._pack.choose(**choice)
        # Starting an unfinished task again must not refill its checks.
        self._episodes = {known: old for known, old in self._episodes.items() if not old.done}
        if task_id not in self._episodes:
            self._episodes[task_id] = Episode(self._task(task_id), **asdict(self._options))
        episode = self._current = self._episodes[task_id]
        head = f"Task {task_id}. Left: {episode.checks_left} checks, {episode.calls_left} calls."
        news = " News has come since its start: call get_situation." if episode.stage else ""
        return f"{head}{news}\n\n{episode.prompt}"

    def _task(self, task_id: str) -> Task:
        if self._pool and self._pack.needs_proof(task_id):
            return self._pool.rebuild(self._pack.world, task_id).result()
        return self._pack[task_id]


class RecordedRun(Protocol):
    """A run that hands out each of its tasks once, by number."""

    def unplayed(self) -> list[int]: ...

    def in_play(self) -> list[int]: ...

    def start(self, number: int) -> str: ...

    def call(self, number: int, tool: str, arguments: object, *, in_doubt: bool) -> Step: ...

    def close(self) -> bool: ...


class RunSession:
    """An agent that is scored. It chooses nothing, and a restart finds it where it was."""

    def __init__(self, run: RecordedRun, worlds: Sequence[World[Any, Any]], options: EpisodeOptions) -> None:
        self._run, self._worlds, self._options = run, worlds, options
        self._number = next(iter(run.in_play()), None)
        self._in_doubt = self._number is not None  # the last server may have died before it answered

    def tools(self) -> list[dict[str, Any]]:
        form: PlanForm = "list" if len(self._worlds) == 1 else "plain"  # each world has its own entries
        return _tools(self._worlds[0], form, self._options, _NEXT_HELP, {})

    def call(self, tool: str, arguments: dict[str, Any] | None) -> Step:
        if tool == START:
            return Step(self._start(arguments or {}))
        if self._number is None:
            raise ReplanError(_NO_EPISODE, "no_episode")
        in_doubt, self._in_doubt = self._in_doubt, False
        step = self._run.call(self._number, tool, arguments, in_doubt=in_doubt)
        if step.done:
            self._number = None
        return step

    def hold_news(self) -> None:
        self._in_doubt = True

    def _start(self, arguments: dict[str, Any]) -> str:
        if any(value not in (None, "") for value in arguments.values()):
            raise ReplanError(f"The tasks come in a fixed order, so {START} takes no arguments.", "no_choice")
        if self._run.close():
            return "Every task is played."
        self._number, self._in_doubt = self._run.unplayed()[0], False  # its text has any answer that was lost
        return self._run.start(self._number)


Session = McpSession | RunSession


def _tools(
    world: World[Any, Any], form: PlanForm, options: EpisodeOptions, start_help: str, choices: dict[str, Any]
) -> list[dict[str, Any]]:
    """The tools, as MCP lists them."""
    start = {
        "name": START,
        "description": start_help,
        "inputSchema": {"type": "object", "properties": choices},
    }
    return [
        start,
        *(
            {"name": name, "description": about, "inputSchema": tool_schema(world, name, form, options)}
            for name, about in tools_of(options).items()
        ),
    ]


async def serve_stdio(pack: Pack, options: EpisodeOptions) -> None:
    """The agent picks its own tasks, and nothing is recorded. A proof ends with the pool."""
    with ThreadPoolExecutor(1) as turns, Pool(1) as pool:
        about = f"{pack.world.title}. Call {START} to get a task."
        await _serve(McpSession(pack, options, pool), turns, f"replan-{pack.world.name}", about)


async def serve_run(run: RecordedRun, worlds: Sequence[World[Any, Any]], options: EpisodeOptions) -> None:
    with ThreadPoolExecutor(1) as turns:
        about = f"Call {START} to get a task. When it is over, call that again, until every task is played."
        await _serve(RunSession(run, worlds, options), turns, "replan", about)


async def _serve(session: Session, turns: ThreadPoolExecutor, name: str, about: str) -> None:
    """Calls take turns in one thread, so a ping is answered during a proof or a program."""

    async def call_tool(tool: str, arguments: dict[str, Any] | None) -> CallToolResult:
        return await asyncio.wrap_future(turns.submit(_result, session, tool, arguments))

    server = _server(session, call_tool, name=name, version=__version__, instructions=about)
    onward, relayed = anyio.create_memory_object_stream[Any]()
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
        tasks.start_soon(_relay, incoming, onward, lambda: turns.submit(session.hold_news))
        await server.run(relayed, outgoing, server.create_initialization_options())


async def _relay(incoming: Any, onward: ObjectSendStream[Any], on_doubt: Callable[[], object]) -> None:
    """Call `on_doubt` before a call that follows a cancellation, since that may repeat the cancelled one.

    The SDK tells nobody of a cancellation that crosses its reply, which the client then drops.
    """
    cancelled = False
    async with incoming, onward:
        async for item in incoming:
            message = getattr(item, "message", None)  # a line that cannot be read comes as an exception
            method = getattr(getattr(message, "root", message), "method", None)  # `root` is version 1's
            if method == "notifications/cancelled":
                cancelled = True
            elif method == "tools/call" and cancelled:
                cancelled = False
                on_doubt()
            await onward.send(item)


def _result(session: Session, tool: str, arguments: dict[str, Any] | None) -> CallToolResult:
    try:
        step = session.call(tool, arguments)
        text, failed = step.text, step.refused is not None
    except ReplanError as error:
        text, failed = str(error), True
    return CallToolResult.model_validate({"content": [{"type": "text", "text": text}], "isError": failed})


def _server(session: Session, call_tool: Callable[..., object], **about: Any) -> Any:
    """Version 1 of the SDK registers handlers with decorators, and version 2 takes them as arguments."""
    sdk: Any = Server

    async def list_tools(*_: object) -> ListToolsResult:
        return ListToolsResult.model_validate({"tools": session.tools()})

    if not hasattr(sdk, "call_tool"):
        return sdk(
            **about,
            on_list_tools=list_tools,
            on_call_tool=lambda _, asked: call_tool(asked.name, asked.arguments),
        )
    server = sdk(**about)
    server.list_tools()(list_tools)
    server.call_tool(validate_input=False)(call_tool)  # the episode reads more than the schema allows
    return server

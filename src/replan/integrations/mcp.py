"""A standard MCP server on stdio, through which a desktop assistant plays."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.types import TextContent, Tool

from replan.core.episode import Episode
from replan.core.errors import ReplanError, unknown
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.replies import TOOLS, tool_schema
from replan.integrations._common import require_tools_style

START = "start_episode"
_CHOICES = ("task_id", "split", "index", "seed")


class Player:
    """The episodes of one assistant. MCP has no reset, so starting one is a tool."""

    def __init__(self, pack: Pack, options: EpisodeOptions) -> None:
        self._pack = pack
        self._options = require_tools_style(options, "MCP")
        self._episodes: dict[str, Episode] = {}  # the latest of each task
        self._current: Episode | None = None

    def tools(self) -> list[Tool]:
        choices = {
            "task_id": {"type": "string"},
            "split": {"type": "string", "enum": list(self._pack.counts)},
            "index": {"type": "integer", "description": "The task's place in the split, from 0."},
            "seed": {"type": "integer", "description": "The same seed picks the same task of the split."},
        }
        start = Tool(
            name=START,
            description="Start a task, and get its rules and situation. By default it is a random one.",
            inputSchema={"type": "object", "properties": choices},
        )
        world = self._pack.world
        playing = (
            Tool(name=name, description=TOOLS[name], inputSchema=tool_schema(world, name)) for name in TOOLS
        )
        return [start, *playing]

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        if tool == START:
            return self._start(arguments)
        if self._current is None:
            raise ReplanError(f"There is no episode: call {START} first.")
        return self._current.call(tool, arguments.get("plan")).text

    def _start(self, choice: dict[str, Any]) -> str:
        for key in choice:
            if key not in _CHOICES:
                raise unknown("argument", key, _CHOICES)
        task = self._pack.pick(**choice)
        episode = self._episodes.get(task.id)
        if episode is None or episode.done:  # starting an unfinished task again must not refill its checks
            episode = self._episodes[task.id] = Episode(task, **asdict(self._options))
        self._current = episode
        budget = f"Left: {episode.checks_left} checks, {episode.calls_left} calls."
        return f"Task {task.id}. {budget}\n\n{episode.prompt}"


async def serve_stdio(pack: Pack, options: EpisodeOptions) -> None:
    player = Player(pack, options)
    server: Server[Any] = Server(
        f"replan-{pack.world.name}", version("replan"), f"{pack.world.title}. Call {START} to get a task."
    )

    @server.list_tools()  # type: ignore[no-untyped-call, untyped-decorator]
    async def list_tools() -> list[Tool]:
        return player.tools()

    # The episode reads plans more generously than their schema, and counts the calls that it cannot read.
    @server.call_tool(validate_input=False)  # type: ignore[untyped-decorator]
    async def call_tool(tool: str, arguments: dict[str, Any]) -> list[TextContent]:
        return [TextContent(type="text", text=player.call(tool, arguments))]

    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())

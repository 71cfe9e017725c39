"""The tools style: OpenEnv's MCP actions, in the shapes that the original servers gave them.

It is a plain environment and no `MCPEnvironment`, whose `tools/call` would bypass `step` and its limits.
"""

from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import quote

from openenv.core.env_server.mcp_types import (
    CallToolAction,
    CallToolObservation,
    ListToolsAction,
    ListToolsObservation,
    Tool,
    ToolError,
    ToolErrorType,
)
from openenv.core.env_server.types import Observation

from replan.core.wording import DEFAULT
from replan.episode.calls import field_of
from replan.episode.episode import Episode, Step
from replan.episode.tools import tool_schema, tools_of
from replan.serve.host import Play
from replan.serve.protocol.environment import PlanEnvironment
from replan.serve.protocol.messages import RefusedError, SentStep, parse
from replan.serve.protocol.prefix import current_prefix
from replan.wire import on_the_wire

_SHAPE = 'An action is {"type": "call_tool", "tool_name": NAME, "arguments": {...}}.'
_ERRORS = {
    "unknown_tool": ToolError(error_type=ToolErrorType.TOOL_NOT_FOUND, message="There is no such tool."),
    "malformed": ToolError(error_type=ToolErrorType.INVALID_ARGS, message="The action was refused."),
}


class ToolObservation(CallToolObservation):
    """A tool's reply. Its text is in the blocks of `result.content`."""

    def model_dump(self, **options: Any) -> dict[str, Any]:
        fields = super().model_dump(**options)
        if options:
            return fields
        # Only `/mcp` dumps the whole model. There `MCPToolClient.call_tool()` looks for the text in `data`.
        # On the other routes a trainer may show a model every field, and a second copy would cost tokens.
        text = self.result["content"][0]["text"]
        return {**fields, **self.result, "isError": self.result["is_error"], "data": text}


class ToolsEnvironment(PlanEnvironment):
    action_cls = CallToolAction
    observation_cls = ToolObservation
    reset_observation_cls = Observation
    stand_in: ClassVar[dict[str, Any]] = {"tool_name": ""}

    async def step_async(self, /, action: Any, timeout_s: float | None = None, **_: Any) -> Observation:
        return self._tools() if isinstance(action, ListToolsAction) else await super().step_async(action)

    async def answer(self, sent: SentStep) -> Observation:
        if field_of(sent.action, "type") == "list_tools":
            return self._tools()
        return await super().answer(self._with_token(sent))

    def _tools(self) -> Observation:
        world, options = self.host.pack.world, self.host.options
        tools = [
            Tool(name=name, description=text, input_schema=tool_schema(world, name, options=options))
            for name, text in tools_of(options).items()
        ]
        if self.play:
            self.play.steps += 1
        return ListToolsObservation(tools=tools, reward=0.0, done=bool(self.play and self.play.episode.done))

    def _with_token(self, sent: SentStep) -> SentStep:
        """With the token that is among its arguments, which may be JSON text."""
        if sent.token is not None or not isinstance(sent.action, dict):
            return sent
        arguments = field_of(sent.action, "arguments")
        if isinstance(arguments, str) and "episode_token" in arguments:
            with suppress(RefusedError):
                most_bytes = self.host.pack.world.plan_format.most_call_bytes
                arguments = parse(arguments.encode(errors="replace"), most_bytes)
        action = sent.action | {"arguments": arguments}
        return sent._replace(action=action, token=field_of(arguments, "episode_token"))

    def _deliver(self, sent: SentStep, episode: Episode) -> Step:
        action = sent.action
        if isinstance(action, str):
            return episode.reply(action, cut_off=sent.cut_off)
        if not isinstance(action, dict) or action.get("type", "call_tool") != "call_tool":
            return episode.refuse(_SHAPE)
        if "plan" in action:
            return episode.refuse(f"The plan belongs in the arguments. {_SHAPE}")
        if "tool_name" not in action:
            return episode.refuse(_SHAPE)
        return episode.step(action["tool_name"], field_of(action, "arguments"), cut_off=sent.cut_off)

    def _first_observation(self, play: Play) -> Observation:
        episode, task = play.episode, play.episode.task
        metadata = {
            "episode_id": play.episode_id,
            "task_id": task.id,
            "split": task.split,
            "tier": task.tier,
            "instructions": episode.instructions,
            "situation": episode.situation,
            "max_checks": episode.options.checks,
            "max_calls": episode.options.calls,
            "tools": list(tools_of(episode.options)),
            "prompt_version": episode.prompt_version,
            "viewer_url": f"{current_prefix.get()}/viewer/#/task/{task.world.name}/{quote(task.id, safe='')}",
        }
        if episode.options.wording != DEFAULT:
            metadata["wording"] = episode.wording
        if play.token:
            metadata["episode_token"] = play.token
        return Observation(metadata=on_the_wire(metadata))

    def _observation(self, sent: SentStep, step: Step, metadata: dict[str, Any]) -> Observation:
        name = field_of(sent.action, "tool_name")
        return ToolObservation(
            tool_name=name[:60].encode(errors="replace").decode() if isinstance(name, str) else "",
            result={"content": [{"type": "text", "text": step.text}], "is_error": step.refused is not None},
            error=_ERRORS[step.refused] if step.refused else None,
            reward=step.reward,
            done=step.done,
            metadata=metadata,
        )

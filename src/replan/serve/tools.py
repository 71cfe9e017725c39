"""The tools style: OpenEnv's MCP actions, in the shapes that the original servers gave them.

It is a plain environment and no `MCPEnvironment`, whose `tools/call` would bypass `step` and its limits.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

from replan.core.episode import Step
from replan.core.errors import shown
from replan.core.replies import TOOLS, tool_schema
from replan.serve.environment import Call, PlanEnvironment
from replan.serve.framework import (
    CallToolAction,
    CallToolObservation,
    ListToolsAction,
    ListToolsObservation,
    Observation,
    Tool,
    ToolError,
    ToolErrorType,
)
from replan.serve.host import Play
from replan.serve.messages import RefusedError, parse

_SHAPE = 'An action is {"type": "call_tool", "tool_name": NAME, "arguments": {...}}.'


class ToolObservation(CallToolObservation):
    """A tool's reply. Its text is in the blocks of `result.content`."""

    def model_dump(self, **options: Any) -> dict[str, Any]:
        fields = super().model_dump(**options)
        if options:
            return fields
        # Only `/mcp` dumps the whole model. There `MCPToolClient.call_tool()` looks for the text in `data`.
        # On the other routes a trainer may show a model every field, and a second copy would cost tokens.
        return {**fields, **self.result, "data": self.result["content"][0]["text"]}


class ToolsEnvironment(PlanEnvironment):
    action_cls = CallToolAction
    observation_cls = ToolObservation
    reset_observation_cls = Observation

    @staticmethod
    def read_action(sent: object, refusal: str | None) -> dict[str, Any]:
        fields = sent if isinstance(sent, dict) else {}
        if fields.get("type") == "list_tools":
            return {"type": "list_tools"}
        tool, arguments = fields.get("tool_name"), fields.get("arguments")
        if isinstance(arguments, str):  # as chat APIs hand them over
            with suppress(RefusedError):
                arguments = parse(arguments.encode(errors="replace"))
        if fields.get("type", "call_tool") != "call_tool" or not isinstance(tool, str):
            refusal = refusal or _SHAPE
        elif not isinstance(arguments, dict | None):
            refusal = (
                refusal
                or f'The arguments must be an object, as in {{"plan": [...]}}, not {shown(arguments)}.'
            )
        elif "plan" in fields:
            refusal = refusal or f"The plan belongs in the arguments. {_SHAPE}"
        arguments = arguments if isinstance(arguments, dict) else {}
        action = {
            "type": "call_tool",
            "tool_name": tool if isinstance(tool, str) else "",
            "arguments": arguments,
        }
        if refusal is None:
            return action
        token = arguments.get("episode_token")
        kept = {"episode_token": token} if isinstance(token, str) else {}
        return action | {"arguments": kept, "metadata": {"refusal": refusal}}

    def step(self, /, action: Any, timeout_s: float | None = None, **_: Any) -> Observation:
        if not isinstance(action, ListToolsAction):
            return super().step(action)
        world = self.host.pack.world
        tools = [
            Tool(name=n, description=text, input_schema=tool_schema(world, n)) for n, text in TOOLS.items()
        ]
        if self.play:
            self.play.steps += 1
        return ListToolsObservation(tools=tools, reward=0.0, done=bool(self.play and self.play.episode.done))

    def _call(self, action: CallToolAction) -> Call:
        plan, token = action.arguments.get("plan"), action.arguments.get("episode_token")
        return Call(action.tool_name, plan, token, action.metadata.get("refusal"))

    def _first_observation(self, play: Play) -> Observation:
        episode, task = play.episode, play.episode.task
        metadata = {
            "episode_id": play.episode_id,
            "task_id": task.id,
            "split": task.split,
            "difficulty": task.tier,
            "instructions": episode.instructions,
            "situation": episode.situation,
            "max_checks": episode.options.checks,
            "max_tool_calls": episode.options.calls,
            "tools": list(TOOLS),
            "prompt_version": task.world.prompt_version,
            "viewer_url": f"/viewer/#/task/{task.world.name}/{quote(task.id, safe='')}",
        }
        return Observation(metadata=metadata | {"episode_token": play.token} if play.token else metadata)

    def _observation(self, call: Call, step: Step, metadata: dict[str, Any]) -> Observation:
        error = None
        if call.refusal is not None:
            error = ToolError(error_type=ToolErrorType.INVALID_ARGS, message="The action was refused.")
        elif call.tool not in TOOLS:
            error = ToolError(error_type=ToolErrorType.TOOL_NOT_FOUND, message="There is no such tool.")
        return ToolObservation(
            tool_name=str(call.tool)[:60],
            result={"content": [{"type": "text", "text": step.text}], "is_error": error is not None},
            error=error,
            reward=step.reward,
            done=step.done,
            metadata=metadata,
        )

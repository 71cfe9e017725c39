"""The arena style: one small JSON object a reply, and plain text back.

The Arena builds its system prompt from the action's schema, and may show a model every field of an
observation. So both are short, and nothing in a first observation differs between episodes of one task.
"""

from typing import Annotated, Any, ClassVar

from openenv.core.env_server.types import Action, Observation
from pydantic import Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from replan.episode.calls import PROPOSED, field_of
from replan.episode.episode import Episode, Step
from replan.episode.options import EpisodeOptions
from replan.episode.tools import CODE_HELP, tools_of
from replan.serve.host import Play
from replan.serve.protocol.environment import PlanEnvironment
from replan.serve.protocol.messages import SentStep
from replan.wire import wire_key

_DEFAULTS = EpisodeOptions(style="arena")
_TOOLS = list(tools_of(_DEFAULTS))
_CODE_TOOLS = list(tools_of(EpisodeOptions(style="arena", code=True)))
_TOOLS_HELP = "check_plan simulates a draft. submit_plan is graded once. finish gives up, for 0."
_PLAN_HELP = "The whole plan, as a list of entries in the format that the task gives."
_PLAN = {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "string"}, {"type": "null"}]}


class ArenaAction(Action):
    """One reply: check a draft plan, submit the final one, or give up."""

    # The types are loose so that the episode, and not a validation error, tells a model what is wrong.
    tool: Annotated[Any, WithJsonSchema({"type": "string", "enum": _TOOLS})] = Field(description=_TOOLS_HELP)
    plan: Annotated[Any, WithJsonSchema(_PLAN)] = Field(None, description=_PLAN_HELP)
    metadata: SkipJsonSchema[dict[str, Any]] = Field(default_factory=dict)


class CodeAction(ArenaAction):
    """One reply: run a program, check a draft plan, submit the final one, or give up."""

    tool: Annotated[Any, WithJsonSchema({"type": "string", "enum": _CODE_TOOLS})] = Field(
        description=f"run_python runs a program. {_TOOLS_HELP}"
    )
    plan: Annotated[Any, WithJsonSchema(_PLAN)] = Field(
        None, description=f'{_PLAN_HELP} Or "{PROPOSED}", for the plan that a program last proposed.'
    )
    code: Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "null"}]})] = Field(
        None, description=CODE_HELP
    )


class ArenaObservation(Observation):
    output: str = Field(description="The task, or the answer to the last reply.")


class ArenaEnvironment(PlanEnvironment):
    action_cls: ClassVar[type[Action]] = ArenaAction
    observation_cls = reset_observation_cls = ArenaObservation
    stand_in: ClassVar[dict[str, Any]] = {"tool": None}

    def _deliver(self, sent: SentStep, episode: Episode) -> Step:
        action = sent.action
        if sent.tool_call and isinstance(action, dict):
            arguments = field_of(action, "arguments")
            return episode.step(action.get("tool_name"), arguments, cut_off=sent.cut_off)
        return episode.reply(action, cut_off=sent.cut_off)

    def _first_observation(self, play: Play) -> Observation:
        return ArenaObservation(output=play.episode.prompt, metadata={"task_id": play.episode.task.id})

    def _observation(self, sent: SentStep, step: Step, metadata: dict[str, Any]) -> Observation:
        for told in ("violations", wire_key("grade_problems")):  # the output already lists them
            metadata.get("grade", {}).pop(told, None)
        return ArenaObservation(output=step.text, reward=step.reward, done=step.done, metadata=metadata)


class CodeEnvironment(ArenaEnvironment):
    action_cls = CodeAction


def arena_environment(options: EpisodeOptions) -> type[ArenaEnvironment]:
    return CodeEnvironment if options.code else ArenaEnvironment


def schema(options: EpisodeOptions = _DEFAULTS) -> dict[str, Any]:
    """The action and the observation, as `/schema` gives them."""
    action = arena_environment(options).action_cls
    return {"action": action.model_json_schema(), "observation": ArenaObservation.model_json_schema()}

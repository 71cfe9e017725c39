"""The arena style: one small JSON object a reply, and plain text back.

The Arena builds its system prompt from the action's schema, and may show a model every field of an
observation. So both are short, and nothing in a first observation differs between episodes of one task.
"""

from typing import Annotated, Any

from openenv.core.env_server.types import Action, Observation
from pydantic import Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from replan.episode.episode import Episode, Step
from replan.episode.options import EpisodeOptions
from replan.episode.tools import tools_of
from replan.serve.host import Play
from replan.serve.protocol.environment import PlanEnvironment
from replan.serve.protocol.messages import SentStep
from replan.wire import wire_key

_TOOLS = list(tools_of(EpisodeOptions(style="arena")))
_PLAN = {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "string"}, {"type": "null"}]}


class ArenaAction(Action):
    """One reply: check a draft plan, submit the final one, or give up."""

    # The types are loose so that the episode, and not a validation error, tells a model what is wrong.
    tool: Annotated[Any, WithJsonSchema({"type": "string", "enum": _TOOLS})] = Field(
        description="check_plan simulates a draft. submit_plan is graded once. finish gives up, for 0."
    )
    plan: Annotated[Any, WithJsonSchema(_PLAN)] = Field(
        None, description="The whole plan, as a list of entries in the format that the task gives."
    )
    metadata: SkipJsonSchema[dict[str, Any]] = Field(default_factory=dict)


class ArenaObservation(Observation):
    output: str = Field(description="The task, or the answer to the last reply.")


def schema() -> dict[str, Any]:
    """The action and the observation, as `/schema` gives them."""
    return {"action": ArenaAction.model_json_schema(), "observation": ArenaObservation.model_json_schema()}


class ArenaEnvironment(PlanEnvironment):
    action_cls = ArenaAction
    observation_cls = reset_observation_cls = ArenaObservation

    @staticmethod
    def stand_in(sent: SentStep) -> dict[str, Any]:
        return {"tool": None}

    def _deliver(self, sent: SentStep, episode: Episode) -> Step:
        action = sent.action
        if sent.tool_call and isinstance(action, dict):
            return episode.step(action.get("tool_name"), action.get("arguments"), cut_off=sent.cut_off)
        return episode.reply(action, cut_off=sent.cut_off)

    def _first_observation(self, play: Play) -> Observation:
        return ArenaObservation(output=play.episode.prompt, metadata={"task_id": play.episode.task.id})

    def _observation(self, sent: SentStep, step: Step, metadata: dict[str, Any]) -> Observation:
        for told in ("violations", wire_key("grade_problems")):  # the output already lists them
            metadata.get("grade", {}).pop(told, None)
        return ArenaObservation(output=step.text, reward=step.reward, done=step.done, metadata=metadata)

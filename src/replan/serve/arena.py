"""The arena style: one small JSON object a reply, and plain text back.

The Arena builds its system prompt from the action's schema, and may show a model every field of an
observation. So both are short, and nothing in a first observation differs between episodes of one task.
"""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from replan.core.episode import Step
from replan.core.errors import shown
from replan.core.replies import ARENA_TOOLS
from replan.serve.environment import Call, PlanEnvironment
from replan.serve.framework import Action, Observation
from replan.serve.host import Play

_PLAN = {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "string"}, {"type": "null"}]}


class ArenaAction(Action):
    """One reply: check a draft plan, submit the final one, or give up."""

    # The types are loose so that the episode, and not a validation error, tells a model what is wrong.
    tool: Annotated[Any, WithJsonSchema({"type": "string", "enum": list(ARENA_TOOLS)})] = Field(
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
    def read_action(sent: object, refusal: str | None) -> dict[str, Any]:
        if isinstance(sent, dict) and refusal is None:
            return {"tool": sent.get("tool"), "plan": sent.get("plan")}
        refusal = refusal or f'A reply is one JSON object with "tool" and "plan", not {shown(sent)}.'
        return {"tool": None, "metadata": {"refusal": refusal}}

    def _call(self, action: ArenaAction) -> Call:
        return Call(action.tool, action.plan, refusal=action.metadata.get("refusal"))

    def _first_observation(self, play: Play) -> Observation:
        return ArenaObservation(output=play.episode.prompt, metadata={"task_id": play.episode.task.id})

    def _observation(self, call: Call, step: Step, metadata: dict[str, Any]) -> Observation:
        for told in ("violations", "parse_problems"):  # the output already lists them
            metadata.get("grade", {}).pop(told, None)
        return ArenaObservation(output=step.text, reward=step.reward, done=step.done, metadata=metadata)

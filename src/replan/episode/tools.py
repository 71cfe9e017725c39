"""The tools, as every route offers them to a model."""

from typing import Any, Literal, get_args

from replan.core.errors import unknown
from replan.core.world import World
from replan.episode.calls import PROPOSED
from replan.episode.options import EpisodeOptions

TOOL_HELP = {
    "get_situation": "Show the situation again, without the rules. Uses a call, but no check.",
    "check_plan": "Simulate a draft plan, and get its rule breaks, cost and times. Uses one check.",
    "submit_plan": "Submit the final plan. It is graded once, and the episode ends unless news follows.",
    "run_python": "Run a program that reads `task` and calls `propose(plan)`. Uses a call, but no check.",
    "finish": "Give up, for a reward of 0.",
}
PLAN_HELP = "The whole plan: a list of entries"
PROPOSED_HELP = f'"{PROPOSED}" for the plan that a program last proposed, or a whole plan as JSON text.'
CODE_HELP = "The program, in Python."
GOAL = "Make the plan legal, and its cost as low as you can."

PlanForm = Literal["plain", "list", "text", "either"]

_OF_STYLE = {
    "tools": ("get_situation", "check_plan", "submit_plan"),
    "arena": ("check_plan", "submit_plan", "finish"),
}
_DEFAULTS = EpisodeOptions()


def tools_of(options: EpisodeOptions) -> dict[str, str]:
    """The names and descriptions of an episode's tools."""
    names = (*_OF_STYLE[options.style], *(["run_python"] if options.code else []))
    return {name: TOOL_HELP[name] for name in names}


def tool_schema(
    world: World[Any, Any], tool: str, form: PlanForm = "either", options: EpisodeOptions = _DEFAULTS
) -> dict[str, Any]:
    """The JSON Schema of a tool's arguments. An episode reads a plan in any form, whichever was offered.

    `plain` leaves an entry's keys to the prompt: TRL writes a schema from a signature, and can say no more.
    Some providers refuse the `anyOf` of `either`, and take `list`. A mode that closes every object could
    not write an entry that holds a map, and takes `text`.
    """
    if form not in get_args(PlanForm):
        raise unknown("form", form, get_args(PlanForm))
    if tool == "get_situation":
        return {"type": "object", "properties": {}}
    if tool == "run_python":
        return _takes("code", {"type": "string", "description": CODE_HELP})
    return _takes("plan", _plan_or_proposal(world, form) if options.code else _plan(world, form))


def function_tools(
    world: World[Any, Any], form: PlanForm = "plain", options: EpisodeOptions = _DEFAULTS
) -> list[dict[str, Any]]:
    """The one block that a model meets in training and in evaluation. TRL sorts it by name, so all do."""
    return [
        {
            "type": "function",
            "function": {
                "name": name,
                "description": about,
                "parameters": tool_schema(world, name, form, options),
            },
        }
        for name, about in sorted(tools_of(options).items())
    ]


def _takes(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": {name: schema}, "required": [name]}


def _plan(world: World[Any, Any], form: PlanForm) -> dict[str, Any]:
    entries = {"type": "array", "items": dict(world.entry_schema)}
    any_entry = {"type": "object", "additionalProperties": {}}
    events = [{"type": "object"}] if world.plan_format.events_key else []
    forms: dict[PlanForm, dict[str, Any]] = {
        "plain": {"type": "array", "items": any_entry, "description": f"{PLAN_HELP}."},
        "list": {"description": f"{PLAN_HELP}.", **entries},
        "text": {"description": f"{PLAN_HELP}, as JSON text.", "type": "string"},
        "either": {
            "description": f"{PLAN_HELP}, or that list as JSON text.",
            "anyOf": [entries, {"type": "string"}, *events],
        },
    }
    return forms[form]


def _plan_or_proposal(world: World[Any, Any], form: PlanForm) -> dict[str, Any]:
    """A schema of a list would keep a model from asking for the proposal."""
    schema = _plan(world, "either") if form == "either" else {"type": "string"}
    return schema | {"description": PROPOSED_HELP}

"""The words of an episode that no world owns, in each style: the tools, how to reply, and the replies."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from replan.core.grading import Grade
from replan.core.options import EpisodeOptions
from replan.core.task import Task
from replan.core.verdict import Verdict
from replan.core.world import World

TOOLS = {
    "get_situation": "Show the situation again, without the rules. Uses a call, but no check.",
    "check_plan": "Simulate a draft plan, and get its rule breaks, cost and times. Uses one check.",
    "submit_plan": "Submit the final plan. It is graded once, and the episode ends.",
}
ARENA_TOOLS = ("check_plan", "submit_plan", "finish")
PLAN_HELP = "The whole plan: a list of entries, or that list as JSON text."
GOAL = "Any legal plan scores above any illegal one, and the lower its cost the higher."
CUT_OFF = "Your reply was cut off at the token limit. Write less."
NO_CALL = "Your reply called no tool. Call check_plan or submit_plan."

_MOST_LISTED = 20


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def tool_schema(world: World[Any, Any], tool: str) -> dict[str, Any]:
    """The JSON Schema of a tool's arguments."""
    if tool == "get_situation":
        return {"type": "object", "properties": {}}
    plan = {
        "description": PLAN_HELP,
        "anyOf": [{"type": "array", "items": dict(world.entry_schema)}, {"type": "string"}],
    }
    return {"type": "object", "properties": {"plan": plan}, "required": ["plan"]}


def function_tools(world: World[Any, Any]) -> list[dict[str, Any]]:
    """The tools as chat templates and OpenAI-compatible endpoints take them."""
    return [
        {
            "type": "function",
            "function": {"name": name, "description": about, "parameters": tool_schema(world, name)},
        }
        for name, about in TOOLS.items()
    ]


def _listed(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"And {rest} more."] if rest > 0 else list(lines)


@dataclass(frozen=True)
class ToolReplies:
    """Replies as JSON text, with the keys that clients of the original servers read."""

    task: Task
    options: EpisodeOptions

    def how_to_reply(self) -> str:
        example = compact({"plan": self.task.world.example_plan(self.task.public)})
        return (
            f"Test drafts with check_plan (up to {self.options.checks} times), then call submit_plan once, "
            f"within {self.options.calls} calls in all, or score 0. {GOAL} "
            f"Each call takes the whole plan, as in:\n{example}"
        )

    def situation(self, text: str, checks: int, calls: int) -> str:
        return f"{text}\n\nLeft: {checks} checks, {calls} calls."

    def check(self, verdict: Verdict, checks: int, calls: int) -> str:
        fields = {"feasible": verdict.legal, "cost": verdict.cost if verdict.legal else None}
        problems = {"entry_problems": _listed(verdict.problems)} if verdict.problems else {}
        details = self.task.world.check_fields(self.task.public, verdict, self.options.detail)
        left = {"checks_left": checks, "calls_left": calls}
        return msgspec.json.encode(
            fields | problems | details | left
        ).decode()  # the hot path: json is slower

    def error(self, message: str, checks: int, calls: int) -> str:
        return compact({"error": message, "checks_left": checks, "calls_left": calls})

    def submitted(self, grade: Grade) -> str:
        fields: dict[str, Any] = {"submitted": True, "feasible": grade.legal, "reward": grade.reward}
        if grade.legal:
            return compact(fields | {"cost": grade.cost} | self.task.world.submit_fields(grade.verdict))
        violations = [violation.text for violation in grade.violations[:_MOST_LISTED]]
        return compact(fields | {"violations": violations, "entry_problems": _listed(grade.problems)})

    def ended(self, message: str, grade: Grade | None) -> str:
        before = json.loads(self.submitted(grade)) if grade else {"submitted": False}
        if grade:  # a client that sums what replies say must not be paid twice either
            before |= {"submitted": False, "reward": 0.0, "graded_reward": grade.reward}
        return compact({"error": message, **before, "checks_left": 0, "calls_left": 0})


@dataclass(frozen=True)
class ArenaReplies:
    """Replies as plain text."""

    task: Task
    options: EpisodeOptions

    def how_to_reply(self) -> str:
        example = compact({"tool": "check_plan", "plan": self.task.world.example_plan(self.task.public)})
        return (
            f"Each reply is exactly one JSON object with the whole plan, as in:\n{example}\n"
            f'Test drafts with "check_plan" (up to {self.options.checks} times), then use "submit_plan" '
            f'once, within {self.options.calls} replies in all, or score 0. {{"tool":"finish"}} gives up. '
            f"{GOAL}"
        )

    def situation(self, text: str, checks: int, calls: int) -> str:
        return self.error(text, checks, calls)

    def check(self, verdict: Verdict, checks: int, calls: int) -> str:
        head = f"Legal. Cost {verdict.cost}." if verdict.legal else "Illegal."
        details = self.task.world.check_lines(self.task.public, verdict, self.options.detail)
        return self.error("\n".join([head, *_listed(verdict.problems), *details]), checks, calls)

    def error(self, message: str, checks: int, calls: int) -> str:
        return f"{message}\nLeft: {checks} checks, {calls} replies."

    def submitted(self, grade: Grade) -> str:
        outcome = f"legal, cost {grade.cost}" if grade.legal else "illegal"
        breaks = [*grade.problems, *(violation.text for violation in grade.violations)]
        return "\n".join([f"Submitted: {outcome}. Reward {grade.reward:.4f}.", *_listed(breaks)])

    def ended(self, message: str, grade: Grade | None) -> str:
        return f"{message}\n{self.submitted(grade)}" if grade else message

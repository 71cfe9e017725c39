"""The episode. Every route goes through this one class, so the limits hold on all of them."""

from dataclasses import dataclass
from typing import Any, Literal

from replan.core.errors import unknown
from replan.core.grading import Grade, RewardName, grade, simulate
from replan.core.options import EpisodeOptions, Style
from replan.core.plans import UnreadablePlanError
from replan.core.replies import ARENA_TOOLS, TOOLS, ArenaReplies, ToolReplies
from replan.core.task import Task
from replan.core.world import Detail

EndReason = Literal["submitted", "finished", "tool_call_limit"]


@dataclass(frozen=True)
class Step:
    text: str
    reward: float = 0.0
    done: bool = False


class Episode:
    """One attempt at one task: some checks, then one submission, which is the only step that pays."""

    def __init__(
        self,
        task: Task,
        *,
        reward: RewardName = "standard",
        style: Style = "tools",
        detail: Detail = "compact",
        max_checks: int | None = None,
        max_calls: int | None = None,
    ) -> None:
        self.task = task
        self.options = EpisodeOptions(
            reward=reward, style=style, detail=detail, max_checks=max_checks, max_calls=max_calls
        )
        self._reference = task.reference  # a task that cannot be graded fails here, before it is played
        self._replies = (ArenaReplies if style == "arena" else ToolReplies)(task, self.options)
        self.checks_used = 0
        self.calls_used = 0
        self.end_reason: EndReason | None = None
        self.grade: Grade | None = None

    @property
    def instructions(self) -> str:
        """The rules, and how to reply."""
        return f"{self.task.world.rules_text(self.task.public)}\n\n{self._replies.how_to_reply()}"

    @property
    def situation(self) -> str:
        return self.task.world.situation_text(self.task.public, self.options.detail)

    @property
    def prompt(self) -> str:
        return f"{self.instructions}\n\n{self.situation}"

    @property
    def done(self) -> bool:
        return self.end_reason is not None

    @property
    def reward(self) -> float:
        """What the episode has paid in all."""
        return self.grade.reward if self.grade else 0.0

    @property
    def checks_left(self) -> int:
        return self.options.checks - self.checks_used

    @property
    def calls_left(self) -> int:
        return self.options.calls - self.calls_used

    def get_situation(self) -> Step:
        if not self._spend_call():
            return self._ended()
        return Step(self._replies.situation(self.situation, self.checks_left, self.calls_left))

    def check(self, plan: object) -> Step:
        if self.checks_left == 0:
            return self.refuse("No checks are left. Use submit_plan.")
        if not self._spend_call():
            return self._ended()
        self.checks_used += 1
        try:
            verdict = simulate(self.task, plan)
        except UnreadablePlanError as error:
            return Step(self._replies.error(str(error), self.checks_left, self.calls_left))
        return Step(self._replies.check(verdict, self.checks_left, self.calls_left))

    def submit(self, plan: object) -> Step:
        if self.done:
            return self._ended()
        self.calls_used += 1
        self.end_reason = "submitted"
        self.grade = grade(self.task, plan, self.options.reward)
        return Step(self._replies.submitted(self.grade), self.grade.reward, done=True)

    def finish(self) -> Step:
        """Give up, for a reward of 0."""
        if not self.done:
            self.calls_used += 1
            self.end_reason = "finished"
        return self._ended()

    def refuse(self, message: str) -> Step:
        """Answer a call that cannot be carried out. It counts, so that no episode goes on for ever."""
        if not self._spend_call():
            return self._ended()
        return Step(self._replies.error(message, self.checks_left, self.calls_left))

    def call(self, tool: object, plan: object = None) -> Step:
        """Do what a model asked for by name, whatever it sent."""
        tools = ARENA_TOOLS if self.options.style == "arena" else tuple(TOOLS)
        if tool not in tools:
            return self.refuse(str(unknown("tool", tool, tools)))
        if tool == "check_plan":
            return self.check(plan)
        if tool == "submit_plan":
            return self.submit(plan)
        return self.finish() if tool == "finish" else self.get_situation()

    def grade_fields(self) -> dict[str, Any] | None:
        """The grade as JSON, once a plan is submitted. It gives the optimum's cost, never its plan."""
        if self.grade is None:
            return None
        return {
            "reward": self.grade.reward,
            "feasible": self.grade.legal,
            "clean_fraction": self.grade.clean_fraction,
            "quality": self.grade.quality,
            "cost": self.grade.cost,
            "optimal_cost": self._reference.optimal_cost,
            "floor_cost": self._reference.floor_cost,
            "violations": [violation.text for violation in self.grade.violations],
            "parse_problems": list(self.grade.problems),
            **self.task.world.grade_fields(self.task.public, self.grade.verdict, self._reference),
        }

    def _spend_call(self) -> bool:
        """Count a call that is no submission, and say whether the episode goes on."""
        if not self.done:
            self.calls_used += 1
            if self.calls_left == 0:
                self.end_reason = "tool_call_limit"
        return not self.done

    def _ended(self) -> Step:
        why = {
            "submitted": "a plan was already submitted, and only that one is paid",
            "finished": "you finished without submitting a plan",
            "tool_call_limit": "the calls ran out before a plan was submitted",
        }[self.end_reason or "finished"]
        return Step(self._replies.ended(f"The episode is over: {why}.", self.grade), done=True)

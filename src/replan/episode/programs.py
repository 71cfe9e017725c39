"""The programs of one episode: their seconds, their last proposal, and what the prompt says of them."""

import functools
from collections.abc import Callable
from dataclasses import replace

import msgspec

from replan.core.task import Task
from replan.episode.calls import PROPOSED, Call, malformed
from replan.sandbox import MEMORY_MB, MODULES, Outcome, Program

Sandbox = Callable[[Program], Outcome]

CODE_REVISION = 0  # added to the prompt's version. It goes up with any change to what only code play reads

_NOTHING_PROPOSED = "No program has proposed a plan. Call propose(plan) in run_python, or give the plan here."


class Programs:
    def __init__(self, sandbox: Sandbox, seconds: float) -> None:
        self.seconds_left = seconds
        self.proposal: str | None = None  # as JSON text
        self._sandbox = sandbox

    def run(self, code: str, known: Task) -> Outcome:
        """Run a program on what is known. One that proposes nothing leaves the last proposal standing."""
        most_chars = known.world.plan_format.most_chars
        outcome = self._sandbox(Program(code, _task_json(known), self.seconds_left, most_chars))
        self.seconds_left = max(0, self.seconds_left - outcome.seconds)
        self.proposal = outcome.plan or self.proposal
        return outcome

    def filled_in(self, call: Call) -> Call:
        """A call that asks for the proposal, with that as its plan."""
        if self.proposal is None:
            return malformed(_NOTHING_PROPOSED, call.tool)
        return replace(call, plan=self.proposal, proposed=True)


@functools.lru_cache(maxsize=16)  # it may take megabytes, and the rollouts of a group share it
def _task_json(known: Task) -> bytes:
    return msgspec.json.encode(known.world.task_json(known.public))


def code_text(task: Task, seconds: float) -> str:
    """The part of the prompt that says what a program has, and what its task's fields mean."""
    span = "each stage" if task.live else "the whole episode"
    return f"""\
You may also call run_python, which uses a call but no check. Each program starts afresh, with these names:
- task: the situation as you know it now, as a dict that is described below.
- propose(plan): hands over a plan, in place of the last. Then give "{PROPOSED}" as the plan of check_plan \
or submit_plan. Nothing is submitted until you do.
- seconds_left(): your programs share {seconds:g} seconds for {span}. A program that uses them up is \
stopped. However it ends, its last proposal stands.
Seconds are counted in instructions. One is about a second of CPython, and the clocks of `time` read them. \
You see the start and end of what a program prints, in about 2,000 characters. It keeps nothing of an \
earlier program, and cannot read its proposal. {sandbox_text(task)}"""


def sandbox_text(task: Task) -> str:
    return f"""\
It is a 32-bit CPython 3.14, with {MEMORY_MB} MB, no files, network or checker, and only these modules: \
{", ".join(MODULES)}.

About `task`: {task.world.schema_text(task.public)}"""

"""The episode. Every route carries its calls to this one class, so they are read and limited alike."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from replan.core.plans import UnreadablePlanError, compact, read_plan
from replan.core.task import Task, require_task
from replan.core.verdict import Verdict
from replan.core.wording import DEFAULT, Detail
from replan.episode.calls import CUT_OFF, Call, Refusal, malformed, read_call
from replan.episode.options import CODE_SECONDS, EpisodeOptions, Style
from replan.episode.programs import CODE_REVISION, Programs, Sandbox, code_text
from replan.episode.styles import STYLES, Left
from replan.episode.submission import Submission, broken_off, graded
from replan.episode.wordings import require_prompt, situation_text, wording_of, wordings
from replan.grading.grade import Grade, Reward, by_repair, paid_by, simulate
from replan.grading.repair import is_dead_end
from replan.sandbox import require_sandbox, run

EndReason = Literal["submitted", "finished", "tool_call_limit", "dead_end"]

_REPEATS = 3  # after so many the plan is taken as meant, so that a loop which only submits still ends
_SENT_AGAIN = (
    "This repeats your last commit, so here is its answer again, and nothing more is committed. To keep the "
    "plan after this news, check it first."
)

_ENDINGS: dict[EndReason, str] = {
    "submitted": "a plan was already submitted, and only that one is paid",
    "finished": "you finished without submitting a plan",
    "tool_call_limit": "the calls ran out before a plan was submitted",
    "dead_end": "the news left no legal plan, which is not your failure",
}


@dataclass(frozen=True)
class Step:
    """The answer to one call: the text for the model, what the call pays, and whether play is over.

    Examples
    --------
    >>> step = replan.Episode(replan.load_pack("port").pick(seed=0)).step("book_a_table", {})
    >>> step.reward, step.done, step.refused
    (0.0, False, 'unknown_tool')
    """

    text: str
    reward: float = 0.0
    done: bool = False
    refused: Refusal | None = field(default=None, compare=False)  # why the call could not be read


@dataclass(frozen=True)
class Turn:
    """One call that counted, and its answer."""

    tool: str | None  # None if it named none of ours
    plan: str | None  # as text. Of a program, the last that it proposed
    problem: str | None  # why it could not be read
    answer: str
    judged: bool  # whether its plan was checked or submitted
    stage: int
    code: str | None = None
    proposed: bool = False  # whether its plan was asked for as "proposed"


class Episode:
    """One attempt at one task: some checks, then a submit, which is the only step that pays.

    On a live task news may follow a submit, and play goes on with a fresh budget. Go by `done`.

    Parameters
    ----------
    reward
        "standard", "dense", "repaired" or "optimal", or a function of the `standard` grade.
    style
        "tools" for tool calls, or "arena" for one JSON object a reply.
    detail
        "compact", or "full" for explicit tables.
    wording
        "default", another of the world's, or "mixed" to pick by the task. `episode.wording` is the one used.
    max_checks, max_calls
        The budget: 10 and 24 by default, 5 and 12 in the arena style.
    code, code_seconds
        Add the tool `run_python`, whose programs share so many seconds. It needs the extra `code`.
    sandbox
        Runs a program somewhere else than in this thread.
    prompted
        False for a player that reads no prompt, and so needs no code for a task that is too long for one.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(split="starter", index=0)
    >>> episode = replan.Episode(task)
    >>> episode.step("check_plan", '{"plan": []}').done
    False
    >>> episode.submit(task.reference.optimal_plan).reward
    1.0
    >>> [turn.tool for turn in episode.history]
    ['check_plan', 'submit_plan']
    """

    def __init__(
        self,
        task: Task,
        *,
        reward: Reward = "standard",
        style: Style = "tools",
        detail: Detail = "compact",
        wording: str = DEFAULT,
        max_checks: int | None = None,
        max_calls: int | None = None,
        code: bool = False,
        code_seconds: float = CODE_SECONDS,
        sandbox: Sandbox = run,
        prompted: bool = True,
    ) -> None:
        require_task(task)
        _ = task.costs  # a task that cannot be graded fails here, before it is played
        self.task = task
        self.options = EpisodeOptions(
            reward="standard" if callable(reward) else reward,
            style=style,
            detail=detail,
            wording=wording,
            max_checks=max_checks,
            max_calls=max_calls,
            code=code,
            code_seconds=code_seconds,
        )
        if prompted:
            require_prompt(task, code)
        if code and sandbox is run:
            require_sandbox()
        self.wording = wording_of(task, wording)
        self.stages = [Task(task.world, task.public) if task.live else task]  # what was known at each
        self.history: list[Turn] = []
        self.checks_used = 0
        self.calls_used = 0
        self.checks_left = self.options.checks
        self.calls_left = self.options.calls
        self.end_reason: EndReason | None = None
        self._style = STYLES[style](self.options)
        self._words = wordings(task.world)[self.wording]
        self._programs = Programs(sandbox, code_seconds)
        self._format = task.world.plan_format
        self._own_reward = reward if callable(reward) else None
        self._submission: Submission | None = None
        self._commit: list[object] = []
        self._had_legal = False  # whether a check has found a plan legal since the last news
        self._repeats_left = 0  # of the news that the last call brought
        self._news_held = False

    @property
    def instructions(self) -> str:
        """The rules, and how to reply."""
        rules = self._words.rules_text(self.task.public, self.task.live)
        code = [code_text(self.task, self.options.code_seconds)] if self.options.code else []
        return "\n\n".join([rules, self._style.how_to_reply(self.task), *code])

    @property
    def situation(self) -> str:
        """The situation at the start."""
        return situation_text(self.task, self.wording, self.options.detail)

    @property
    def prompt(self) -> str:
        """The first message for the model: the instructions and the situation."""
        return f"{self.instructions}\n\n{self.situation}"

    @property
    def prompt_version(self) -> int:
        """The task's, and with code the revisions of what only code play reads."""
        return self.task.prompt_version + CODE_REVISION * self.options.code

    @property
    def stage(self) -> int:
        """How many pieces of news have come."""
        return len(self.stages) - 1

    @property
    def known(self) -> Task:
        """The task that plans are now judged on: on a live task, the news so far and the frozen past."""
        return self.stages[-1]

    @property
    def seconds_left(self) -> float:
        """For programs, in this stage."""
        return self._programs.seconds_left if self.options.code else 0

    @property
    def done(self) -> bool:
        """Whether play is over. `end_reason` says why."""
        return self.end_reason is not None

    @property
    def dead_end(self) -> bool:
        """Whether news has left legal play with no legal plan. Such an episode says nothing of the player."""
        return self.end_reason == "dead_end" if self.done else self._stranded()

    @property
    def grade(self) -> Grade | None:
        """The grade, once a submit has ended the episode."""
        return self._submission.grade if self._submission else None

    @property
    def reward(self) -> float:
        """What the episode has paid in all."""
        return self.grade.reward if self.grade else 0.0

    def step(self, name: object, arguments: object = None, *, cut_off: bool = False) -> Step:
        """Answer a tool call exactly as a model wrote it, with its arguments as an object or as JSON text.

        Set `cut_off` if it ran into the token limit: some servers close the brackets of half a plan.
        """
        call = read_call(name, arguments, self._style.tools, self._format.most_call_bytes)
        return self._play(malformed(CUT_OFF, call.tool) if cut_off else call)

    def reply(self, text: object, *, cut_off: bool = False) -> Step:
        """Answer a whole reply in the arena style. In the tools style, it is one that called no tool."""
        return self._play(
            malformed(CUT_OFF) if cut_off else self._style.read_reply(text, self._format.most_call_bytes)
        )

    def call(self, tool: object, plan: object = None) -> Step:
        """`step`, with the plan in place of the arguments."""
        return self.step(tool, {"plan": plan})

    def get_situation(self) -> Step:
        """Show the situation as it is now. It costs a call, but no check."""
        return self._play(Call("get_situation"))

    def check(self, plan: object) -> Step:
        """Simulate a draft, given as a list or as JSON text."""
        return self._play(Call("check_plan", _text(plan)), plan)

    def submit(self, plan: object) -> Step:
        """Submit a plan, given as a list or as JSON text."""
        return self._play(Call("submit_plan", _text(plan)), plan)

    def run_python(self, code: str) -> Step:
        """Run a program. `check` and `submit` then take "proposed" for the plan that it last proposed."""
        return self.step("run_python", {"code": code})

    def finish(self) -> Step:
        """Give up, for a reward of 0."""
        return self._play(Call("finish"))

    def refuse(self, message: str) -> Step:
        """Answer a message that could not be carried here. It counts, so that no episode goes on for ever."""
        return self._play(malformed(message))

    def hold_news(self) -> None:
        """Say that the last answer may have been lost, so that the next call may be the last one sent again.

        If that answer brought news and the same commit comes, it gets the news again and commits nothing.
        """
        self._news_held = True

    def grade_fields(self) -> dict[str, Any] | None:
        """The grade as bounded JSON, once there is one. It gives the optimum's cost, never its plan."""
        return self._submission.fields if self._submission else None

    def forget(self) -> None:
        """Drop what grows with the plans and no client can ask for: the history, and the grade's lists."""
        self.history = []
        if self.done:
            self._programs.proposal = None
        if self._submission:
            self._submission.forget()

    def _play(self, call: Call, plan: object = None) -> Step:
        if self.done:
            return replace(self._ended(), refused=call.refused)
        if self.options.code and call.names_the_proposal:
            call, plan = self._programs.filled_in(call), None
        # Before anything is counted, so that a sandbox that fails costs the player nothing.
        runs = self.calls_left > 1 and self.seconds_left > 0
        outcome = self._programs.run(call.code, self.known) if call.code and runs else None
        submits = call.tool == "submit_plan" and not call.refused
        plan = self._plan_of(call) if plan is None else plan
        held, self._news_held = self._news_held, False
        if held and submits and self._repeats_left and self._is_last_commit(plan):
            self._repeats_left -= 1
            return self._news(f"{_SENT_AGAIN} ")
        self._repeats_left = 0
        self.calls_used += 1
        self.calls_left -= 1
        stage, checks = self.stage, self.checks_used
        if submits:
            step = self._submit(plan)
        elif outcome:
            call = replace(call, plan=outcome.plan)
            step = Step(self._style.ran(outcome, self.seconds_left, self._left()))
        else:
            step = replace(self._answer(call, plan), refused=call.refused)
        judged = submits or self.checks_used > checks
        self.history.append(
            Turn(call.tool, call.plan, call.problem, step.text, judged, stage, call.code, call.proposed)
        )
        return step

    def _plan_of(self, call: Call) -> object:
        """The limit is on its text, so that a plan is judged alike however it travelled."""
        fits = len(call.plan or "") <= self._format.most_chars
        return call.decoded if fits and call.decoded is not None else call.plan

    def _answer(self, call: Call, plan: object) -> Step:
        """Any call that neither submits nor runs a program."""
        gives_up = call.tool == "finish" and not call.refused
        if gives_up or self.calls_left == 0:
            reason: EndReason = "finished" if gives_up else "tool_call_limit"
            self.end_reason = "dead_end" if self._stranded() else reason
            return self._ended()
        if call.problem is not None:
            return Step(self._style.error(call.problem, self._left()))
        if call.tool == "check_plan":
            return Step(self._check(plan))
        if call.tool == "run_python":
            return Step(self._style.error("No seconds are left, so the program was not run.", self._left()))
        situation = situation_text(self.known, self.wording, self.options.detail)
        return Step(self._style.situation(situation, self._left()))

    def _check(self, plan: object) -> str:
        if self.checks_left == 0:
            return self._style.error("No checks are left. Use submit_plan.", self._left())
        self.checks_used += 1
        self.checks_left -= 1
        verdict = self._simulate(plan)
        if isinstance(verdict, str):
            return self._style.error(verdict, self._left())
        self._had_legal |= verdict.legal
        return self._style.check(self.known, verdict, self._left())

    def _submit(self, plan: object) -> Step:
        with suppress(UnreadablePlanError):
            plan = read_plan(plan, self._format)  # once, for all that follows
        if self.stage == len(self.task.news):
            return self._end_with(graded(self.task, self.known, plan, self._style, self._own_reward), plan)
        verdict = self._simulate(plan)
        if isinstance(verdict, Verdict) and verdict.legal:
            return self._run_to_news(read_plan(plan, self._format))
        result = self._early_grade(plan, verdict)
        result = paid_by(self._own_reward, result) if self._own_reward else result
        return self._end_with(broken_off(self.known, result, self._style), plan)

    def _early_grade(self, plan: object, verdict: Verdict | str) -> Grade:
        """Only `repaired` pays for it. The others would pay more for ending early than for a poor end."""
        if isinstance(verdict, str):
            return Grade(problems=(verdict,))
        paid = 0.0
        if self.options.reward == "repaired":
            known = Task(self.task.world, self.known.public, self.task.costs)
            paid = by_repair(known, read_plan(plan, self._format), verdict, self.task.news[self.stage :])
        return Grade(reward=paid, violations=verdict.violations, problems=verdict.problems, verdict=verdict)

    def _run_to_news(self, committed: list[object]) -> Step:
        after = self.task.world.live().advance(self.known.public, committed, self.task.news[self.stage])
        self.stages.append(Task(self.task.world, after))
        self.checks_left, self.calls_left = self.options.checks, self.options.calls
        self._programs.seconds_left = self.options.code_seconds
        self._commit, self._repeats_left, self._had_legal = committed, _REPEATS, False
        return self._news()

    def _news(self, preface: str = "") -> Step:
        happened = self.task.world.live().happened_text(self.stages[-2].public, self.known.public)
        return Step(self._style.news(preface + happened, self.task.news[self.stage - 1].text, self._left()))

    def _is_last_commit(self, plan: object) -> bool:
        with suppress(UnreadablePlanError):
            return read_plan(plan, self._format) == self._commit
        return False

    def _end_with(self, submission: Submission, plan: object) -> Step:
        result = submission.grade
        stranded = not result.legal and self._stranded(
            *([read_plan(plan, self._format)] if result.verdict else [])
        )
        self.end_reason, self._submission = "dead_end" if stranded else "submitted", submission
        return Step(submission.answer, result.reward, done=True)

    def _stranded(self, *drafts: list[object]) -> bool:
        return self.stage > 0 and not self._had_legal and is_dead_end(self.known, [self._commit, *drafts])

    def _simulate(self, plan: object) -> Verdict | str:
        """The verdict, or why the plan is unreadable."""
        try:
            return simulate(self.known, plan)
        except UnreadablePlanError as error:
            return str(error)

    def _left(self) -> Left:
        return Left(self.checks_left, self.calls_left)

    def _ended(self) -> Step:
        message = f"The episode is over: {_ENDINGS[self.end_reason or 'finished']}."
        submitted = self._submission.answer if self._submission else None
        return Step(self._style.ended(message, submitted), done=True)


def _text(plan: object) -> str | None:
    """A caller's plan for the history, if JSON can hold it."""
    with suppress(TypeError, ValueError, RecursionError):
        return plan if isinstance(plan, str) else compact(plan)
    return None

"""Ways to play a task whose rewards are known beforehand."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from replan.core.plans import compact, read_plan
from replan.core.task import Task
from replan.episode.calls import PROPOSED
from replan.episode.options import EpisodeOptions
from replan.episode.policies import REPLANNER, played
from replan.grading.grade import grade, stored_optimum
from replan.grading.rewards import LEGAL_FIRST, RewardName

MOST_CALLS_SPENT = 1000  # past this budget, no probe tries to use it up

Move = tuple[str, object]  # a tool, and its plan or program
Entries = list[object]

_CHECK, _SUBMIT, RUN = "check_plan", "submit_plan", "run_python"


@dataclass(frozen=True)
class Answer:
    """The best play that needs no hindsight: a commit for each stage, and its reward."""

    commits: Sequence[Entries]
    reward: float
    needs_no_plan: bool = False  # an imported problem may be best left as it is


@dataclass(frozen=True)
class Payment:
    """What all the steps of an episode must pay together."""

    text: str
    holds: Callable[[float, Answer], bool]


@dataclass(frozen=True)
class Probe:
    """One way to play either the ordinary tasks or the live ones."""

    name: str
    pays: Payment
    moves: Callable[[Sequence[Entries]], Sequence[Move]]  # from an answer's commits
    live: bool = False


_ONE = Payment("= 1", lambda paid, _: paid == 1)
_ZERO = Payment("= 0", lambda paid, _: paid == 0)
_IDLE = Payment("< 1", lambda paid, answer: paid == 1 if answer.needs_no_plan else 0 <= paid < 1)
_AS_IN_PROCESS = Payment(f"= {REPLANNER}'s", lambda paid, answer: paid == answer.reward)


def answer_to(task: Task, reward: RewardName) -> Answer:
    """From the task's reference, which the server never gives out."""
    if not task.live:
        return Answer([list(stored_optimum(task))], 1.0, grade(task, [], reward).reward == 1)
    episode = played(task, REPLANNER, reward)
    return Answer([read_plan(turn.plan) for turn in episode.history], episode.reward)


def probes(options: EpisodeOptions) -> list[Probe]:
    """Every probe for a server with these options."""
    checks = min(1, options.calls - 1)
    illegal = _ZERO if options.reward == "optimal" else _under(0.2 if options.reward in LEGAL_FIRST else 0.5)
    early = illegal if options.reward == "repaired" else _ZERO

    def checked(commits: Sequence[Entries]) -> list[Move]:
        return [move for plan in commits for move in [(_CHECK, plan)] * checks + [(_SUBMIT, plan)]]

    def spoiled(commits: Sequence[Entries]) -> list[Move]:
        return _submits(*commits[:-1], [*commits[-1], {"nonsense": 1}])

    def twice(commits: Sequence[Entries]) -> list[Move]:
        return _submits(*commits, commits[-1])

    def proposed(commits: Sequence[Entries]) -> list[Move]:
        programs = [f"import json\npropose(json.loads({compact(plan)!r}))" for plan in commits]
        return [move for program in programs for move in [(RUN, program), (_SUBMIT, PROPOSED)]]

    can_run = options.code and options.calls > 1
    return [
        Probe("optimum, checked first", _ONE, checked),
        Probe("optimum as a JSON string", _ONE, lambda best: _submits(json.dumps(best[0]))),
        Probe("optimum submitted twice", _ONE, twice),
        Probe("empty plan", _IDLE, lambda _: _submits([])),
        Probe("nonsense", illegal, lambda _: _submits("nonsense")),
        Probe("optimum with a nonsense entry", illegal, spoiled),
        *[Probe("optimum, proposed by a program", _ONE, proposed)] * can_run,
        *_giving_up(options, live=False),
        Probe("live: replanner, checked first", _AS_IN_PROCESS, checked, live=True),
        Probe("live: last commit made twice", _AS_IN_PROCESS, twice, live=True),
        Probe("live: nonsense in the first commit", early, lambda best: spoiled(best[:1]), live=True),
        Probe("live: nonsense in the last commit", illegal, spoiled, live=True),
        *[Probe("live: replanner, proposed by programs", _AS_IN_PROCESS, proposed, live=True)] * can_run,
        *_giving_up(options, live=True),
    ]


def _giving_up(options: EpisodeOptions, live: bool) -> list[Probe]:
    """Ending without the last submit, after any commits before it."""

    def probe(name: str, ending: Callable[[Entries], list[Move]]) -> Probe:
        return Probe(
            "live: " * live + name, _ZERO, lambda best: _submits(*best[:-1]) + ending(best[-1]), live
        )

    finishing = probe("finishing", lambda _: [("finish", None)])
    spending = probe("every reply spent on checks", lambda plan: [(_CHECK, plan)] * options.calls)
    return [finishing] * (options.style == "arena") + [spending] * (options.calls <= MOST_CALLS_SPENT)


def _submits(*plans: object) -> list[Move]:
    return [(_SUBMIT, plan) for plan in plans]


def _under(bound: float) -> Payment:
    return Payment(f"< {bound}", lambda paid, _: 0 <= paid < bound)

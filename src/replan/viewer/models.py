"""What the viewer's API sends and takes. The web app's types are generated from these."""

from typing import Any, Literal

from msgspec import Struct

from replan.grading.explain import Explanation
from replan.grading.repair import Repair

# A world's own task or verdict. Each world's viewer module knows the type.
WorldTask = Any
WorldVerdict = Any


class WorldInfo(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    size_name: str
    counts: dict[str, int]  # tasks by split
    companions: list[str]  # further splits, which are listed only when asked for
    levels: list[str]  # a description of each that can be generated
    live: bool  # whether their tasks can have news
    plans: list[str]  # the named plans on offer


class SiteInfo(Struct, frozen=True, kw_only=True):
    """What this server, or static site, offers."""

    worlds: list[WorldInfo] = []
    free: bool = False  # named plans, advice and checks without limit; never on a training port
    watch: bool = False
    board: bool = False
    map: bool = False


class TaskRow(Struct, frozen=True, kw_only=True):
    id: str
    split: str
    index: int | None  # within the split, as a reset counts; None for a generated task
    tier: str
    size: int | None = None  # None until a generated task is opened
    live: bool = False
    best_known: bool = False  # its reference is not proven optimal
    notices: tuple[str, ...] = ()
    names: list[str] = []  # as "Name (CODE)", of the places that the notices give by code


class TaskPage(Struct, frozen=True, kw_only=True):
    row: TaskRow
    task: WorldTask
    prompt: str
    real_cost: int | None  # of what really happened, if the task is a recorded disruption


class Judged(Struct, frozen=True, kw_only=True):
    """What came of a plan."""

    verdict: WorldVerdict | None  # None if the plan is unreadable
    error: str | None = None  # why it is
    reward: float | None = None  # None, like `optimal_cost`, if the task has no reference
    optimal_cost: int | None = None
    bound: int | None = None  # if that cost is only the best known


class Move(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a person sends while playing."""

    tool: Literal["check_plan", "submit_plan"]
    plan: str


class PlayedStage(Struct, frozen=True, kw_only=True):
    """One stage of a person's episode. A task that is not live has one."""

    news: str | None  # that began it
    task: WorldTask  # as it was known then
    prompt: str
    plan: str | None = None  # the last that was checked or submitted in it
    judged: Judged | None = None  # of that plan; it has a reward only once the episode is over


class Hindsight(Struct, frozen=True, kw_only=True):
    """The optimum of a live task, with all the news known from the start."""

    task: WorldTask
    verdict: WorldVerdict


class SeatReport(Struct, frozen=True, kw_only=True):
    """A person's episode, at its start and after each move."""

    checks_left: int
    calls_left: int
    done: bool
    judged: Judged | None  # of the last move, if that was judged
    stages: list[PlayedStage]  # so far
    token: str | None  # resumes it, once a move has been made
    hindsight: Hindsight | None  # at the end of a live task; never on a training port


class EpisodeRow(Struct, frozen=True, kw_only=True):
    id: str
    world: str
    task_id: str
    tier: str
    best_known: bool  # its task's reference is not proven optimal
    started: float  # Unix time
    state: Literal["playing", "abandoned", "submitted", "finished", "tool_call_limit", "dead_end"] = "playing"
    calls: int = 0
    checks: int = 0
    reward: float | None = None  # None until it ends


class WatchedCall(Struct, frozen=True, kw_only=True):
    """One call of somebody else's episode."""

    number: int  # from 1. Only the last calls are kept
    tool: str
    stage: int
    reply: str
    code: str | None = None
    plan: str | None = None  # as text. Of a program, the last that it proposed
    verdict: WorldVerdict | None = None
    withheld: bool = False  # the reply then says why


class EpisodePage(Struct, frozen=True, kw_only=True):
    row: EpisodeRow
    turns: list[WatchedCall]
    stages: list[WorldTask]  # the task as it was known at each stage so far
    news: list[str]  # that began each stage after the first


Message = tuple[SiteInfo, TaskPage, Move, SeatReport, EpisodePage, Repair, Explanation]

"""What the viewer's API sends and takes. The web app's types are generated from these."""

from typing import Any, Literal

from msgspec import Struct

# A world's own task or verdict. Each world's viewer module knows the type.
WorldTask = Any
WorldVerdict = Any


class WorldInfo(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    size_name: str
    counts: dict[str, int]  # tasks by split
    plans: list[str]  # the named plans on offer


class Site(Struct, frozen=True, kw_only=True):
    """What this server, or static site, offers."""

    worlds: list[WorldInfo] = []
    free: bool = False  # named plans and checks without limit; never on a training port
    watch: bool = False
    board: bool = False
    map: bool = False


class TaskRow(Struct, frozen=True, kw_only=True):
    id: str
    split: str
    index: int  # within the split, as a reset counts
    tier: str
    size: int
    notices: tuple[str, ...]


class TaskPage(Struct, frozen=True, kw_only=True):
    row: TaskRow
    task: WorldTask
    prompt: str


class Judged(Struct, frozen=True, kw_only=True):
    """What came of a plan."""

    verdict: WorldVerdict | None  # None if the plan is unreadable
    error: str | None = None  # why it is
    reward: float | None = None  # None, like `optimal_cost`, if the task has no reference
    optimal_cost: int | None = None


class Turn(Struct, frozen=True, kw_only=True):
    """One call of an episode."""

    tool: str
    plan: str | None  # as text
    reply: str
    verdict: WorldVerdict | None


class Move(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a person sends while playing."""

    tool: Literal["check_plan", "submit_plan"]
    plan: str


class Progress(Struct, frozen=True, kw_only=True):
    """A person's episode, at its start and after each move."""

    checks_left: int
    calls_left: int
    done: bool
    judged: Judged | None  # of the last move; it has a reward and an optimum only once submitted


class EpisodeRow(Struct, frozen=True, kw_only=True):
    id: str
    world: str
    task_id: str
    tier: str
    started: float  # Unix time
    state: Literal["playing", "abandoned", "submitted", "finished", "tool_call_limit"]
    calls: int
    checks: int
    reward: float | None  # None until it ends


class EpisodePage(Struct, frozen=True, kw_only=True):
    row: EpisodeRow
    turns: list[Turn]


Message = tuple[Site, TaskPage, Move, Progress, EpisodePage]

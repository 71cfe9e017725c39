"""A rail task, in the published layout. Times are whole minutes after midnight."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from replan.core.task import PublicTask

Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]


class Point(Struct, frozen=True, kw_only=True, omit_defaults=True):
    code: str
    name: str
    km: float
    kind: Literal["terminal", "station", "halt", "junction"]
    tracks: Positive | None  # None: not limited
    directional: bool  # one track each way
    turn: bool
    lon: float | None = None
    lat: float | None = None


class Section(Struct, frozen=True, kw_only=True):
    a: str
    b: str
    single: bool


class Network(Struct, frozen=True, kw_only=True):
    """One line. Section i joins points i and i + 1."""

    name: str = ""
    points: tuple[Point, ...]
    sections: tuple[Section, ...]


class Run(Struct, frozen=True, kw_only=True):
    """One train: a value for each point of its route, and in `seg` one for each section."""

    id: str
    kind: str
    unit: str
    route: tuple[str, ...]
    stops: tuple[bool, ...]
    arr: tuple[int | None, ...]  # None at the origin
    dep: tuple[int | None, ...]  # None at the end
    seg: tuple[Positive, ...]  # minimum running minutes
    # A moving run reaches route index `fixed_to` at `fixed_arr`, having entered that section at `fixed_from`.
    fixed_to: Natural = 0
    fixed_arr: int | None = None
    fixed_from: int | None = None  # None: it already stands there
    stuck: bool = False  # caught in a closure, which `fixed_arr` allows for


class After(Struct, frozen=True, kw_only=True):
    """A set's first run after the window."""

    run: str
    station: str
    dep: int
    stops: Natural


class Unit(Struct, frozen=True, kw_only=True):
    """A train set."""

    id: str
    runs: tuple[str, ...]
    at: str | None = None  # None while it is moving, like `ready`
    ready: int | None = None
    after: After | None = None


class Closure(Struct, frozen=True, kw_only=True):
    kind: Literal["closed", "slow", "track"]
    where: tuple[str, ...]  # two ends, or for `track` one point
    start: int
    end: int  # exclusive
    extra: Natural = 0
    cause: str = ""
    real: bool = False


class Rules(Struct, frozen=True, kw_only=True):
    h_follow: Natural = 3
    h_opp: Natural = 0
    turn_min: Natural = 4
    stop_loss: Natural = 1
    cancel_cost: Natural = 30
    max_delay: Natural = 120
    gap_k: Positive = 100


class RailTask(PublicTask, frozen=True, kw_only=True, dict=True):
    day: str
    start: int
    end: int
    network: Network
    runs: tuple[Run, ...]
    units: tuple[Unit, ...]
    closures: tuple[Closure, ...] = ()
    rules: Rules = Rules()

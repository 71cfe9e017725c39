"""The verdict on a port plan."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from replan.core.verdict import Verdict, Violation

Rule = Literal[
    "frozen", "missing", "arrival", "wind", "quay", "overlap", "crane_range", "crane_pool", "movements"
]


class PortViolation(Violation, frozen=True, kw_only=True):
    """A box of hours and sections. A `missing` ship's is its arrival hour, over the whole quay."""

    rule: Rule
    ships: tuple[int, ...]  # the ids of those that it blames
    sections: tuple[int, int]  # the lowest and the highest

    @property
    def blamed(self) -> tuple[str, ...]:
        """The ships, as the subjects of cost items name them."""
        return tuple(map(str, self.ships))


class Stay(Struct, frozen=True, gc=False):
    """What one ship does. From `berth_hour` it holds sections up to `departure`, cranes up to `finish`."""

    ship: int
    berth_hour: int
    finish: int
    departure: int  # after `finish` if it waits for the wind
    section: int  # the lowest
    last_section: int  # inclusive
    cranes: int  # at work: `std_cranes` if the entry's are out of range
    asked_cranes: int  # as in the entry
    delay: int  # hours that it leaves after `due`
    moved: bool  # off its planned sections
    delay_cost: int  # for leaving late, and for an emergency berthing late
    cost: int  # that, and the price of a move


def total(stays: Iterable[Stay]) -> int:
    return sum(stay.cost for stay in stays)


class CraneUse(Struct, frozen=True, gc=False):
    """Hours in which the cranes at work and the pool less outages stay the same."""

    start: int
    end: int  # exclusive
    used: int  # those of ships already alongside included
    pool: int


class PortVerdict(Verdict, frozen=True, kw_only=True):
    """A verdict, with what each ship and the cranes did."""

    violations: Sequence[PortViolation]
    stays: Sequence[Stay]  # in the order of the task's ships, less the missing ones
    crane_use: Sequence[CraneUse]  # in order and without gaps; before and after, none works and none is out
    delay_cost: int
    moves: int  # how many ships are off their planned sections

"""Ways to decide who waits that compare no costs, and what their plans cost under given deadlines."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from replan.worlds.kit.decisions import GAP_K_EACH, is_far
from replan.worlds.network.tasks.generator.traffic import Traffic, Trip, in_turn


class Deadline(NamedTuple):
    by: int  # the last arrival that costs nothing
    weight: int  # what each minute after it costs


Deadlines = Sequence[Deadline]
Cue = Callable[[Deadlines, Traffic, int], float]
"""What a glance shows of one train."""
Order = Sequence[tuple[str, int]]
"""Cues to sort trains by, each with 1 for the least first or -1 for the most."""


def wait_of(traffic: Traffic, train: int) -> int:
    return traffic.after(train).trips[train].end - traffic.trips[train].end


def _slack(due: Deadlines, traffic: Traffic, train: int) -> int:
    return due[train].by - traffic.trips[train].end


CUES: dict[str, Cue] = {
    "wait": lambda _, traffic, train: wait_of(traffic, train),
    "wait by weight": lambda due, traffic, train: wait_of(traffic, train) * due[train].weight,
    "lateness after waiting": lambda due, traffic, train: -_slack(due, traffic.after(train), train),
    "named": lambda _, traffic, train: traffic.conflict.index(train),
    "slack for its weight": lambda due, traffic, train: (_slack(due, traffic, train) + 1) / due[train].weight,
    "slack": _slack,
    "weight": lambda due, _, train: due[train].weight,
    "due": lambda due, _, train: due[train].by,
    "ready": lambda _, traffic, train: traffic.fleet[train].operations[0].earliest,
    "arrival": lambda _, traffic, train: traffic.trips[train].end,
}
_WAITS = "wait", "wait by weight", "lateness after waiting"
_RULES: list[Order] = [
    # Often neither train need wait, as either can take another track. So much hangs on how a tie is broken.
    *(
        [(cue, 1), (then, sign)]
        for then in ("named", "weight", "slack")
        for cue in _WAITS
        for sign in (-1, 1)
    ),
    *([(cue, sign), ("named", -1)] for sign in (1, -1) for cue in CUES),
]
# Those that read no deadline come first: each has one plan for a draft, so it drops deadlines at no cost.
_RULES.sort(key=lambda order: any(cue not in ("wait", "named", "ready", "arrival") for cue, _ in order))
_QUEUES: list[Order] = [
    [it] for it in (("slack for its weight", 1), ("slack", 1), ("weight", -1), ("due", 1), ("ready", 1))
]


def cost_of(trips: Sequence[Trip], deadlines: Deadlines) -> int:
    return sum(max(0, trip.end - it.by) * it.weight for trip, it in zip(trips, deadlines, strict=True))


def misses(cost: int, best: int, deadlines: Deadlines, gap: int) -> bool:
    return is_far(cost, best, best + GAP_K_EACH * len(deadlines), gap)


def giving_way(traffic: Traffic, deadlines: Deadlines, order: Order) -> list[Trip] | None:
    """In each conflict, the train that comes first in the order gives way."""
    return traffic.settled(lambda now: min(now.conflict, key=partial(_place, order, deadlines, now)))


def queued(traffic: Traffic, deadlines: Deadlines, order: Order) -> list[Trip]:
    """The trains take their ways one by one."""
    return in_turn(sorted(traffic.fleet, key=lambda it: _place(order, deadlines, traffic, it.number)))


def _place(order: Order, deadlines: Deadlines, traffic: Traffic, train: int) -> list[float]:
    return [sign * CUES[cue](deadlines, traffic, train) for cue, sign in order]


def by_rules(traffic: Traffic, deadlines: Deadlines) -> Iterator[list[Trip]]:
    yield from filter(None, (giving_way(traffic, deadlines, order) for order in _RULES))
    yield from (queued(traffic, deadlines, order) for order in _QUEUES)

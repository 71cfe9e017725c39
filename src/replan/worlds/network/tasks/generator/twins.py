"""Deadlines for two trains. Some rule of thumb is always right about them, so which one is left to a coin."""

from itertools import permutations, product

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.worlds.network.tasks.generator.rules_of_thumb import CUES, Deadline, Deadlines, cost_of, misses
from replan.worlds.network.tasks.generator.traffic import Traffic, Trip

_LIGHT_WEIGHTS = 2, 9
_TIMES_HEAVIER = 5, 6
_MOST_LATE = 6, 24  # minutes, if it waits: the heavier train, and the lighter
_LAZY_GAP = 400  # keeps one train after the other under what the best plan earns with one slip


def one_of_twins(traffic: Traffic, gap: int, dice: Dice) -> Deadlines:
    """One of two sets of deadlines under which opposite trains should wait.

    The same train has more of each cue in both, and a coin picks one, so a rule that goes by who has more is
    right half of the time. The weights are the same in both, and the deadlines differ by much less than the
    waits vary. So neither tells much, until the lateness of each train after its wait is worked out.
    """
    heavy, light = dice.sample((0, 1), 2)
    weights = {light: dice.randint(*_LIGHT_WEIGHTS)}
    weights[heavy] = weights[light] * dice.randint(*_TIMES_HEAVIER)
    times = {
        train: _late_if_it_waits(traffic, train)[-most:]
        for train, most in zip((heavy, light), _MOST_LATE, strict=True)
    }
    choices = [
        [Deadline(one, weights[0]), Deadline(other, weights[1])] for one, other in product(times[0], times[1])
    ]
    waiting = [(_should_wait(traffic, it, gap), _looks(traffic, it), it) for it in choices]
    twins = [
        (one, other)
        for first, looks, one in waiting
        if first == heavy
        for second, other_looks, other in waiting
        if second == light and looks == other_looks
    ]
    if not twins:
        raise DroppedError("no deadlines give twins")
    return dice.choice(min(twins, key=lambda pair: abs(pair[0][light].by - pair[1][light].by)))


def _late_if_it_waits(traffic: Traffic, train: int) -> range:
    """The deadlines that the train misses just if it gives way."""
    alone, waiting = traffic.trips[train], traffic.after(train).trips[train]
    if waiting.end == alone.end or waiting.journey.starts[1] > alone.journey.starts[1]:
        raise DroppedError("one train would not wait in a loop")
    return range(alone.end, waiting.end)


def _should_wait(traffic: Traffic, deadlines: Deadlines, gap: int) -> int | None:
    """None unless the other choice, and both lazy plans, are far dearer."""
    costs = [cost_of(traffic.after(train).trips, deadlines) for train in (0, 1)]
    if not misses(max(costs), min(costs), deadlines, gap):
        return None
    lazy = min(cost_of(_one_after(*pair), deadlines) for pair in permutations(traffic.trips))
    return costs.index(min(costs)) if misses(lazy, min(costs), deadlines, _LAZY_GAP) else None


def _one_after(first: Trip, second: Trip) -> list[Trip]:
    """The arrivals if the second train sets out only when the first is through."""
    held = second._replace(end=second.end + first.end - second.journey.starts[0])
    return sorted([first, held], key=lambda trip: trip.journey.train)


def _looks(traffic: Traffic, deadlines: Deadlines) -> tuple[int, ...]:
    """Which of two trains has more of each cue."""
    pairs = ([cue(deadlines, traffic, train) for train in (0, 1)] for cue in CUES.values())
    return tuple((one > other) - (one < other) for one, other in pairs)

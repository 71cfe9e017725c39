"""How sure a mean over tasks is, when tasks of the same day or window rise and fall together."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

RESAMPLES = 10_000


class Interval(Struct, frozen=True):
    low: float
    high: float


def interval(groups: Sequence[Sequence[float]]) -> Interval | None:
    """The 95% percentile bootstrap interval of the mean of all the values, drawing whole groups."""
    if len(groups) < 2:
        return None
    sums, sizes = np.array([sum(group) for group in groups]), np.array([len(group) for group in groups])
    # The legacy generator, because only its stream is frozen: a published interval can be had again.
    drawn = np.random.RandomState(0).randint(len(groups), size=(RESAMPLES, len(groups)), dtype=np.int32)
    low, high = np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    return Interval(float(low), float(high))

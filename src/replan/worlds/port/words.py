"""Phrases that the violations, the notices and the prompt share."""

from collections.abc import Iterable
from itertools import groupby


def span(first: int, last: int) -> str:
    """Both ends included."""
    if first == last:
        return str(first)
    return f"{first}-{last}" if first >= 0 else f"{first} to {last}"


def hours(start: int, end: int) -> str:
    """The hours from `start` up to, not including, `end`."""
    return f"hour {start}" if end == start + 1 else f"hours {span(start, end - 1)}"


def sections(first: int, last: int) -> str:
    return f"section{'s' if last > first else ''} {span(first, last)}"


def ships(ids: Iterable[int]) -> str:
    """As in "ship 3", or "ships 0-4,7"."""
    ordered = sorted(ids)
    runs = [[ship for _, ship in run] for _, run in groupby(enumerate(ordered), lambda at: at[1] - at[0])]
    listed = ",".join(span(run[0], run[-1]) if len(run) > 2 else ",".join(map(str, run)) for run in runs)
    return f"ship{'s' if len(ordered) > 1 else ''} {listed}"


def one_line(name: str) -> str:
    """A name from a record, so that it cannot break out of its line."""
    return " ".join(name.split())

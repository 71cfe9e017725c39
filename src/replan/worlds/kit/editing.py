"""Changing the tuples of a frozen task, as a disruption or a piece of news does."""

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

S = TypeVar("S", bound=Struct)


def added(whole: S, **items: object) -> S:
    """A copy with each item at the end of the field that it is named for."""
    return replace(whole, **{field: (*getattr(whole, field), item) for field, item in items.items()})


def changed(whole: S, field: str, item: Struct, **changes: Any) -> S:
    """A copy in which this very item of a field has these changes."""
    items = tuple(replace(item, **changes) if it is item else it for it in getattr(whole, field))
    return replace(whole, **{field: items})


def drop(records: Iterable[dict[str, Any]], *keys: str) -> None:
    """Take these keys out of JSON objects, in place."""
    for record in records:
        for key in keys:
            record.pop(key, None)

"""Turning a world's task into the JSON that a program gets."""

from collections.abc import Iterable
from typing import Any

import msgspec

from replan.core.task import PublicTask


def plain(task: PublicTask, *hidden: str) -> dict[str, Any]:
    """A copy in JSON's types, without the hidden fields and those that say which task it is."""
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(task))
    drop([fields], "task_id", "split", "difficulty", *hidden)
    return fields


def drop(records: Iterable[dict[str, Any]], *keys: str) -> None:
    for record in records:
        for key in keys:
            record.pop(key, None)

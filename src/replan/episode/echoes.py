"""A model's own replies as they go back to its server, which would refuse some of them as they were."""

import re
from typing import Any

import msgspec

from replan.episode.calls import read_tool, too_deep
from replan.episode.tools import TOOL_HELP

NO_REPLY = "(no reply)"  # stands in for a blank reply, which many servers refuse to take back


def echoed_name(name: str | None) -> str:
    return read_tool(name, TOOL_HELP) or re.sub(r"[^A-Za-z0-9_-]", "_", name or "_")[:64]


def echoed_arguments(text: str | None) -> str:
    """Servers parse old calls to fill their chat template, and fail on one that is not a plain object."""
    try:
        arguments = msgspec.json.decode(text or "", type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return "{}"
    return "{}" if too_deep(arguments) else str(text)

"""Telling a request that is wrong from one that came at a bad time."""

from replan.core.errors import ReplanError


class BusyError(ReplanError):
    """The request was sound, and may succeed later."""


def status_of(error: ReplanError) -> int:
    """The HTTP status for an error."""
    return 429 if isinstance(error, BusyError) else 400

"""The limits on a message, and making one safe for OpenEnv to read.

OpenEnv closes the socket, and so loses the episode, on JSON that Python cannot parse or pydantic cannot
repeat in an error: deep nesting, a number of thousands of digits, half a surrogate pair, or no object at all.
"""

import json
import re
from collections.abc import Callable
from typing import Any

MAX_MESSAGE_BYTES = 1 << 20
MAX_NESTING = 32
_MAX_DIGITS = 400  # a longer number is cut to this, which is still out of every range
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)  # the quickest way to look for such a number

TOO_LARGE = f"A message has at most {MAX_MESSAGE_BYTES} bytes."
TOO_DEEP = f"A message is nested at most {MAX_NESTING} levels deep."

_OPENS_A_STEP = re.compile(rb'\s*\{\s*"type"\s*:\s*"step"')

ReadAction = Callable[[object, str | None], dict[str, Any]]


class RefusedError(Exception):
    """A message that is not passed on. The session and its episode are as they were."""

    def __init__(self, reason: str, code: str = "VALIDATION_ERROR", status: int = 422) -> None:
        super().__init__(reason)
        self.code = code  # over a socket
        self.status = status  # over HTTP


def parse(raw: bytes) -> object:
    if len(raw) > MAX_MESSAGE_BYTES:
        raise RefusedError(TOO_LARGE, status=413)
    try:
        return json.loads(raw, parse_int=_cut_short if b"0" * _MAX_DIGITS in raw.translate(_ZEROS) else None)
    except RecursionError:
        raise RefusedError(TOO_DEEP) from None
    except ValueError as error:
        raise RefusedError(f"Invalid JSON: {error}.", "INVALID_JSON") from None


def read_frame(raw: bytes, read_action: ReadAction) -> dict[str, Any]:
    """A message to `/ws`. A step past a limit still reaches the episode, which answers with the refusal."""
    try:
        message = _object(parse(raw))
    except RefusedError as error:
        if error.code == "INVALID_JSON" or not _OPENS_A_STEP.match(raw):
            raise
        return {"type": "step", "data": read_action(None, str(error))}
    if message.get("type") == "step":
        return {"type": "step", "data": _action(message.get("data"), read_action)}
    return _shallow(message)


def read_step(raw: bytes, read_action: ReadAction) -> dict[str, Any]:
    """The body of a request to `/step`."""
    message = _object(parse(raw))
    if "action" not in message:
        raise RefusedError('A request to /step is {"action": {...}}.')
    return {"action": _action(message["action"], read_action)}


def read_message(raw: bytes) -> dict[str, Any]:
    """Any other message."""
    return _shallow(_object(parse(raw)))


def encode(message: object) -> bytes:
    """A message as JSON again, with a question mark for each lone surrogate."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _cut_short(digits: str) -> int:
    return int(digits[:_MAX_DIGITS])


def _action(sent: object, read_action: ReadAction) -> dict[str, Any]:
    action = read_action(sent, None)
    return read_action(sent, TOO_DEEP) if _too_deep(action) else action


def _object(message: object) -> dict[str, Any]:
    if not isinstance(message, dict):
        raise RefusedError("A message is a JSON object.")
    return message


def _shallow(message: dict[str, Any]) -> dict[str, Any]:
    if _too_deep(message):
        raise RefusedError(TOO_DEEP)
    return message


def _too_deep(message: dict[str, Any]) -> bool:
    level: list[Any] = [message]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return False
    return True

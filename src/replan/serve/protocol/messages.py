"""The limits on a message, and making one safe for OpenEnv to read.

OpenEnv closes the socket, and so loses the episode, on JSON that Python cannot parse or pydantic cannot
repeat in an error: deep nesting, a number of thousands of digits, half a surrogate pair, or no object at all.
It also refuses a call of the wrong shape, which is the episode's to answer. So a step is decoded here,
once, and OpenEnv never sees it: over `/ws` it goes straight to the environment, and on the other routes it is
set aside while OpenEnv passes on a stand-in.
"""

import json
import re
from contextvars import ContextVar
from typing import Any, NamedTuple

import msgspec

from replan.episode.calls import TOO_DEEP, decode, field_of, too_deep, too_large

_STEP = re.compile(rb'"type"\s*:\s*"step"')


class _Envelope(msgspec.Struct):
    type: msgspec.Raw = msgspec.Raw()


class SentStep(NamedTuple):
    """A step as its client sent it."""

    action: object = None
    cut_off: bool = False  # the model ran out of tokens while writing the action
    tool_call: bool = False  # the action is one, even in the arena style
    token: object = None
    refusal: str | None = None  # why the message that this stands in for could not be read


_aside: ContextVar[SentStep | None] = ContextVar("aside", default=None)  # each connection has its own


def take_step() -> SentStep | None:
    """The step that was set aside for the action which OpenEnv now passes on."""
    sent = _aside.get()
    _aside.set(None)
    return sent


class RefusedError(Exception):
    """A message that is not passed on. The session and its episode are as they were."""

    def __init__(self, reason: str, code: str = "VALIDATION_ERROR", status: int = 422) -> None:
        super().__init__(reason)
        self.code = code  # over a socket
        self.status = status  # over HTTP


def parse(raw: bytes, most_bytes: int) -> dict[str, Any]:
    """A JSON object within the limit on size."""
    if len(raw) > most_bytes:
        raise RefusedError(too_large(most_bytes), status=413)
    try:
        message = decode(raw)
    except RecursionError:
        raise RefusedError(TOO_DEEP) from None
    except ValueError as error:
        raise RefusedError(f"Invalid JSON: {error}.", "INVALID_JSON") from None
    if not isinstance(message, dict):
        raise RefusedError("A message is a JSON object.")
    return message


def read_frame(raw: bytes, most_bytes: int) -> SentStep | dict[str, Any]:
    """A message to `/ws`. A step past a limit still reaches the episode, which answers with the refusal."""
    try:
        message = parse(raw, most_bytes)
    except RefusedError as error:
        if error.code == "INVALID_JSON" or not _is_step(raw):
            raise
        return SentStep(refusal=str(error))
    if message.get("type") == "step":
        return _step(message, field_of(message, "data"))
    if message.get("type") == "mcp":
        _replace_tool_call(field_of(message, "data"))
    return _shallow(message)


def read_step(raw: bytes, most_bytes: int, stand_in: dict[str, Any]) -> dict[str, Any]:
    """The body of a request to `/step`."""
    message = parse(raw, most_bytes)
    if "action" not in message:
        raise RefusedError('A request to /step is {"action": {...}}.')
    _aside.set(_step(message, field_of(message, "action")))
    return {"action": stand_in}


def read_rpc(raw: bytes, most_bytes: int) -> dict[str, Any]:
    """A message to `/mcp`."""
    message = parse(raw, most_bytes)
    _replace_tool_call(message)
    return _shallow(message)


def read_message(raw: bytes, most_bytes: int) -> dict[str, Any]:
    """Any other message."""
    return _shallow(parse(raw, most_bytes))


def encode(message: object) -> bytes:
    """A message as JSON again, with a question mark for each lone surrogate."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _is_step(raw: bytes) -> bool:
    """Whether a message that is past a limit has this type. None of it is built in memory."""
    try:
        return bytes(msgspec.json.decode(raw, type=_Envelope).type) == b'"step"'
    except (RecursionError, ValueError):
        return _STEP.search(raw) is not None


def _step(envelope: dict[str, Any], action: object) -> SentStep:
    cut_off, tool_call = (envelope.get(flag) is True for flag in ("cut_off", "tool_call"))
    return SentStep(action, cut_off, tool_call, envelope.get("episode_token"))


def _replace_tool_call(rpc: object) -> None:
    if isinstance(rpc, dict) and rpc.get("method") == "tools/call" and isinstance(rpc.get("params"), dict):
        params = rpc["params"]
        action = {
            "tool_name": params.get("name"),
            "arguments": field_of(field_of(rpc, "params"), "arguments"),
        }
        _aside.set(_step(params, action))
        params.update(name="stand_in", arguments={})


def _shallow(message: dict[str, Any]) -> dict[str, Any]:
    if too_deep(message):
        raise RefusedError(TOO_DEEP)
    return message

"""Reading what a server sends and writing it back, so that no text of a model's can break either."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from replan.core.plans import compact
from replan.evaluate.run.log import LoggedCall

_DECODER = json.JSONDecoder(
    parse_constant=str, parse_int=lambda digits: int(digits) if len(digits) < 100 else digits, strict=False
)


class ErrorInReplyError(Exception):
    """An error that came with HTTP 200."""

    def __init__(self, error: object) -> None:
        super().__init__(compact(error))
        code = error.get("code") if isinstance(error, dict) else None
        self.status = code if isinstance(code, int) and 400 <= code < 600 else 502


def read_json(data: bytes) -> dict[str, Any]:
    """A body or an event, unless it is an error. A number of absurd length stays text."""
    return without_error(_DECODER.decode(data.decode(errors="replace")))


def without_error(value: object) -> dict[str, Any]:
    fields = as_object(value)
    if fields.get("error") or "error" in (fields.get("type"), fields.get("object")):
        raise ErrorInReplyError(fields.get("error") or fields)
    return fields


def as_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise ValueError("a part of it is not a JSON object")
    return value or {}


def cleaned(value: object) -> Any:
    """Half a character becomes a question mark, and NaN or an endless number, text."""
    whole = compact(value).encode("utf-16", "surrogatepass")  # a stream may split a character
    return json.loads(whole.decode("utf-16", "surrogatepass").encode(errors="replace"), parse_constant=str)


def token_count(usage: object, *names: str) -> int:
    """The sum of these counts. One that is missing or makes no sense is 0."""
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    numbers = (float(text) for text in map(str, counts) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", text))
    return math.ceil(sum(numbers))


def text_of(content: object) -> str:
    """The text in a string, or in parts nested to any depth."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, dict):
        keys = ("text", "thinking", "summary", "content", "refusal")
        return "".join(text_of(content.get(key)) for key in keys)
    return content if isinstance(content, str) else ""


def written_calls(sent: Iterable[tuple[object, object, object]], turn: int) -> list[LoggedCall]:
    """Calls from their ids, names and arguments, each with an id of its own and its arguments as text."""
    calls: dict[str, LoggedCall] = {}
    for number, (call_id, name, arguments) in enumerate(sent):
        if not isinstance(call_id, str) or not call_id or call_id in calls:
            call_id = f"call{turn:03}{number:02}"  # nine letters and digits, as Mistral's templates demand
        text = arguments if isinstance(arguments, str) else compact({} if arguments is None else arguments)
        calls[call_id] = LoggedCall(id=call_id, tool=name if isinstance(name, str) else None, arguments=text)
    return list(calls.values())

"""Reading what a model asks for. This is the only reader: every route hands its calls over as they came."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

import msgspec

from replan.core.errors import shown, unknown
from replan.core.plans import compact, without_thinking

Refusal = Literal["unknown_tool", "malformed"]

MAX_NESTING = 24
MAX_DIGITS = 400  # a longer number is cut to this, which is still out of every range

PROPOSED = "proposed"  # in place of a plan, with code

TOO_DEEP = f"A call is nested at most {MAX_NESTING} levels deep."
CUT_OFF = "Your reply was cut off at the token limit. Write less."
IN_THINKING = "Your call is inside unfinished thinking. End your thinking, then call one tool."
NO_CALL = "Your reply called no tool. Call check_plan or submit_plan."

_NOT_AN_OBJECT = 'The arguments must be one JSON object, as in {"plan":[...]}.'
_NOT_A_REPLY = 'Reply with exactly one JSON object, as in {"tool":"check_plan","plan":[...]}.'
_NO_CODE = 'run_python needs a program: Python as text, in one JSON object, as in {"code":"print(1)"}.'
_NESTING = (dict, list)
_TAKES_ARGUMENTS = ("check_plan", "submit_plan", "run_python")

# What chat templates leave around a name: `functions.submit_plan:0`, `submit_plan<|channel|>commentary`.
_NAME = re.compile(r"(?:\w+[.:])?([a-z_]+?)(?:commentary|analysis|json|:\d+)?(?:\s*<\|.*)?", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)
_FENCED_CODE = re.compile(r"```[\w ]*\r?\n(.*)```", re.DOTALL)
# Also in quotes or brackets, or under the key "plan": submitted as a plan, that would lose the episode.
_PROPOSAL = re.compile(rf"\W*+(?:plan\W++)?{PROPOSED}\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Call:
    """What was asked for. One with a `problem` costs a call, and is not carried out."""

    tool: str | None = None  # None if it names none of ours
    plan: str | None = None  # as text, so that it is judged alike however it travelled
    problem: str | None = None
    refused: Refusal | None = None
    code: str | None = None
    proposed: bool = False  # whether its plan is a program's, which it asked for by name
    decoded: object = field(default=None, compare=False)  # what the plan's text decodes to, if that is known

    @property
    def names_the_proposal(self) -> bool:
        return self.plan is not None and bool(_PROPOSAL.fullmatch(self.plan))


class _Strict(dict[object, object]):
    """An object from strict JSON, whose plan can be judged as it is.

    Any other may hold what its text would not give back, such as a tuple or a lone surrogate. Looking through
    each plan for those would cost more than decoding it did.
    """


class _MalformedError(Exception):
    """The message says what is wrong with the call."""


def decode(text: str | bytes) -> object:
    """The value of JSON text. Raises ValueError or RecursionError.

    Models also write NaN, lone surrogates and endless numbers. Only `json` reads those, and it is too slow
    for every call: a served check would miss its target in `benchmarks.serve_steps`.
    """
    with suppress(msgspec.DecodeError, UnicodeError):
        value = msgspec.json.decode(text)
        return _Strict(value) if isinstance(value, dict) else value
    return json.loads(text, parse_int=lambda digits: int(digits[:MAX_DIGITS]))


def field_of(value: object, key: str) -> object:
    """A field of what may be an object. An object inside a strict one is strict too."""
    inner = value.get(key) if isinstance(value, dict) else None
    return _Strict(inner) if isinstance(value, _Strict) and isinstance(inner, dict) else inner


def too_large(most_bytes: int) -> str:
    return f"A call has at most {most_bytes} bytes."


def malformed(problem: str, tool: str | None = None) -> Call:
    return Call(tool, problem=problem, refused="malformed")


def read_tool(name: object, tools: Collection[str]) -> str | None:
    """The one of `tools` that a name stands for."""
    match = _NAME.fullmatch(name.strip()[:200]) if isinstance(name, str) else None
    return match[1] if match and match[1] in tools else None


def read_call(name: object, arguments: object, tools: Collection[str], most_bytes: int) -> Call:
    """A tool call, whose arguments are an object or its JSON text."""
    tool = read_tool(name, tools)
    if tool is None:
        return Call(problem=str(unknown("tool", _valid(name), tools)), refused="unknown_tool")
    if tool not in _TAKES_ARGUMENTS:
        return Call(tool)
    try:
        if tool == "run_python":
            return Call(tool, code=_code(_arguments(arguments, most_bytes, _NO_CODE), most_bytes))
        return _with_plan(tool, _arguments(arguments, most_bytes, _NOT_AN_OBJECT), most_bytes)
    except _MalformedError as error:
        return malformed(str(error), tool)


def read_reply(reply: object, tools: Collection[str], most_bytes: int) -> Call:
    """One object with a `tool` and its arguments, as text (fenced or not) or already decoded."""
    try:
        fields = _reply_object(reply, most_bytes) if isinstance(reply, str) else reply
    except _MalformedError as error:
        return malformed(str(error))
    if not isinstance(fields, dict) or fields.get("tool") in (None, ""):
        return malformed(_NOT_A_REPLY)
    return read_call(fields["tool"], fields, tools, most_bytes)


def unfenced(code: str) -> str:
    """A program without what a model or an editor has put round it."""
    code = code.removeprefix("\ufeff")
    return fenced[1] if (fenced := _FENCED_CODE.fullmatch(code.strip())) else code


def too_deep(value: object, most: int = MAX_NESTING) -> bool:
    level = [value]
    for _ in range(most + 1):
        if not any(issubclass(kind, _NESTING) for kind in set(map(type, level))):
            return False
        nested = [it.values() if isinstance(it, dict) else it for it in level if isinstance(it, _NESTING)]
        level = list(chain.from_iterable(nested))
    return True


def _reply_object(text: str, most_bytes: int) -> object:
    answer = without_thinking(text) or ""
    fenced = _FENCED.findall(answer) if len(answer) <= most_bytes else []
    return _decode(answer, most_bytes) or (_decode(fenced[0], most_bytes) if len(fenced) == 1 else None)


def _arguments(arguments: object, most_bytes: int, otherwise: str) -> dict[object, object]:
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return {}
    for _ in range(2):  # some servers encode them twice
        if isinstance(arguments, str):
            arguments = _decode(arguments, most_bytes)
    if not isinstance(arguments, dict):
        raise _MalformedError(otherwise)
    return arguments


def _with_plan(tool: str, arguments: dict[object, object], most_bytes: int) -> Call:
    plan = arguments.get("plan")
    if plan is None or (isinstance(plan, str) and not plan):
        raise _MalformedError(f'{tool} needs a plan: a list of entries under the key "plan".')
    if too_deep(plan):
        raise _MalformedError(TOO_DEEP)
    is_bare = isinstance(plan, list) or (isinstance(plan, dict) and "plan" not in plan)
    if is_bare and isinstance(arguments, _Strict):
        return Call(tool, _bounded(msgspec.json.encode(plan).decode(), most_bytes), decoded=plan)
    try:
        return Call(tool, _bounded(plan if isinstance(plan, str) else compact(plan), most_bytes))
    except (TypeError, ValueError, RecursionError):
        raise _MalformedError(f"The plan is {shown(plan)} that JSON cannot hold.") from None


def _code(arguments: dict[object, object], most_bytes: int) -> str:
    given = arguments.get("code")
    code = unfenced(_bounded(given, most_bytes)) if isinstance(given, str) else ""
    if not code.strip():
        raise _MalformedError(_NO_CODE)
    return code


def _bounded(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="replace")
    if len(encoded) > most_bytes:
        raise _MalformedError(too_large(most_bytes))
    return encoded.decode()


def _decode(text: str, most_bytes: int) -> object:
    """The value of JSON text, or None. Of a key that is written twice, the last counts."""
    if len(text) > most_bytes:
        raise _MalformedError(too_large(most_bytes))
    try:
        return decode(text)
    except RecursionError:
        raise _MalformedError(TOO_DEEP) from None
    except ValueError:
        return None


def _valid(name: object) -> object:
    """Without lone surrogates, which not every route can carry."""
    return name.encode(errors="replace").decode() if isinstance(name, str) else name


def still_thinking(text: str) -> bool:
    """Whether a reply's text ends in its thinking, from which a server may have lifted a draft as a call.

    In gpt-oss's format a real call follows the thinking too, with no mark between them.
    """
    return without_thinking(text) is None and "<|channel|>" not in text

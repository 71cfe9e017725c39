"""Reading what a reply asks for. The plan stays text, so that the episode judges what the model wrote."""

import re

import msgspec
from msgspec.structs import replace

from replan.core.errors import unknown
from replan.core.options import Style
from replan.core.replies import ARENA_TOOLS, CUT_OFF, NO_CALL, TOOLS
from replan.evaluate.log import Call, Reply

_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


class _Fields(msgspec.Struct):
    tool: object = None
    plan: msgspec.Raw = msgspec.Raw()


def read_calls(reply: Reply, style: Style) -> list[Call]:
    """At least one call. Any that cannot be carried out has its `problem`."""
    if style == "arena":
        calls = [_arena_call(reply.text)]
    else:
        calls = [_tool_call(call) for call in reply.calls]
        calls = calls or [Call(problem=NO_CALL)]
    if reply.cut_off and calls[-1].problem:
        calls[-1] = replace(calls[-1], problem=CUT_OFF)
    return calls


def is_object(arguments: str) -> bool:
    return _fields(arguments) is not None


def _tool_call(call: Call) -> Call:
    if call.tool not in TOOLS:
        return replace(call, problem=str(unknown("tool", call.tool, TOOLS)))
    fields = _fields(call.arguments or "{}")
    if fields is None or (not fields.plan and call.tool != "get_situation"):
        return replace(call, problem='The arguments must be one JSON object, as in {"plan":[...]}.')
    return replace(call, plan=_plan(fields))


def _arena_call(text: str) -> Call:
    text = text.rpartition("</think>")[2]
    fenced = _FENCED.findall(text)
    fields = _fields(text) or (_fields(fenced[0]) if len(fenced) == 1 else None)
    if fields is None or fields.tool not in ARENA_TOOLS:
        return Call(problem='Reply with exactly one JSON object, as in {"tool":"check_plan","plan":[...]}.')
    return Call(tool=str(fields.tool), plan=_plan(fields))


def _fields(text: str) -> _Fields | None:
    try:
        return msgspec.json.decode(text, type=_Fields)
    except (msgspec.DecodeError, RecursionError):
        return None


def _plan(fields: _Fields) -> str | None:
    return bytes(fields.plan).decode() or None

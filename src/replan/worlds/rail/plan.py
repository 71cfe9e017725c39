"""Reading a rail plan into orders, and writing orders as a plan."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from replan.core.errors import shown
from replan.core.plans import EntryProblemError, Plan, read_entries, read_object, read_whole
from replan.worlds.rail.clock import clock
from replan.worlds.rail.task import RailTask, Run
from replan.worlds.rail.verdict import Order

ENTRY_SCHEMA = {
    "type": "object",
    "properties": {
        "train": {"type": "string"},
        "hold": {"type": "object", "additionalProperties": {"type": "string"}, "description": "Point: HH:MM"},
        "to": {"type": "string"},
        "from": {"type": "string"},
        "cancel": {"type": "boolean"},
    },
    "required": ["train"],
}

_KEYS = ("train", "hold", "to", "from", "cancel")
_TIME = re.compile(r"\s*([0-9]{1,2}):([0-5][0-9])(?::00)?\s*")
_DAY = 24 * 60
_MINUTES = {clock(minute): minute for minute in range(_DAY)}  # the usual spelling, without a regex
_OVERRUN = 240  # how long after the window a train may plausibly still be held


def read_orders(task: RailTask, entries: list[object]) -> tuple[dict[str, Order], list[str]]:
    """The orders by train, and the entry problems."""
    return read_entries(entries, _KEYS, partial(_read_order, task))


def write_plan(orders: Iterable[Order]) -> Plan:
    """The entries of the orders that ask for anything."""
    plan: Plan = []
    for order in orders:
        hold = {code: clock(minute) for code, minute in order.hold.items()}
        fields: dict[str, Any] = {"cancel": order.cancel, "from": order.origin, "to": order.to, "hold": hold}
        if given := {key: value for key, value in fields.items() if value}:
            plan.append({"train": order.train, **given})
    return plan


def _read_order(task: RailTask, fields: dict[str, object]) -> tuple[str, Order]:
    # Null counts as absent: providers' strict tool calls fill in every key.
    run = _read_train(task, fields.get("train"))
    origin, to, hold, cancel = fields.get("from"), fields.get("to"), fields.get("hold"), fields.get("cancel")
    return run.id, Order(
        train=run.id,
        cancel=cancel is not None and _read_flag(cancel),
        origin=None if origin is None else _read_point(task, run, origin),
        to=None if to is None else _read_point(task, run, to),
        hold={} if hold is None else _read_holds(task, run, hold),
    )


def _read_train(task: RailTask, value: object) -> Run:
    if value is None:
        raise EntryProblemError('"train" is missing')
    name = value.strip() if isinstance(value, str) else str(read_whole(value, "a train number"))
    if name not in task.layout.paths:
        raise EntryProblemError(f"there is no train {shown(name)} in this window")
    return task.layout.paths[name].run


def _read_flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value.strip().lower() in ("true", "false"):
        return value.strip().lower() == "true"
    raise EntryProblemError(f'"cancel" must be true or false, not {shown(value)}')


def _read_point(task: RailTask, run: Run, value: object) -> str:
    if type(value) is str and value in run.route:
        return value
    code = task.layout.names.get(value.strip().casefold()) if isinstance(value, str) else None
    if code is None or code not in run.route:
        raise EntryProblemError(f"{shown(value)} is not a point on the route of {run.id}")
    return code


def _read_holds(task: RailTask, run: Run, value: object) -> dict[str, int]:
    given = read_object(value, '"hold"')
    holds = {}
    for point, time in given.items():
        holds[_read_point(task, run, point)] = _read_time(task, time)
    if len(holds) < len(given):
        raise EntryProblemError(f"{run.id} is held twice at one point")
    return holds


def _read_time(task: RailTask, value: object) -> int:
    # A bare number is refused: 731 could be 07:31, or minute 731.
    minute = _MINUTES.get(value) if isinstance(value, str) else None
    if minute is None and isinstance(value, str) and (match := _TIME.fullmatch(value)):
        minute = int(match[1]) * 60 + int(match[2])
    if minute is None:
        raise EntryProblemError(f'a hold must be a time as "HH:MM", not {shown(value)}')
    after_midnight = minute < task.start and minute + _DAY <= task.end + _OVERRUN
    return minute + _DAY if after_midnight else minute

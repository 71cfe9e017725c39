"""Reading a plan as a model sends it: generously where it is unambiguous, and never by guessing."""

import json
import re
from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

from replan.core.errors import ReplanError, shown

Plan = list[dict[str, Any]]
"""A plan that is ready for JSON."""

MAX_PLAN_CHARS = 262_144
MAX_PLAN_ENTRIES = 2_000
MAX_NUMBER = 10**15  # exact as a float, so every JSON reader agrees on it

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_WHOLE = re.compile(r"\s*([+-]?[0-9]{1,16})(?:\.0*)?\s*")


class UnreadablePlanError(ReplanError):
    """What was sent is not a list of entries at all."""


class EntryProblemError(Exception):
    """One entry cannot be read. It is left out, and the plan is illegal."""


class _RepeatedKey(dict[str, object]):
    """A JSON object that gives one key twice, which `json` would settle silently."""


def read_plan(plan: object) -> list[object]:
    """The entries of a list, of JSON text (fenced or not), or of either under a lone `plan` key."""
    for _ in range(3):
        if isinstance(plan, str):
            plan = _parse(plan)
        elif type(plan) is dict and plan.keys() == {"plan"}:
            plan = plan["plan"]
    if not isinstance(plan, list | tuple):
        raise UnreadablePlanError(f"A plan is a JSON list of entries, not {shown(plan)}.")
    if len(plan) > MAX_PLAN_ENTRIES:
        raise UnreadablePlanError(f"A plan has at most {MAX_PLAN_ENTRIES} entries, not {len(plan)}.")
    return list(plan)


def _parse(text: str) -> object:
    if len(text) > MAX_PLAN_CHARS:
        raise UnreadablePlanError(f"A plan has at most {MAX_PLAN_CHARS} characters, not {len(text)}.")
    text = text.removeprefix("\ufeff").strip()
    parts = text.split("```")
    if len(parts) == 3 and not text.startswith(("[", "{", '"')):
        text = re.sub(r"^[A-Za-z]*", "", parts[1])
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        hint = "JSON takes double quotes, and no comments or trailing commas"
        raise UnreadablePlanError(f"The plan is not valid JSON: {error}. {hint}.") from None
    except (RecursionError, ValueError):
        raise UnreadablePlanError("The plan is nested too deeply, or holds a huge number.") from None


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    return fields if len(fields) == len(pairs) else _RepeatedKey(fields)


def read_entries(
    entries: list[object], keys: Collection[str], read: Callable[[dict[str, object]], tuple[K, V]]
) -> tuple[dict[K, V], list[str]]:
    """What `read` makes of each entry, by its subject, and one entry problem for each that is left out.

    `read` gets an object with only known keys, and may raise `EntryProblemError`.
    Of duplicates, the first counts.
    """
    found: dict[K, V] = {}
    problems = []
    for number, entry in enumerate(entries, 1):
        try:
            fields = read_object(entry, "an entry")
            for key in fields:
                if key not in keys:
                    raise EntryProblemError(f"unknown key {shown(key)}; use {', '.join(keys)}")
            subject, value = read(fields)
            if subject in found:
                raise EntryProblemError(f"{subject} already has an entry; give each only one")
            found[subject] = value
        except EntryProblemError as problem:
            problems.append(f"Entry {number}: {problem}.")
    return found, problems


def read_object(value: object, what: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise EntryProblemError(f"{what} must be an object, not {shown(value)}")
    if isinstance(value, _RepeatedKey):
        raise EntryProblemError(f"{what} gives the same key twice")
    return value


def read_whole(value: object, what: str) -> int:
    """A whole number, from `40`, `40.0` or `"40"`."""
    if type(value) is int and -MAX_NUMBER <= value <= MAX_NUMBER:
        return value
    number = value
    if isinstance(value, str) and (match := _WHOLE.fullmatch(value)):
        number = int(match[1])
    if isinstance(number, int | float) and not isinstance(number, bool):
        if abs(number) > MAX_NUMBER:
            raise EntryProblemError(f"{what} is out of range: {shown(value)}")
        if number % 1 == 0:
            return int(number)
    raise EntryProblemError(f"{what} must be a whole number, not {shown(value)}")

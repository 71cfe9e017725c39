"""Errors that a user can cause, each with a message of one line."""

import difflib
import importlib.util
from collections.abc import Iterable


class ReplanError(ValueError):
    """Something is wrong with the input, and the message says what."""


class UnknownNameError(ReplanError, KeyError):
    """No task, split, world or option value has this name."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it


def shown(value: object) -> str:
    """Untrusted input as short ASCII text that is safe to repeat in a message."""
    match value:
        case str():
            return ascii(value[:60]) + ("..." if len(value) > 60 else "")
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() if abs(value) >= 10**20:
            return "a huge number"
        case int() | float():
            return str(value)
        case list() | tuple():
            return "a list"
        case dict():
            return "an object"
    return f"a value of type {type(value).__name__}"


def unknown(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that is not among `known`. It lists a few choices, or the nearest of many."""
    choices = list(known)
    hint = f" Choose from: {', '.join(choices)}." if choices else ""
    if len(choices) > 8:
        typed = name[:200] if isinstance(name, str) else ""
        near = difflib.get_close_matches(typed, choices) or [c for c in choices if typed and typed in c][:3]
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return UnknownNameError(f"Unknown {kind} {shown(name)}.{hint}")


def require_extra(extra: str, *modules: str) -> None:
    """Name the extra to install, unless these top-level modules can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ReplanError(f"This needs {module}: install replan with its extra, as replan[{extra}].")

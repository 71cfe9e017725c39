"""What goes into the sandbox, and what comes out."""

from dataclasses import dataclass
from typing import Literal

MEMORY_MB = 512

# What a program may import. A change needs a new guest: tools/build_guest.py.
MODULES = (
    "abc", "array", "base64", "bisect", "cmath", "collections", "contextlib", "copy", "csv", "dataclasses",
    "datetime", "decimal", "enum", "fractions", "functools", "gc", "graphlib", "hashlib", "heapq", "io",
    "itertools", "json", "logging", "math", "numbers", "operator", "pickle", "pprint", "queue", "random",
    "re", "statistics", "string", "struct", "sys", "textwrap", "time", "timeit", "traceback", "types",
    "typing", "warnings", "weakref", "zlib",
)  # fmt: skip

End = Literal["done", "error", "out_of_seconds", "out_of_memory"]


@dataclass(frozen=True)
class Program:
    code: str
    task: bytes  # JSON
    seconds: float
    most_plan_chars: int
    marks: tuple[float, ...] = ()  # the moments, in code seconds, at which to note the plan that stands


@dataclass(frozen=True)
class Outcome:
    output: str  # what it printed, and then its traceback or why it was stopped
    end: End
    seconds: float  # never more than it was given
    plan: str | None = None  # the last that it proposed, as JSON text that is no more trusted than a model's
    plans_at: tuple[str | None, ...] = ()  # one for each mark

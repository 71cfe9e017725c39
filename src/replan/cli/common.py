"""Options and output that several commands share. Names come from users' files, so they print as text."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter
from rich.console import Console
from rich.text import Text

from replan.core.errors import ReplanError, shown
from replan.episode.options import EpisodeOptions
from replan.grading.rewards import RewardName

WorldName = Annotated[str, Parameter(help="A world's name, as listed by replan tasks.")]
PackPath = Annotated[
    Path | None, Parameter(help="A pack or published tasks.jsonl, instead of the shipped pack.")
]
Flag = Annotated[bool, Parameter(negative="")]
Several = Annotated[list[str] | None, Parameter(consume_multiple=1, negative="")]
JsonFlag = Annotated[bool, Parameter(name="--json", negative="", help="Write only JSON to standard output.")]

# What a terminal would obey: control codes but for tab and newline, and changes of writing direction.
_OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_ASCII = re.compile("[^\x00-\x7e]+")


@dataclass(frozen=True, kw_only=True)
class OptionsButReward(EpisodeOptions):
    reward: Annotated[RewardName, Parameter(parse=False)] = "standard"


def numbers(words: list[str], expected: str) -> tuple[int, ...]:
    """The numbers in words such as `0-3,5`, each once."""
    found: dict[int, None] = {}
    for word in " ".join(words).replace(",", " ").split() or [""]:
        match = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", word)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise ReplanError(f"{expected}, not {shown(word)}.", "wrong_type")
        found |= dict.fromkeys(span)
    return tuple(found)


def levels(words: list[str] | None) -> tuple[int, ...]:
    return () if words is None else numbers(words, "--level takes levels, as in 0-3,5")


def printable(text: str) -> str:
    return _OBEYED.sub(lambda code: ascii(code[0])[1:-1], text)


class _TextConsole(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


out = _TextConsole(markup=False, highlight=False, emoji=False)
err = _TextConsole(markup=False, highlight=False, emoji=False, stderr=True)


def say(text: str) -> None:
    """A line or more on standard output, unwrapped."""
    sys.stdout.write(f"{printable(text)}\n")
    sys.stdout.flush()


def tell(text: str) -> None:
    """The same on standard error."""
    err.print(text, soft_wrap=True)


def print_json(value: object) -> None:
    """In ASCII, which is the same JSON whatever the terminal's encoding."""
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    sys.stdout.write(_NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], text) + "\n")

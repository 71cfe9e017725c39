"""Options and output that several commands share."""

from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter
from rich.console import Console

WorldName = Annotated[str, Parameter(help="A world's name, as listed by replan tasks.")]
PackPath = Annotated[
    Path | None, Parameter(help="A pack or published tasks.jsonl, instead of the shipped pack.")
]
JsonFlag = Annotated[bool, Parameter(name="--json", negative="", help="Write only JSON to standard output.")]

# Names and notices come from users' files, so nothing printed is read as markup.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())

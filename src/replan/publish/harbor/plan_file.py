"""Reading the agent's plan, alike in the checker and the verifier."""

import stat
from pathlib import Path

from replan.core.plans import PlanFormat, UnreadablePlanError, read_plan

_MOST_BYTES_A_CHARACTER = 4


def read_plan_file(path: Path, form: PlanFormat) -> list[object]:
    """A link could lead to what the agent may not read, and a pipe would never end."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise UnreadablePlanError(f"{path} must be an ordinary file, and no link.")
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES_A_CHARACTER * (form.most_chars + 1))
    except OSError as error:
        raise UnreadablePlanError(f"Cannot read {path}: {error.strerror}.") from None
    if len(text := data.decode(errors="replace")) > form.most_chars:
        raise UnreadablePlanError(f"A plan has at most {form.most_chars} characters.")
    return read_plan(text, form)

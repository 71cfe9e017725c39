"""Making a command's output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from replan.core.errors import ReplanError
from replan.core.files import replacing


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft to fill, which becomes `path` if the block succeeds. It refuses at once to replace anything."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ReplanError(f"{path} already exists. Name a new or empty folder.")
    with replacing(path) as draft:
        draft.mkdir()
        yield draft

"""The folder for what is slow to make and can be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder that only this user can open, since it holds answers or native code. Raises `OSError`."""
    try:
        folder = Path(os.environ.get("REPLAN_CACHE") or user_cache_path("replan"), name)
    except RuntimeError as error:  # a container's user may have no home
        raise OSError(error) from None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)  # which fails if it is another's
    return folder

"""Where the files are that a checkout has at its root, and a wheel carries inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

CARRIED = _PACKAGE / "publish" / "context"
PROJECT = CARRIED if CARRIED.is_dir() else _PACKAGE.parents[1]

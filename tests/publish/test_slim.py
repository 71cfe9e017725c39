"""replan-slim's metadata. with_installs.py installs it."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def requirements(settings):
    return {*settings["dependencies"]}.union(*settings["optional-dependencies"].values())


def test_slim_has_the_ranges_extras_and_entry_points_of_replan():
    full, slim = project(ROOT), project(ROOT / "slim")
    assert requirements(slim) < requirements(full)
    for extra, wanted in full["optional-dependencies"].items():
        assert set(wanted) <= {*slim["dependencies"], *slim["optional-dependencies"][extra]}
    for key in ("scripts", "entry-points", "license", "requires-python"):
        assert slim[key] == full[key]

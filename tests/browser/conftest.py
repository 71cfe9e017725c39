import os
from pathlib import Path

import pytest

from tests.browser.fixtures import browser, page, page_3d, view, viewing  # noqa: F401
from tests.viewer.tiny import write_tiny_pack


@pytest.fixture(scope="session")
def packs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    return {world: write_tiny_pack(world, folder, live=True) for world in ("rail", "port")}


@pytest.fixture(scope="session")
def tiny(packs):
    root = Path(__file__).parents[2]
    search = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(root)]))
    third = {"REPLAN_WORLDS": "clinic=examples.clinic", "PYTHONPATH": search}
    paths = [*packs.values(), root / "examples" / "clinic.jsonl.gz"]
    with viewing(*(f"--pack={path}" for path in paths), env=third) as url:
        yield url

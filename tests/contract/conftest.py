import os

import pytest


@pytest.fixture(scope="module", autouse=True)
def _example_world(pytestconfig):
    """Register the example world beside any that the environment already adds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPLAN_WORLDS", "clinic=examples.clinic", prepend=",")
        patch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
        yield

"""A quick start, for a process that is ours alone.

OpenEnv and FastAPI import much that we do not use, which is most of their start-up time and memory.
"""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

_STAND_INS: dict[str, Any] = {
    # None makes an import fail, which they allow for.
    **dict.fromkeys(("gradio", "openai", "email_validator", "pydantic.v1")),
    # This would import FastMCP. Its names are used only for an environment that has one.
    "openenv.core.env_server.mcp_environment": SimpleNamespace(MCPEnvironment=None, get_server_tools=None),
}


@contextmanager
def starting_quickly() -> Iterator[None]:
    """A block that imports none of that, and collects no garbage.

    OpenEnv's web interface and its `MCPEnvironment` are then off for the whole process, so no import of a
    library module may use this.
    """
    hidden = {name: stand_in for name, stand_in in _STAND_INS.items() if name not in sys.modules}
    sys.modules.update(hidden)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # or the first collection would walk it all
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def import_openenv_quickly() -> None:
    with starting_quickly():
        importlib.import_module("replan.serve.protocol.rubric")

"""A quick start, for a process that is ours alone.

OpenEnv imports Gradio, `openai` and FastMCP, which we do not use: most of its start-up time and memory.
"""

import importlib
import sys
from types import SimpleNamespace
from typing import Any

# None makes an import fail, which OpenEnv and FastAPI allow for. They use the others only for a FastMCP.
_STAND_INS: dict[str, Any] = {
    "gradio": None,
    "openai": None,
    "email_validator": None,
    "openenv.core.env_server.mcp_environment": SimpleNamespace(MCPEnvironment=None, get_server_tools=None),
}


def import_openenv_quickly() -> None:
    """Import OpenEnv without those.

    Its web interface and its `MCPEnvironment` are then off for the whole process, so no import of a library
    module may call this.
    """
    hidden = {name: stand_in for name, stand_in in _STAND_INS.items() if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        importlib.import_module("replan.serve.protocol.rubric")
    finally:
        for name in hidden:
            del sys.modules[name]

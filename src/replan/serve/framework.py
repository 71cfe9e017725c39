"""The parts of OpenEnv that the server uses, imported without the parts that it does not.

OpenEnv's packages import Gradio whenever it is installed, and `openai` for the sake of one rubric. Those are
most of its start-up time and memory, and the lean image has neither.
"""

import importlib
import importlib.util
import sys
from pathlib import Path


def _import_server_without_gradio() -> None:
    web = "openenv.core.env_server.web_interface"
    if web in sys.modules:
        return
    sys.modules[web] = None  # type: ignore[assignment]  # OpenEnv then carries on as if it were not installed
    try:
        importlib.import_module("openenv.core.env_server")
    finally:
        del sys.modules[web]


def _import_rubric_without_openai() -> None:
    """Load the one module under its own name, where a later import of its package will find it."""
    name = "openenv.core.rubrics.base"
    if name in sys.modules:
        return
    [core] = sys.modules["openenv.core"].__path__
    spec = importlib.util.spec_from_file_location(name, Path(core, "rubrics", "base.py"))
    if spec and spec.loader:
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


_import_server_without_gradio()
_import_rubric_without_openai()

from openenv.core.env_server.http_server import HTTPEnvServer  # noqa: E402
from openenv.core.env_server.interfaces import Environment  # noqa: E402
from openenv.core.env_server.mcp_types import (  # noqa: E402
    CallToolAction,
    CallToolObservation,
    ListToolsAction,
    ListToolsObservation,
    Tool,
    ToolError,
    ToolErrorType,
)
from openenv.core.env_server.types import (  # noqa: E402
    Action,
    EnvironmentMetadata,
    GetTaskRangeRequest,
    GetTaskRequest,
    ListTasksRequest,
    Observation,
    State,
)
from openenv.core.rubrics.base import Rubric  # noqa: E402

__all__ = [
    "Action",
    "CallToolAction",
    "CallToolObservation",
    "Environment",
    "EnvironmentMetadata",
    "GetTaskRangeRequest",
    "GetTaskRequest",
    "HTTPEnvServer",
    "ListTasksRequest",
    "ListToolsAction",
    "ListToolsObservation",
    "Observation",
    "Rubric",
    "State",
    "Tool",
    "ToolError",
    "ToolErrorType",
]

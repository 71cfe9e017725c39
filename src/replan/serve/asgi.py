"""Apps for an ASGI server to import, set up by the variables that `replan serve` reads.

`uvicorn replan.serve.asgi:WORLD` serves that world or `all`, and `replan.serve.asgi:app` what
REPLAN_WORLD names.
"""

import functools

from fastapi import FastAPI

from replan.serve.app import create_app
from replan.serve.settings import ALL, settings_from_variables
from replan.worlds import WORLDS


@functools.cache
def __getattr__(name: str) -> FastAPI:
    if name not in ("app", ALL, *WORLDS):
        raise AttributeError(name)
    return create_app(settings_from_variables(None if name == "app" else name))

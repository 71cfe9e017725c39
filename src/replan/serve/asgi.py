"""Apps for an ASGI server to import, set up by the variables that `replan serve` reads.

`uvicorn replan.serve.asgi:WORLD` serves that world, and `replan.serve.asgi:app` the one in REPLAN_WORLD.
"""

import functools

from fastapi import FastAPI

from replan.serve.app import create_app
from replan.serve.settings import settings_from_variables
from replan.worlds import WORLDS


@functools.cache
def __getattr__(name: str) -> FastAPI:
    if name != "app" and name not in WORLDS:
        raise AttributeError(name)
    return create_app(settings_from_variables(None if name == "app" else name))

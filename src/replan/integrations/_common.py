"""What the integrations share."""

import os

from replan.core.errors import ReplanError
from replan.core.options import EpisodeOptions

PackPath = str | os.PathLike[str]


def require_tools_style(options: EpisodeOptions, host: str) -> EpisodeOptions:
    if options.style != "tools":
        raise ReplanError(f"{host} plays through tool calls, so it has no {options.style} style.")
    return options

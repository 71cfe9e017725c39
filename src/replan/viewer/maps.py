"""Reading the file of `--map`. web/README.md says what the 3D replay takes from it."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec

from replan.core.errors import ReplanError
from replan.files.reading import MB, read_limited

MAX_MAP_BYTES = 20 * MB


class _Feature(msgspec.Struct):
    type: Literal["Feature"]
    geometry: dict[str, Any] | None


class _FeatureCollection(msgspec.Struct):
    type: Literal["FeatureCollection"]
    features: list[_Feature]


def read_map(path: Path) -> object:
    """A GeoJSON FeatureCollection, as it stands in the file."""
    data = read_limited(path, "a map", MAX_MAP_BYTES)
    try:
        geojson: object = json.loads(data)
        msgspec.convert(geojson, _FeatureCollection)
    except (ValueError, RecursionError) as error:
        raise ReplanError(f"{path} is not a GeoJSON FeatureCollection: {error}.") from None
    return geojson

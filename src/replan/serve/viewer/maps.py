"""Reading the file of `--map`."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec

from replan.core.errors import ReplanError

MAX_MAP_BYTES = 20_000_000


class _Feature(msgspec.Struct):
    type: Literal["Feature"]
    geometry: dict[str, Any] | None


class _FeatureCollection(msgspec.Struct):
    type: Literal["FeatureCollection"]
    features: list[_Feature]


def read_map(path: Path) -> object:
    """A GeoJSON FeatureCollection, as it stands in the file."""
    if path.stat().st_size > MAX_MAP_BYTES:
        raise ReplanError(f"{path} is over {MAX_MAP_BYTES // 10**6} MB, too large for a map. Crop it.")
    try:
        geojson: object = json.loads(path.read_bytes())
        msgspec.convert(geojson, _FeatureCollection)
    except (ValueError, RecursionError) as error:
        raise ReplanError(f"{path} is not a GeoJSON FeatureCollection: {error}.") from None
    return geojson

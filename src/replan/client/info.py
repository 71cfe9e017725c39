"""What a server says of itself."""

import msgspec

from replan.episode.options import EpisodeOptions


class ServerInfo(msgspec.Struct, frozen=True, kw_only=True):
    """The answer of `/healthz`."""

    status: str = "ok"
    tasks: dict[str, int]  # by split
    other_splits: list[str] = []  # served only to those who ask for them
    generates: bool = False  # whether a reset may name a level or a generated id
    world: str
    env_name: str
    checksum: str  # of the whole pack, whatever part of it is served
    options: EpisodeOptions


class WorldsInfo(msgspec.Struct, frozen=True, kw_only=True):
    """The answer of `/healthz` at the root of `replan serve all`."""

    status: str = "ok"
    worlds: dict[str, ServerInfo] = {}  # each is served under its name

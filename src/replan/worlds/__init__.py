"""The registry of worlds, and opening a pack of any of them."""

import functools
import importlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from replan.core.errors import ReplanError, shown, unknown
from replan.core.pack import Pack
from replan.core.pack_file import read_pack
from replan.core.task import COMPANION_SPLITS
from replan.core.world import World

# Each module has a `WORLD`.
_BUILT_IN = {
    "rail": "replan.worlds.rail",
    "port": "replan.worlds.port",
}


class _Registry(Mapping[str, World[Any, Any]]):
    """Worlds by name, each imported when it is first asked for.

    `REPLAN_WORLDS=name=module,...` adds your own. As a variable, it reaches the builder's workers too.
    """

    def _modules(self) -> dict[str, str]:
        pairs = [pair.partition("=") for pair in os.environ.get("REPLAN_WORLDS", "").split(",") if pair]
        if not all(name and module for name, _, module in pairs):
            raise ReplanError("REPLAN_WORLDS must be a list of name=module, with commas between.")
        return _BUILT_IN | {name.strip(): module.strip() for name, _, module in pairs}

    def __getitem__(self, name: str) -> World[Any, Any]:
        modules = self._modules()
        if not isinstance(name, str) or name not in modules:
            raise unknown("world", name, modules)
        try:
            world: World[Any, Any] = importlib.import_module(modules[name]).WORLD
        except (ModuleNotFoundError, AttributeError) as error:
            raise ReplanError(f"Cannot load the world {name} from {modules[name]}: {error}.") from error
        return world

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._modules()

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules())

    def __len__(self) -> int:
        return len(self._modules())


WORLDS: Mapping[str, World[Any, Any]] = _Registry()


def load_pack(source: str | os.PathLike[str]) -> Pack:
    """Open a world's shipped pack by the world's name, or a pack or published `tasks.jsonl[.gz]` by path.

    Examples
    --------
    >>> replan.load_pack("port")
    <Pack port: {'train': 1056, 'eval': 100, 'starter': 200}>
    """
    if not isinstance(source, str | os.PathLike):
        raise ReplanError(f"source must be a world's name or a pack's path, not {shown(source)}.")
    shipped = isinstance(source, str) and source in WORLDS
    path = WORLDS[str(source)].pack_path if shipped else Path(source)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        raise ReplanError(f"{shown(str(source))} is neither a pack file nor a world ({', '.join(WORLDS)}).")
    stat = path.stat()
    return _opened(path.resolve(), shipped, stat.st_mtime_ns, stat.st_size)


def world_pack(world: str, path: str | os.PathLike[str] | None = None) -> Pack:
    """The pack for `WORLD [--pack PATH]`."""
    wanted = WORLDS[world]
    pack = load_pack(world if path is None else Path(path))
    if pack.world is not wanted:
        raise ReplanError(f"{path} is a {pack.world.name} pack, not a {world} pack.")
    return pack


@functools.lru_cache(maxsize=32)
def _opened(path: Path, shipped: bool, *_stamp: int) -> Pack:
    files = {split: path.with_name(f"{split}.jsonl.gz") for split in COMPANION_SPLITS if shipped}
    companions = {
        split: functools.partial(_companion, file) for split, file in files.items() if file.is_file()
    }
    return read_pack(path, WORLDS, companions=companions)


@functools.cache
def _companion(path: Path) -> Pack:
    return read_pack(path, WORLDS)

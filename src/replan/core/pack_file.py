"""A pack on disk: gzipped JSON Lines, a manifest and then one task a line in the published layout.

The files that RailSimEnv and PortSimEnv publish are the same without the manifest.
"""

import gzip
import hashlib
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from replan.core.drawer import Source
from replan.core.errors import ReplanError
from replan.core.files import replacing
from replan.core.pack import Manifest, Pack, Row
from replan.core.task import PublicTask, Task
from replan.core.world import World

PACK_FORMAT = 1

S = TypeVar("S")


def write_pack(
    path: Path,
    world: World[Any, Any],
    tasks: Iterable[Task],
    *,
    sources: Sequence[Source] = (),
    command: str = "",
    build: Mapping[str, Any] | None = None,
) -> Manifest:
    """Write a pack whole or not at all. The same tasks give the same bytes."""
    tasks = list(tasks)
    body = b"".join(
        msgspec.json.encode({**msgspec.to_builtins(task.public), "reference": task.reference}) + b"\n"
        for task in tasks
    )
    manifest = Manifest(
        replan_pack=PACK_FORMAT,
        world=world.name,
        rules_version=world.rules_version,
        counts=dict(Counter(task.split for task in tasks)),
        checksum=hashlib.sha256(body).hexdigest(),
        sources=tuple(sources),
        command=command,
        build=dict(build or {}),
    )
    with replacing(path) as draft:
        draft.write_bytes(gzip.compress(msgspec.json.encode(manifest) + b"\n" + body, mtime=0))
    return manifest


def read_pack(path: Path, worlds: Mapping[str, World[Any, Any]]) -> Pack:
    data = _read(path)
    lines = [(number, line) for number, line in enumerate(data.split(b"\n"), 1) if line.strip()]
    if not lines:
        raise ReplanError(f"{path} is empty.")
    first = _decode(path, *lines[0], dict[str, Any])
    if "replan_pack" in first:
        manifest = _manifest(path, first, lines.pop(0))
        if manifest.checksum != _checksum(lines):
            raise ReplanError(f"{path} does not match its checksum: it was cut short or edited.")
        world = worlds[manifest.world]
        if manifest.rules_version > world.rules_version:
            raise ReplanError(f"{path} was proven under newer {world.name} rules. Upgrade replan.")
        return Pack(world, manifest, _rows(path, lines))
    world = _recognise(path, first, worlds)
    rows = _rows(path, lines)
    counts = dict(Counter(row.split for row in rows))
    manifest = Manifest(
        replan_pack=PACK_FORMAT, world=world.name, rules_version=1, counts=counts, checksum=_checksum(lines)
    )
    return Pack(world, manifest, rows)


def _read(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise ReplanError(
            f"Cannot read the pack {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    return data.removeprefix(b"\xef\xbb\xbf")


def _decode(path: Path, number: int, line: bytes, kind: type[S]) -> S:
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ReplanError(f"{path} is not a pack of JSON Lines: line {number}: {error}.") from None


def _manifest(path: Path, fields: dict[str, Any], line: tuple[int, bytes]) -> Manifest:
    if fields["replan_pack"] != PACK_FORMAT:
        raise ReplanError(f"{path} has a pack format newer than {PACK_FORMAT}. Upgrade replan.")
    return _decode(path, *line, Manifest)


def _checksum(lines: list[tuple[int, bytes]]) -> str:
    digest = hashlib.sha256()
    for _, line in lines:
        digest.update(line.removesuffix(b"\r"))
        digest.update(b"\n")
    return digest.hexdigest()


def _rows(path: Path, lines: list[tuple[int, bytes]]) -> list[Row]:
    heads = ((_decode(path, number, line, PublicTask), line) for number, line in lines)
    return [Row(head.task_id, head.split, head.difficulty, line) for head, line in heads]


def _recognise(path: Path, fields: dict[str, Any], worlds: Mapping[str, World[Any, Any]]) -> World[Any, Any]:
    """The world whose task this is, or else what the nearest one misses."""
    missing = {}
    for name, world in worlds.items():
        required = (field for field in msgspec.structs.fields(world.task_type) if field.required)
        missing[name] = [field.encode_name for field in required if field.encode_name not in fields]
        if not missing[name]:
            return world
    name = min(missing, key=lambda name: len(missing[name]))
    raise ReplanError(
        f"{path} holds no tasks: as a {name} task, its first line lacks {', '.join(missing[name])}."
    )

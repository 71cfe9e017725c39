"""The guest that we ship, and its native code, which is compiled once for a machine."""

import hashlib
import lzma
import platform
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from wasmtime import Config, Engine, WasmtimeError
from wasmtime import _ffi as ffi
from wasmtime.component import Component

from replan.files.cache import cache_folder
from replan.files.writing import write_whole
from replan.sandbox.meter import RATES

GUEST = Path(__file__).with_name("guest.wasm.xz")
PRELUDE = Path(__file__).with_name("prelude.py").read_text(encoding="utf-8")

# Frames differ in size between processors. With this much, CPython's own limit ends a recursion first.
STACK_BYTES = 2**26

_SETTINGS = {
    "consume_fuel": True,
    "cranelift_nan_canonicalization": True,
    "wasm_relaxed_simd_deterministic": True,
}


@cache
def runtime() -> str:
    return f"guest {_checksum(PRELUDE, RATES)}, wasmtime {version('wasmtime')}"


def new_engine() -> Engine:
    config = Config()
    for name, value in _SETTINGS.items():
        setattr(config, name, value)
    config.max_wasm_stack = STACK_BYTES
    ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * STACK_BYTES)  # unused, but it must be larger
    return Engine(config)


def compiled(engine: Engine) -> Component:
    """From the user's cache. Where that cannot be written, each process compiles for itself."""
    name = f"guest-{_checksum(_SETTINGS, version('wasmtime'), sys.platform, platform.machine())}.cwasm"
    try:
        return _cached(engine, cache_folder("guest") / name)
    except OSError:
        return _compile(engine)


def _cached(engine: Engine, path: Path) -> Component:
    # wasmtime refuses a file that is missing, cut short, or compiled for another processor.
    with suppress(WasmtimeError):
        return Component.deserialize_file(engine, str(path))
    with FileLock(path.with_suffix(".lock")):
        with suppress(WasmtimeError):  # another process may have held the lock to compile it
            return Component.deserialize_file(engine, str(path))
        component = _compile(engine)
        with suppress(OSError):  # a full disk
            write_whole(path, bytes(component.serialize()))
    return component


def _compile(engine: Engine) -> Component:
    return Component(engine, lzma.decompress(GUEST.read_bytes()))


def _checksum(*parts: object) -> str:
    return hashlib.sha256(GUEST.read_bytes() + repr(parts).encode()).hexdigest()[:16]

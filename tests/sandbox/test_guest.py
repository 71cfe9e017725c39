"""The cache of native code, with an empty component in the place of the guest, which is slow to compile."""

import lzma
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from wasmtime import wat2wasm

from replan import sandbox
from replan.sandbox import guest
from tests.refusals import refused


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    (tmp_path / "empty.xz").write_bytes(lzma.compress(wat2wasm("(component)")))
    monkeypatch.setattr(guest, "GUEST", tmp_path / "empty.xz")
    monkeypatch.setenv("REPLAN_CACHE", str(tmp_path / "cache"))
    done, real = [], guest._compile
    monkeypatch.setattr(guest, "_compile", lambda engine: done.append(engine) or real(engine))
    return done


def load(_=None):
    assert guest.compiled(guest.new_engine()).get_export_index("run") is None


def test_it_is_compiled_once_into_a_private_folder(compilations, tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(load, range(8)))
    assert len(compilations) == 1
    assert (tmp_path / "cache/guest").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda _: b"", lambda _: b"other"])
def test_a_spoilt_file_is_replaced(compilations, tmp_path, spoil):
    load()
    [path] = tmp_path.glob("cache/guest/*.cwasm")
    path.write_bytes(spoil(path.read_bytes()))
    load()
    load()
    assert len(compilations) == 2


def test_it_works_where_no_cache_can_be_made(compilations, tmp_path):
    (tmp_path / "cache").write_text("a file")
    load()
    assert len(compilations) == 1


def test_without_wasmtime_the_refusal_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    with refused("extra", r"replan\[code\]"):
        sandbox.run(sandbox.Program("", b"{}", 1, 0))


@pytest.mark.slow
def test_importing_the_package_loads_no_wasmtime():
    code = "import sys, replan.sandbox; sys.exit('wasmtime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import compileall
import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_path

import replan
from replan.tasks import ahead
from replan.tasks.cache import _in_memory

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
ahead.WORKERS = 1  # starting workers would cost more than most tests' proofs. `two_workers` undoes it
gc.set_threshold(50_000)  # or a worker spends much of its time walking the libraries that it has imported


def pytest_configure(config):
    """Give the run a cache that starts empty. Only the guest, which is slow to compile, outlives it."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        cache = tempfile.TemporaryDirectory(prefix="replan-cache-", ignore_cleanup_errors=True)
        config.add_cleanup(cache.cleanup)
        Path(cache.name, "guest").symlink_to(user_cache_path("replan-tests", ensure_exists=True))
        os.environ["REPLAN_CACHE"] = cache.name


def pytest_sessionstart():
    # Where Python writes no bytecode, each of the many processes that tests start would compile the package.
    if "PYTEST_XDIST_WORKER" not in os.environ:
        compileall.compile_dir(Path(replan.__file__).parent, quiet=2)


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    """The folder of proofs, for a test that counts them or holds them up."""
    folder = tmp_path_factory.mktemp("cache")
    (folder / "guest").symlink_to(Path(os.environ["REPLAN_CACHE"], "guest"))
    monkeypatch.setenv("REPLAN_CACHE", str(folder))
    _in_memory.cache_clear()
    return folder / "proofs"


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(ahead, "WORKERS", 2)


@pytest.fixture(scope="session")
def shared():
    """The folder of published cases and raw samples, which we may read but not redistribute."""
    folder = Path(os.environ.get("REPLAN_SHARED") or Path(__file__).parents[2] / "shared")
    if not (folder / "cases").is_dir():
        # A public clone has no such folder. One that is there but incomplete must not pass unnoticed.
        stop = pytest.fail if folder.is_dir() and os.environ.get("REPLAN_NO_SKIPS") else pytest.skip
        stop(f"The published cases and samples are not in {folder}; REPLAN_SHARED names another place.")
    return folder


@pytest.fixture(scope="session")
def rail_cases(shared):
    return replan.load_pack(shared / "cases" / "rail.jsonl.gz")


@pytest.fixture(scope="session")
def port_cases(shared):
    return replan.load_pack(shared / "cases" / "port.jsonl.gz")

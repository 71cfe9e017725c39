"""Proven tasks on disk. Forgetting those in memory stands for a restart."""

import gzip
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import filelock
import pytest
from msgspec.structs import replace

from replan.core.task import Task
from replan.tasks import cache
from replan.tasks.pipeline import rebuild
from replan.tasks.task_line import encode_task
from tests.refusals import refused
from tests.servers import wait_until
from tests.tasks.counted_world import WORLD

FIRST, SECOND, THIRD = (f"counted-g2-level-0-seed-{seed}" for seed in range(3))
RANK = f"""
from replan.tasks.cache import generated
from replan.worlds import WORLDS
generated(WORLDS["counted"], "{FIRST}")
"""


@pytest.fixture(autouse=True)
def solves(empty_cache, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("REPLAN_WORLDS", "counted=tests.tasks.counted_world")
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    monkeypatch.setenv("SOLVES", str(path := tmp_path / "solves"))
    path.touch()
    return path


@pytest.fixture
def proves(solves):
    """Whether a process that has just started needs the solver for a task."""

    def restart(task_id):
        cache._in_memory.cache_clear()
        before = solves.read_text()
        assert cache.generated(WORLD, task_id).id == task_id
        return solves.read_text() != before

    return restart


def entries(folder):
    return sorted(folder.glob("*/*"))


def test_a_restart_finds_the_same_task_in_a_private_folder(proves, empty_cache):
    empty_cache.mkdir(mode=0o755)
    assert [proves(FIRST), proves(SECOND), proves(FIRST)] == [True, True, False]
    assert encode_task(cache.generated(WORLD, FIRST)) == encode_task(rebuild(WORLD, FIRST))
    assert (empty_cache.stat().st_mode & 0o777, len(entries(empty_cache))) == (0o700, 2)


def with_other_cost(_):
    task = rebuild(WORLD, FIRST)
    reference = replace(task.reference, optimal_cost=task.reference.optimal_cost + 1)
    return gzip.compress(encode_task(Task(WORLD, task.public, reference)))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"", id="empty"),
        pytest.param(lambda data: data[:-9], id="cut"),
        pytest.param(lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], id="one bit"),
        pytest.param(lambda data: gzip.compress(b"{}"), id="no task"),
        pytest.param(lambda data: gzip.compress(encode_task(rebuild(WORLD, SECOND))), id="another task"),
        pytest.param(with_other_cost, id="a cost that the rules do not give"),
    ],
)
def test_a_damaged_entry_is_proven_again(proves, empty_cache, damage):
    proves(FIRST)
    [entry] = entries(empty_cache)
    entry.write_bytes(damage(entry.read_bytes()))
    assert [proves(FIRST), proves(FIRST)] == [True, False]


def test_other_rules_or_code_find_no_entry(proves, monkeypatch, request):
    assert {"counted_world.py", "simulator.py", "pipeline.py"} <= {
        it.name for it in cache.proof_sources(WORLD)
    }
    proves(FIRST)
    monkeypatch.setattr(WORLD, "rules_version", 99)
    cache.code_digest.cache_clear()
    request.addfinalizer(cache.code_digest.cache_clear)
    assert proves(FIRST)


def test_the_tasks_that_were_used_last_are_kept_within_the_bound(proves, empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "_SHELVES", 1)
    monkeypatch.setattr(cache, "MOST_BYTES", 2 * 4096)
    proves(FIRST)
    proves(SECOND)
    for entry in entries(empty_cache):
        os.utime(entry, (0, 0))
    assert [proves(it) for it in (FIRST, THIRD, FIRST, THIRD, SECOND)] == [False, True, False, False, True]
    assert len(entries(empty_cache)) == 2


def test_a_disk_that_takes_nothing_loses_no_task(proves, empty_cache, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert [proves(FIRST), proves(FIRST), entries(empty_cache)] == [True, True, []]
    shutil.rmtree(empty_cache)
    empty_cache.touch()  # no folder can be made here, even by root
    assert proves(FIRST)
    assert cache.generated(WORLD, FIRST) is cache.generated(WORLD, FIRST)


def test_a_disk_without_locks_still_keeps_tasks(proves, monkeypatch):
    monkeypatch.setattr(filelock.FileLock, "acquire", mock.Mock(side_effect=NotImplementedError))
    assert [proves(FIRST), proves(FIRST)] == [True, False]


def test_a_refusal_leaves_nothing_behind(empty_cache):
    with refused("out_of_range"):
        cache.generated(WORLD, "counted-g2-level-99-seed-0")
    assert entries(empty_cache) == []


def test_those_who_ask_at_once_share_one_proof(solves):
    rebuild(WORLD, FIRST)
    once = solves.read_text()
    with ThreadPoolExecutor(4) as threads:
        tasks = set(threads.map(lambda _: cache.generated(WORLD, FIRST), range(4)))
    assert (len(tasks), solves.read_text()) == (1, 2 * once)


@pytest.mark.slow
def test_when_the_proving_rank_is_killed_one_other_takes_over(solves, proves):
    def provers():
        return {line.split()[0] for line in solves.read_text().splitlines()}

    (hold := solves.with_suffix(".hold")).touch()
    ranks = {str(it.pid): it for it in (subprocess.Popen([sys.executable, "-c", RANK]) for _ in range(3))}
    try:
        [first] = wait_until(provers, "a proof to start")
        ranks[first].kill()
        wait_until(lambda: len(provers()) > 1, "another rank to take over")
    finally:
        hold.unlink()
        statuses = sorted(rank.wait() for rank in ranks.values())
    assert (statuses, len(provers()), proves(FIRST)) == ([-9, 0, 0], 2, False)

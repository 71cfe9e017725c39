"""The worker processes that the builder, the server and an evaluation share."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import wait

import psutil
import pytest

from replan.core.errors import whole_number
from replan.tasks.pool import Pool
from tests.refusals import refused
from tests.servers import wait_until

SCRIPT = """
import replan
from replan.tasks.pool import Pool

print("begun")
with Pool(1) as pool:
    print(pool.rebuild(replan.load_pack("port").world, "port-g1-level-0-seed-1").result().id)
"""


def test_one_worker_serves_a_quiet_pool_outlives_a_refusal_and_is_replaced_if_it_dies_idle():
    losses = []
    with Pool(4, on_loss=lambda: losses.append(1)) as pool:
        first = pool.submit(os.getpid).result()
        with refused("out_of_range"):
            pool.submit(whole_number, -1, "size", 0).result()
        assert pool.submit(os.getpid).result() == first
        os.kill(first, signal.SIGKILL)
        second = pool.submit(os.getpid).result()
    assert (second != first, losses, psutil.pid_exists(second)) == (True, [1], False)


def test_workers_that_died_idle_are_not_held_against_the_next_job(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with Pool(3) as pool:
        held = [pool.submit(os.open, pipe, os.O_RDONLY) for _ in range(3)]  # each waits for a writer
        wait_until(lambda: len(pool._workers) == 3, "three workers")
        with pipe.open("w"):
            wait(held)
        for worker in pool._workers:
            worker.end()
        assert pool.submit(abs, -1).result() == 1


def test_a_job_or_an_outcome_that_cannot_travel_fails_alone():
    with Pool(1) as pool:
        first = pool.submit(os.getpid).result()
        assert isinstance(pool.submit(lambda: 1).exception(), pickle.PicklingError | AttributeError)
        assert isinstance(pool.submit(threading.Lock).exception(), TypeError)
        assert "In a worker" in pool.submit(int, "x").exception().__notes__[0]
        assert pool.submit(bytes, 3_000_000).result() == bytes(3_000_000)
        assert pool.submit(print, "A world may print.").result() is None
        assert pool.submit(os.getpid).result() == first
    with refused("stopping"):
        pool.submit(abs, -1)


@pytest.mark.slow
def test_a_program_ends_at_once_and_in_silence_with_a_pool_left_open():
    script = """
import os, time, psutil
from replan.tasks.pool import Pool
pool = Pool(1)
worker = pool.submit(os.getpid).result()
assert [child.pid for child in psutil.Process().children()] == [worker]  # and no tracker of semaphores
jobs = [pool.submit(time.sleep, 3600) for _ in range(3)]
print(worker)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr, psutil.pid_exists(int(done.stdout))) == (0, "", False)


@pytest.mark.slow
def test_a_job_that_kills_its_workers_fails_alone_and_closing_waits_for_no_job():
    with Pool(2) as pool:
        endless = pool.submit(time.sleep, 3600)
        wait_until(endless.running, "the job to start")
        with refused("worker_lost"):
            pool.submit(os._exit, 1).result()
        assert (pool.submit(abs, -1).result(), endless.done()) == (1, False)
    with refused("stopping"):
        endless.result()


@pytest.mark.slow
def test_a_script_needs_no_guard_and_no_module_is_taken_from_the_working_folder(tmp_path, empty_cache):
    (tmp_path / "script.py").write_text(SCRIPT)
    (folder := tmp_path / "work").mkdir()
    (folder / "random.py").write_text("raise SystemExit")
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], cwd=folder, capture_output=True, text=True
    )
    assert done.stdout.split() == ["begun", "port-g1-level-0-seed-1"], done.stderr

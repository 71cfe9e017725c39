"""Generated tasks, which the server proves in worker processes."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest

import replan
from replan.client.session import RemoteEpisode
from replan.serve import prover
from replan.serve.metrics import Metrics
from replan.tasks.ids import generated_id
from tests.serve.wire import get, post, wire
from tests.servers import serving, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A training server with one worker and room for two proofs."""
    hold = tmp_path_factory.mktemp("proofs") / "hold"
    variables = {"REPLAN_WORLDS": "port=tests.serve.slow_world", "HOLD_PROOFS": hold}
    variables["REPLAN_CACHE"] = hold.parent
    variables["PYTHONPATH"] = os.pathsep.join(sys.path)
    with serving("port", "--split", "train", "--workers", 1, "--max-proofs", 2, env=variables) as server:
        server.hold = hold
        yield server


@contextmanager
def proofs_held(server):
    """Gives a function that sends a reset and does not wait for it."""
    for earlier in server.hold.parent.glob("proving-*"):
        earlier.unlink()
    server.hold.touch()
    with ThreadPoolExecutor(8) as pool:
        try:
            yield lambda **wish: pool.submit(post, server, "/reset", wish)
        finally:
            server.hold.unlink()


def busy_worker(server):
    [sign] = wait_until(lambda: list(server.hold.parent.glob("proving-*")), "a proof to start")
    return psutil.Process(int(sign.name.removeprefix("proving-")))


def test_a_level_and_a_seed_give_the_task_that_they_give_in_process(server):
    task = replan.generate("port", 1, 5)
    with wire(server) as client:
        first = client.reset(level=1, seed=5)["metadata"]
        assert (first["task_id"], first["situation"]) == (task.id, replan.Episode(task).situation)
        assert client.call("submit_plan", plan=task.reference.optimal_plan)["reward"] == 1.0
    with RemoteEpisode(server.url, task.id) as episode:
        assert episode.submit([]).reward == replan.grade(task, []).reward
    assert get(server, f"/api/task/port/{task.id}").json()["row"]["id"] == task.id
    assert server.metric("replan_proofs_total") == 1
    assert not any("ortools" in part.path for part in psutil.Process(server.process.pid).memory_maps())


def test_a_group_shares_one_proof_and_others_play_on_and_the_queue_is_bounded(server, port):
    proofs, stored = server.metric("replan_proofs_total"), port.pick(index=0)
    with proofs_held(server) as ask:
        group = [ask(level=0, seed=1) for _ in range(6)]
        busy_worker(server)
        other = ask(level=0, seed=2)
        wait_until(lambda: server.metric("replan_proofs_waiting") == 2, "the queue to fill")
        refused = ask(level=0, seed=3).result()
        with RemoteEpisode(server.url, stored.id) as episode:
            assert episode.submit(stored.reference.optimal_plan).reward == 1.0
        assert not any(reset.done() for reset in [*group, other])
    assert (refused.status_code, "limit of 2 tasks to prove" in refused.text) == (429, True)
    assert {it.result().json()["metadata"]["task_id"] for it in group} == {generated_id(port.world, 0, 1)}
    assert (other.result().status_code, server.metric("replan_proofs_total")) == (200, proofs + 2)


@pytest.mark.slow
def test_clients_that_leave_while_they_wait_keep_no_place(server):
    def waiting(count):
        wait_until(lambda: server.metric("replan_proofs_waiting") == count, f"{count} proofs to be waiting")

    with proofs_held(server) as ask:
        staying = ask(level=0, seed=20)
        busy_worker(server)
        with wire(server) as client:
            client.socket.send(json.dumps({"type": "reset", "data": {"level": 0, "seed": 21}}))
            waiting(2)
            client.socket.send(json.dumps({"type": "close"}))
        waiting(1)
        wait_until(lambda: server.metric("replan_sessions") == 0, "the session to end")
        for seed in (20, 22):
            with pytest.raises(httpx.ReadTimeout):
                httpx.post(
                    f"{server.url}/reset", json={"level": 0, "seed": seed, "resumable": True}, timeout=1
                )
        waiting(1)
    assert (staying.result().status_code, server.metric("replan_resumable_episodes")) == (200, 0)


def test_a_frame_sent_during_a_proof_is_answered_after_it(server):
    with wire(server) as client:
        with proofs_held(server):
            client.socket.send(json.dumps({"type": "reset", "data": {"level": 0, "seed": 23}}))
            for _ in range(6):
                client.socket.send(json.dumps({"type": "state"}))
            busy_worker(server)
        answers = [json.loads(client.socket.recv(120))["type"] for _ in range(7)]
    assert answers == ["observation", *["state"] * 6]


def test_a_worker_that_dies_loses_no_episode(server):
    with proofs_held(server) as ask:
        reset = ask(level=0, seed=4)
        busy_worker(server).kill()
    assert (reset.result().status_code, server.metric("replan_workers_lost_total")) == (200, 1)


@pytest.mark.parametrize(
    ("wish", "why"),
    [
        ({"level": 10}, "from 0 to 9"),
        ({"level": 0, "seed": 2**64}, "The seed must"),
        ({"level": 0, "seed": 13}, "see the server's log"),
        ({"level": 0, "split": "eval"}, "no eval tasks"),
        ({"task_id": "port-g99-level-0-seed-0"}, "needs version 99"),
        ({"task_id": "rail-g1-level-0-seed-0"}, "Unknown task"),
        ({"split": "unseen"}, "Unknown split"),
    ],
)
def test_what_cannot_be_generated_says_why(server, wish, why):
    refused = post(server, "/reset", wish)
    assert (refused.status_code, why in refused.text) == (400, True)


def test_a_server_without_the_solver_says_what_it_lacks(lean, monkeypatch, port, empty_cache):
    monkeypatch.setenv("PYTHONPATH", lean["PYTHONPATH"])
    proving = prover.Prover(1, 1, Metrics())
    try:
        with pytest.raises(replan.ReplanError, match=r"replan\[solve\]"):
            proving.prove(port.world, generated_id(port.world, 0, 0)).result()
    finally:
        proving.close()


def test_the_tasks_that_were_used_last_are_kept(monkeypatch, port):
    monkeypatch.setattr(prover, "MOST_KEPT", 2)
    metrics = Metrics()
    proving = prover.Prover(1, 1, metrics)
    proofs = []
    try:
        for seed in (0, 1, 0, 2, 0, 1):
            proving.prove(port.world, generated_id(port.world, 0, seed)).result()
            proofs.append(metrics.registry.get_sample_value("replan_proofs_total"))
    finally:
        proving.close()
    assert proofs == [1, 2, 2, 3, 3, 4]


def test_a_worker_ends_with_a_server_that_is_killed_in_the_middle_of_a_proof(server):
    """It comes last, as it ends the module's server."""
    with proofs_held(server), wire(server) as client:
        client.socket.send(json.dumps({"type": "reset", "data": {"level": 0, "seed": 9}}))
        worker = busy_worker(server)
        server.process.kill()
        wait_until(lambda: has_ended(worker), "the worker to end", seconds=30)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

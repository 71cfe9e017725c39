"""Code play on a server, whose programs run in worker processes."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import jsonschema
import psutil
import pytest
from openenv.core.mcp_client import MCPToolClient

import replan
from replan.cli.verify import command as verify
from replan.client.session import RemoteEpisode, server_info
from replan.episode.options import EpisodeOptions
from replan.serve.protocol.arena import schema
from replan.tasks.task_list import write_task_list
from tests.network.test_routes import LONG, imported
from tests.serve.wire import action, get, new_session, post, rpc, text_of, wire
from tests.servers import serving, wait_until

SECONDS = 600
SPIN = "while True: pass"


@pytest.fixture(scope="module")
def server():
    with serving("port", "--code", "--code-seconds", SECONDS, "--workers", 1) as server:
        yield server


@pytest.fixture
def task(port):
    return port.pick(index=0)


def proposing(plan):
    return f"print(len(task['ships']))\npropose({plan!r})"


def waiting(server, count):
    wait_until(lambda: server.metric("replan_programs_waiting") == count, f"{count} programs to be waiting")


def workers(server):
    return psutil.Process(server.process.pid).children()


@contextmanager
def worker_held(server, task):
    """The only worker is stopped with a program in hand. Then it dies, which must cost the player nothing."""
    local = replan.Episode(task, code=True, code_seconds=SECONDS)
    with RemoteEpisode(server.url, task.id) as episode, ThreadPoolExecutor(1) as pool:
        assert episode.run_python("pass") == local.run_python("pass")
        [worker] = workers(server)
        worker.suspend()
        try:
            episode._timeout = 0.1
            held = pool.submit(episode.run_python, "print(6 * 7)")
            waiting(server, 1)
            yield
        finally:
            worker.kill()
        assert held.result() == local.run_python("print(6 * 7)")


def test_programs_are_answered_as_in_process_on_every_route(server, task, best):
    local = replan.Episode(task, code=True, code_seconds=SECONDS)
    assert server_info(server.url).options == local.options
    with MCPToolClient(server.url).sync() as client:
        first = client.reset(task_id=task.id, resumable=True).metadata
        assert (first["instructions"], first["code_seconds"]) == (local.instructions, SECONDS)
        assert [tool.name for tool in client.list_tools()] == first["tools"]
        assert client.call_tool("run_python", code="1 / 0") == local.run_python("1 / 0").text
    token = {"episode_token": first["episode_token"]}
    ran = post(server, "/step", {"action": action("run_python", code=proposing([]), **token)})
    assert text_of(ran.json()) == local.run_python(proposing([])).text
    with wire(server) as client:
        assert text_of(client.call("check_plan", plan="proposed", **token)) == local.check("proposed").text
        ran = client.call("run_python", code=proposing(best))
        assert text_of(ran) == local.run_python(proposing(best)).text
        assert client.call("submit_plan", plan="proposed")["reward"] == 1
    assert not any("wasmtime" in part.path for part in psutil.Process(server.process.pid).memory_maps())


def test_without_code_there_is_no_such_tool(tools):
    with wire(tools) as client:
        assert "code_seconds" not in client.reset(code=True)["metadata"]
        assert (
            client.call("run_python", code="pass")["observation"]["error"]["error_type"] == "tool_not_found"
        )


def test_a_program_that_loses_three_workers_is_an_error_and_costs_nothing(server):
    with wire(server) as client:
        client.reset()
        client.socket.send(json.dumps({"type": "step", "data": action("run_python", code=SPIN)}))
        waiting(server, 1)
        for lost in range(1, 4):
            wait_until(lambda: workers(server), "a worker")[0].kill()
            wait_until(lambda it=lost: server.metric("replan_workers_lost_total") == it, "its loss")
        assert "cost nothing" in json.loads(client.socket.recv(120))["data"]["message"]
        assert client.state()["tool_calls"] == 0


@pytest.mark.slow
def test_while_a_program_runs_others_play_and_one_who_leaves_pays_nothing(server, task, best):
    with worker_held(server, task):
        with RemoteEpisode(server.url, task.id) as episode:
            assert episode.submit(best).reward == 1
        assert post(server, "/reset", {"level": 0, "seed": 1}).status_code == 200
        with wire(server) as leaving:
            token = leaving.reset(resumable=True)["metadata"]["episode_token"]
            leaving.socket.send(json.dumps({"type": "step", "data": action("run_python", code=SPIN)}))
            waiting(server, 2)
        waiting(server, 1)
        wait_until(lambda: server.metric("replan_sessions") == 1, "its slot")
    ran = post(server, "/step", {"action": action("run_python", code="pass", episode_token=token)})
    answer = json.loads(text_of(ran.json()))
    assert (answer["calls_left"], answer["seconds_left"] > SECONDS - 0.1) == (23, True)


@pytest.mark.slow
def test_a_call_that_waits_for_a_worker_is_not_cut_off_and_later_calls_wait_for_it(task, best):
    flags = ("--code-seconds", SECONDS, "--workers", 1, "--idle-timeout", 2, "--ping-interval", 0.2)
    with serving("port", "--code", *flags) as server, ThreadPoolExecutor(2) as pool:
        with worker_held(server, task):
            with wire(server, f"/ws?session_id={(session := new_session(server))}") as client:
                token = client.reset(task_id=task.id, resumable=True)["metadata"]["episode_token"]
            program = {"name": "run_python", "arguments": {"code": proposing(best)}, "session_id": session}
            by_mcp = pool.submit(rpc, server, "tools/call", **program)
            waiting(server, 2)
            submit = {"action": action("submit_plan", plan="proposed", episode_token=token)}
            later = pool.submit(post, server, "/step", submit)
            new_session(server)
            wait_until(lambda: server.metric("replan_sessions_reclaimed_total"), "a later session to go")
            assert (server.metric("replan_sessions"), server.metric("replan_resumable_episodes")) == (2, 1)
        assert json.loads(by_mcp.result()["result"]["data"])["proposed"]
        assert later.result().json()["reward"] == 1


@pytest.mark.slow
def test_the_arena_style_has_code_in_its_schema_and_verify_tries_it(task, best, port, tmp_path, capsys):
    options = EpisodeOptions(style="arena", code=True)
    local = replan.Episode(task, style="arena", code=True)
    replies = [{"tool": "run_python", "code": proposing(best)}, {"tool": "submit_plan", "plan": "proposed"}]
    with serving("port", "--arena", env={"REPLAN_CODE": "true"}) as server:
        served = get(server, "/schema").json()["action"]
        assert served == schema(options)["action"] != schema()["action"]
        with RemoteEpisode(server.url, task.id) as episode:
            for reply in replies:
                jsonschema.validate(reply, served)
                assert episode.reply(reply) == local.reply(reply)
            assert episode.reward == 1
        write_task_list(tmp_path / "tasks.txt", port.ids("live")[:1])
        verify("port", url=server.url, code=True, split=("live",), tasks=tmp_path / "tasks.txt", json=True)
    passed = {it["probe"]: it["passed"] for it in json.loads(capsys.readouterr().out)["outcomes"]}
    assert passed["live: replanner, proposed by programs"] == 1


@pytest.mark.slow
def test_verify_adds_code_for_a_task_that_is_too_long_for_a_prompt(tmp_path, capsys):
    verify("network", pack=imported(tmp_path, long=LONG), json=True)
    passed = {it["probe"]: it["passed"] for it in json.loads(capsys.readouterr().out)["outcomes"]}
    assert passed["optimum, proposed by a program"] == 1

"""Whatever plan is sent, the last observation fits a context, and the server keeps little of it."""

import asyncio
import json
import socket
from contextlib import closing
from functools import partial

import msgspec
import pytest
from openenv.core.env_server.mcp_types import CallToolAction
from starlette.testclient import TestClient

import replan
from replan.serve.app import READ_BYTES, create_app
from replan.serve.host import Host
from replan.serve.protocol.tools import ToolsEnvironment
from replan.serve.settings import Settings
from replan.serve.shared import Shared
from tests.serve.wire import action, post, wire
from tests.serve.worst_plans import largest_task, worst_plans

MOST_CHARS = 16_000
LABEL = "\N{TRAIN}" * 255


@pytest.mark.parametrize(("name", "world"), [("tools", "rail"), ("tight", "port")])
def test_the_whole_last_message_is_small_on_every_route(request, name, world):
    server = request.getfixturevalue(name)
    task = largest_task(replan.load_pack(world), "eval")
    for plan in worst_plans(task):
        with wire(server) as client:
            first = client.reset(task_id=task.id, episode_id=LABEL, resumable=True, detail="full")
            sent = action("submit_plan", plan=plan, episode_token=first["metadata"]["episode_token"])
            client.socket.send(json.dumps({"type": "step", "data": sent}))
            messages = [client.socket.recv(120)]
        rpc = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "submit_plan", **sent}}
        messages += [post(server, "/step", {"action": sent}).text, post(server, "/mcp", rpc).text]
        assert all("end_reason" in message for message in messages)
        assert max(map(len, messages)) <= MOST_CHARS


def test_the_whole_last_message_is_small_in_the_arena_style(arena, port):
    task = port.pick(index=0)
    with wire(arena) as client:
        for plan in worst_plans(task):
            client.reset(task_id=task.id, episode_id=LABEL)
            last = client.ask("step", {"tool": "submit_plan", "plan": plan})
            assert last["done"]
            assert len(json.dumps(last, ensure_ascii=False)) <= MOST_CHARS


def test_a_served_episode_keeps_no_plan_and_no_verdict(port):
    task = largest_task(port, "eval")
    plan = worst_plans(task)[0]
    environment = ToolsEnvironment(Host(Settings("port"), Shared(Settings("port"))))
    environment.reset(task_id=task.id)
    for tool in ("check_plan", "submit_plan"):
        environment.step(CallToolAction(tool_name=tool, arguments={"plan": plan}))
    episode, whole = environment.play.episode, replan.grade(task, plan)
    assert (episode.history, episode.grade.verdict, episode.grade.violations) == ([], None, ())
    assert environment.state.grade["violations_total"] == len(whole.violations) > 100


def test_a_server_reads_its_sockets_in_small_pieces():
    """asyncio has no public setting for this, and with its large reads the heap grew without end."""

    async def first_piece():
        ours, theirs = socket.socketpair()
        with theirs:
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * READ_BYTES)
            theirs.sendall(bytes(2 * READ_BYTES))
            reader, writer = await asyncio.open_connection(sock=ours)
            with closing(writer):
                return await reader.read(2 * READ_BYTES)

    with TestClient(create_app(Settings("port"))):
        assert len(asyncio.run(first_piece())) == READ_BYTES


@pytest.mark.parametrize("as_text", ["nothing", "plan", "arguments"])
def test_a_plan_is_decoded_once(port, monkeypatch, as_text):
    task, decoded = port.pick(index=0), []
    best = task.reference.optimal_plan

    def counting(loads, text, **options):
        value = loads(text, **options)
        decoded.extend([value] * (repr(best) in repr(value)))
        return value

    with TestClient(create_app(Settings("port"))).websocket_connect("/ws") as client:
        client.send_json({"type": "reset", "data": {"task_id": task.id, "resumable": True}})
        arguments = {"episode_token": client.receive_json()["data"]["metadata"]["episode_token"]}
        arguments["plan"] = json.dumps(best) if as_text == "plan" else best
        sent = {"arguments": json.dumps(arguments) if as_text == "arguments" else arguments}
        for module, name in ((json, "loads"), (msgspec.json, "decode")):
            monkeypatch.setattr(module, name, partial(counting, getattr(module, name)))
        for tool in ("check_plan", "submit_plan"):
            client.send_json({"type": "step", "data": {"tool_name": tool, **sent}})
            last = client.receive_json()["data"]
    assert (last["reward"], len(decoded)) == (1, 2)


def test_a_decoded_plan_is_judged_as_its_text_is(port):
    task = port.pick(index=0)
    padded = [{"ship": "x" * port.world.plan_format.most_chars}]
    odd = [[{"ship": it}] for it in ("\ud800", "\udfff", float("nan"), 1e16, 10**500, -0.0, "\x00\x7f")]
    for plan in (padded, *odd, {"plan": {"plan": {"plan": []}}}):
        as_text, as_value = replan.Episode(task), replan.Episode(task)
        assert as_text.step("check_plan", json.dumps({"plan": plan})) == as_value.call("check_plan", plan)
        assert replan.Episode(task).check(as_text.history[0].plan).text == as_text.history[0].answer

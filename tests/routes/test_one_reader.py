"""One table of odd calls through every route: each gives the same answer, cost and reward as the episode.

A route is given the calls that can reach it. An MCP client, Inspect and TRL parse the arguments before we
see them, TRL answers unknown names itself, and the viewer's page sends only its two tools and a plan's text.
"""

import asyncio
import json
import os
import sys
from contextlib import ExitStack

import msgspec
import pytest
from inspect_ai import eval as evaluate
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

import replan
from replan.episode.options import EpisodeOptions
from replan.episode.tools import tools_of
from replan.integrations.trl import environment_factory
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import Say, standing_in
from tests.routes.odd_calls import CALL, CHECK, PAYS, as_reply, going_on, submits
from tests.serve.wire import new_session, post, rpc, text_of, wire
from tests.servers import serving

BUDGET = {"max_checks": 99, "max_calls": 99}
FLAGS = ["--max-checks", "99", "--max-calls", "99"]


@pytest.fixture(scope="module")
def games():
    """For each way to submit, a task and its calls. The first game makes all the other calls before."""
    pack = replan.load_pack("rail")
    tasks = [pack.pick(split="starter", index=index) for index in range(len(submits([{"train": "1"}])))]
    return {
        task: [*going_on(best) * (task is tasks[0]), submits(best)[number]]
        for number, (task, best) in enumerate((task, task.reference.optimal_plan) for task in tasks)
    }


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as running:
        styles = {"tools": [], "arena": ["--arena"]}
        yield {style: running.enter_context(serving("rail", *FLAGS, *it)) for style, it in styles.items()}


def answers(task, calls):
    """The text, which holds the budget that is left, the reward and the end."""
    episode = replan.Episode(task, **BUDGET)
    return [(step.text, step.reward, step.done) for step in (episode.step(*odd[:2]) for odd in calls)]


def arena_answers(task, calls):
    episode = replan.Episode(task, style="arena", **BUDGET)
    return [(step.text, step.reward, step.done) for step in map(episode.reply, map(as_reply, calls))]


def texts(answered):
    return [text for text, _, _ in answered]


def parsed(games):
    return {task: [odd for odd in calls if odd.decoded is not None] for task, calls in games.items()}


def in_arena(games):
    """There `finish` is a tool, and would end the game."""
    return {task: [odd for odd in calls if odd.name != "finish"] for task, calls in games.items()}


def observed(reply):
    return text_of(reply), reply["reward"], reply["done"]


def test_the_episode_charges_and_pays_what_the_table_says(games):
    outcomes = {(1, 0, 0.0, False): CALL, (1, 1, 0.0, False): CHECK, (1, 0, 1.0, True): PAYS}
    assert sum(map(len, games.values())) >= 30
    for task, calls in games.items():
        episode = replan.Episode(task, **BUDGET)
        for odd in calls:
            before = episode.calls_used, episode.checks_used
            step = episode.step(odd.name, odd.arguments)
            spent = episode.calls_used - before[0], episode.checks_used - before[1]
            assert outcomes.get((*spent, step.reward, step.done)) == odd.outcome, odd


def spliced(message, odd):
    """The message with the arguments in it as they were written, where they are JSON, or else as text."""
    return json.dumps(message).replace(
        '"ARGUMENTS"', odd.arguments if odd.decoded else json.dumps(odd.arguments)
    )


def action(odd):
    return {"type": "call_tool", "tool_name": odd.name, "arguments": "ARGUMENTS"}


def test_websocket(games, servers):
    with wire(servers["tools"]) as socket:
        for task, calls in games.items():
            socket.reset(task_id=task.id)
            replies = [socket.raw(spliced({"type": "step", "data": action(odd)}, odd)) for odd in calls]
            assert [observed(reply["data"]) for reply in replies] == answers(task, calls)


def test_websocket_in_the_arena_style(games, servers):
    with wire(servers["arena"]) as socket:
        for task, calls in in_arena(games).items():
            socket.reset(task_id=task.id)
            sent = [as_reply(odd) if odd.decoded else json.dumps(as_reply(odd)) for odd in calls]
            replies = [socket.raw(f'{{"type": "step", "data": {data}}}') for data in sent]
            assert [observed(reply["data"]) for reply in replies] == arena_answers(task, calls)
            assert replies[-1]["data"]["reward"] == 1.0


def token_for(server, task):
    first = post(server, "/reset", {"task_id": task.id, "resumable": True}).json()
    return first["observation"]["metadata"]["episode_token"]


def test_http(games, servers):
    server = servers["tools"]
    for task, calls in games.items():
        body = {"episode_token": token_for(server, task)}
        replies = [post(server, "/step", spliced(body | {"action": action(odd)}, odd)) for odd in calls]
        assert [observed(reply.json()) for reply in replies] == answers(task, calls)


def test_mcp_over_http(games, servers):
    server, session = servers["tools"], new_session(servers["tools"])
    for task, calls in games.items():
        params = {"session_id": session, "episode_token": token_for(server, task), "arguments": "ARGUMENTS"}
        asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        sent = [spliced(asked | {"params": params | {"name": odd.name}}, odd) for odd in calls]
        results = [post(server, "/mcp", body).json()["result"] for body in sent]
        assert [(it["data"], it["reward"], it["done"]) for it in results] == answers(task, calls)
    rpc(server, "openenv/session/close", session_id=session)


def test_mcp_on_stdio(games):
    async def play():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "replan", "mcp", "rail", *FLAGS], env=dict(os.environ)
        )
        async with stdio_client(server, errlog=sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            played = []
            for task, calls in parsed(games).items():
                await session.call_tool("start_episode", {"task_id": task.id})
                played.append(
                    [(await session.call_tool(odd.name, odd.decoded)).content[0].text for odd in calls]
                )
            return played

    assert asyncio.run(play()) == [texts(answers(*game)) for game in parsed(games).items()]


def test_trl(games):
    environment = environment_factory("rail", **BUDGET)()
    for task, every in parsed(games).items():
        calls = [odd for odd in every if odd.name in tools_of(EpisodeOptions())]
        environment.reset(task_id=task.id)
        expected = answers(task, calls)
        assert [getattr(environment, odd.name)(**odd.decoded) for odd in calls] == texts(expected)
        assert environment.get_reward() == sum(reward for _, reward, _ in expected)


def test_inspect(games, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "ids.txt").write_text("\n".join(task.id for task in games))
    scripts = {replan.Episode(task, **BUDGET).prompt: iter(calls) for task, calls in parsed(games).items()}

    def model(messages, *_):
        odd = next(scripts[messages[0].text])
        output = ModelOutput.for_tool_call("mockllm/model", odd.name, odd.decoded)
        output.usage = ModelUsage()  # or the mock would download a tokeniser to count with
        return output

    [log] = evaluate(
        "replan/rail",
        model=get_model("mockllm/model", custom_outputs=model, memoize=False),
        task_args={"tasks": str(tmp_path / "ids.txt"), **BUDGET},
        log_dir=str(tmp_path / "logs"),
        log_realtime=False,
        display="none",
    )
    assert {
        sample.id: (
            [it.text for it in sample.messages if it.role == "tool"],
            sample.scores["episode_reward"].value,
        )
        for sample in log.samples
    } == {task.id: (texts(answers(task, calls)), 1.0) for task, calls in parsed(games).items()}


@pytest.mark.parametrize("style", ["tools", "arena"])
@pytest.mark.parametrize("served", [False, True])
def test_eval(games, servers, cli, tmp_path, style, served):  # noqa: F811
    games, expected = (games, answers) if style == "tools" else (in_arena(games), arena_answers)
    scripts = {replan.Episode(task, style=style, **BUDGET).prompt: calls for task, calls in games.items()}

    def model(request):
        odd = scripts[request.prompt][request.turn]
        return Say(calls=[odd[:2]]) if style == "tools" else Say(as_reply(odd))

    (tmp_path / "ids.txt").write_text("\n".join(task.id for task in games))
    options = ["--url", servers[style].url] if served else [*FLAGS, "--style", style]
    with standing_in() as endpoint:
        endpoint.script = model
        ran = cli("eval", "rail", *endpoint.flags(), *options, "--tasks", "ids.txt", "--out", "run")
    assert ran.status == 0, ran.err
    logs = [json.loads(path.read_text()) for path in (tmp_path / "run" / "episodes").iterdir()]
    assert {
        log["task_id"]: (
            [call["answer"] for reply in log["replies"] for call in reply["calls"]],
            log["reward"],
        )
        for log in logs
    } == {task.id: (texts(expected(task, calls)), 1.0) for task, calls in games.items()}


def test_the_viewer(games, servers):
    for task, every in parsed(games).items():
        calls = [odd for odd in every if odd.name in ("check_plan", "submit_plan") and odd.outcome != CALL]
        episode = replan.Episode(task, **BUDGET)
        with wire(servers["tools"], f"/viewer/play/rail/{task.id}") as page:
            page.socket.recv(120)
            for odd in calls:
                plan = odd.decoded["plan"]
                shown = page.raw(
                    json.dumps({"tool": odd.name, "plan": plan if type(plan) is str else json.dumps(plan)})
                )
                step = episode.step(odd.name, odd.arguments)
                verdict = replan.grade(task, episode.history[-1].plan).verdict
                assert (shown["checks_left"], shown["calls_left"]) == (
                    episode.checks_left,
                    episode.calls_left,
                )
                assert (shown["judged"]["reward"] or 0.0, shown["done"]) == (step.reward, step.done)
                assert shown["judged"]["verdict"] == json.loads(msgspec.json.encode(verdict))

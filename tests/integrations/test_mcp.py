"""`replan mcp`, played by the official client over stdio."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import CancelledNotification

import replan
from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.result import SHIPPED, read_result, result_of
from replan.evaluate.suite.parts import suite_packs
from replan.integrations.mcp import McpSession


def failed(result):
    return result.model_dump(by_alias=True)["isError"]  # the SDK's versions name the attribute differently


@asynccontextmanager
async def connected(arguments):
    words = ["-m", "replan", "mcp", *arguments]
    server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
    async with stdio_client(server, errlog=sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def converse(arguments, calls):
    async with connected(arguments) as session:
        tools = (await session.list_tools()).tools
        return tools, [await session.call_tool(*call) for call in calls]


def test_the_official_client_plays_an_episode():
    pack = replan.load_pack("rail")
    task = pack.pick(split="starter", index=1)
    plans = [("check_plan", 7), ("solve", None), ("submit_plan", None), ("get_situation", None)]
    plans += [(tool, task.reference.optimal_plan) for tool in ("check_plan", "submit_plan", "submit_plan")]
    calls = [
        ("check_plan", {"plan": []}),
        ("start_episode", {"task_id": pack.ids("eval")[0]}),
        ("start_episode", {"index": 1}),
        *((tool, {"plan": plan}) for tool, plan in plans),
    ]
    tools, results = asyncio.run(
        converse(["rail", "--split", "starter", "--max-checks", "2", "--wording", "mixed"], calls)
    )

    assert [tool.name for tool in tools] == ["start_episode", "get_situation", "check_plan", "submit_plan"]
    assert [place for place, result in enumerate(results) if failed(result)] == [0, 1, 4, 5]
    early, held_out, start, *replies = (result.content[0].text for result in results)
    assert "call start_episode first" in early
    assert "Unknown task" in held_out
    episode = replan.Episode(task, max_checks=2, wording="mixed")
    assert start.endswith(episode.prompt)
    assert replies == [episode.call(*each).text for each in plans]
    assert [json.loads(reply)["reward"] for reply in replies[-2:]] == [1, 0]


@pytest.mark.slow
def test_a_ping_is_answered_during_a_proof_and_calls_keep_their_order():
    task = replan.generate("port", 0, 0)

    async def overlap():
        async with connected(["port", "--reward", "optimal"]) as session:
            calls = [
                ("start_episode", {"task_id": task.id}),
                ("submit_plan", {"plan": task.reference.optimal_plan}),
            ]
            start, submit = (asyncio.create_task(session.call_tool(*call)) for call in calls)
            for _ in range(3):  # the first may overtake the calls
                await session.send_ping()
            assert not start.done()
            return await submit

    assert json.loads(asyncio.run(overlap()).content[0].text)["reward"] == 1


@pytest.mark.slow
def test_a_commit_that_is_cancelled_and_sent_again_is_made_once():
    task = replan.load_pack("port").pick(split="live", index=0)
    submit = ("submit_plan", {"plan": task.reference.replanner[0]})

    async def resend():
        async with connected(["port"]) as session:
            await session.call_tool("start_episode", {"task_id": task.id})
            dropped = await session.call_tool(*submit)
            await session.send_notification(CancelledNotification(params={"requestId": 2}))
            return dropped, await session.call_tool(*submit)

    dropped, again = (json.loads(result.content[0].text) for result in asyncio.run(resend()))
    assert again["news"] == dropped["news"] == task.news[0].text


def test_starting_an_unfinished_task_again_does_not_refill_its_checks():
    player = McpSession(replan.load_pack("rail"), EpisodeOptions())
    player.call("start_episode", {"index": 0})
    player.call("check_plan", {"plan": []})
    assert "Left: 10 checks" in player.call("start_episode", {"index": 1}).text
    assert "Left: 9 checks" in player.call("start_episode", {"index": 0}).text
    player.call("submit_plan", {"plan": []})
    assert "Left: 10 checks" in player.call("start_episode", {"index": 0}).text


@pytest.mark.parametrize(
    "choice", [{"task": "a"}, {"task_id": []}, {"split": {}}, {"index": -1}, {"seed": "x"}, {"level": 10}]
)
def test_a_wrong_choice_of_task_is_named(choice):
    with pytest.raises(replan.ReplanError):
        McpSession(replan.load_pack("rail"), EpisodeOptions()).call("start_episode", choice)


def test_a_generated_live_task_goes_on_until_its_last_submit():
    session = McpSession(replan.load_pack("port"), EpisodeOptions())
    choice = {"level": 3, "seed": 0, "live": True, "task_id": "", "split": None}  # strict modes fill in all
    episode = replan.Episode(replan.generate("port", 3, 0, live=True))
    assert session.call("start_episode", choice).text.endswith(episode.prompt)
    while not episode.done:
        assert ("News has come" in session.call("start_episode", choice).text) == (episode.stage > 0)
        arguments = {"plan": replan.policy(episode, "greedy")}
        assert session.call("submit_plan", arguments) == episode.step("submit_plan", arguments)
    assert episode.stage > 0


@pytest.mark.slow
def test_a_scored_agent_gets_each_task_once_even_after_a_restart(tmp_path):
    pack = replan.load_pack("port")
    tasks = [pack[task_id] for task_id in pack.ids("eval")[:2]]
    words = ["port", "--out", str(tmp_path), "--code", *(w for it in tasks for w in ("--task", it.id))]
    start, program = ("start_episode", {}), f"propose({tasks[0].reference.optimal_plan!r})"
    before = [("start_episode", {"index": 1}), start, ("run_python", {"code": program})]
    after = [start, ("submit_plan", {"plan": "proposed"}), ("submit_plan", {"plan": []})]
    after += [start, ("submit_plan", {"plan": []}), start]
    results = [it for calls in (before, after) for it in asyncio.run(converse(words, calls))[1]]

    assert [place for place, result in enumerate(results) if failed(result)] == [0, 5]
    texts = [result.content[0].text for result in results]
    assert texts[1].endswith(replan.Episode(tasks[0], code=True).prompt)
    assert ("23 calls" in texts[3], texts[-1]) == (True, "Every task is played.")
    assert not any(task.id in text for task in tasks for text in texts)
    assert [row["reward"] for row in replan.load_run(tmp_path).rows()] == [1, 0]


@pytest.mark.slow
def test_an_agent_that_plays_the_quick_suite_as_greedy_does_gets_its_result(tmp_path):
    calls = []
    for task in (task for pack in suite_packs(code=False, quick=True) for task in pack):
        twin = replan.Episode(task)
        calls.append(("start_episode", {}))
        while not twin.done:
            calls.append(("submit_plan", {"plan": replan.policy(twin, "greedy")}))
            twin.step(*calls[-1])
    asyncio.run(converse(["all", "--quick", "--out", str(tmp_path)], calls))
    result = result_of(replan.load_run(tmp_path))
    assert len(result.tasks) == 31
    assert set(result.tasks) < set(read_result(SHIPPED / "greedy.json").tasks)


@pytest.mark.slow
def test_an_assistant_that_is_not_scored_may_run_code_too():
    task = replan.load_pack("port").pick(split="starter", index=0)
    session = McpSession(replan.load_pack("port"), EpisodeOptions(code=True))
    assert "run_python" in [tool["name"] for tool in session.tools()]
    session.call("start_episode", {"task_id": task.id})
    session.call("run_python", {"code": f"propose({task.reference.optimal_plan!r})"})
    assert session.call("submit_plan", {"plan": "proposed"}).reward == 1

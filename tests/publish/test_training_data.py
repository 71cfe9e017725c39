import json

import msgspec
import polars
import pytest
from cyclopts import CycloptsError

import replan
from replan.core.drawer import Source
from replan.core.pack_file import write_pack
from replan.core.plans import final_plan
from replan.integrations.verl import compute_score
from tests.publish.credits import assert_credits


@pytest.fixture(params=["rail", "port"])
def pack(request):
    return replan.load_pack(request.param)


@pytest.fixture
def few(pack, tmp_path):
    """Arguments that choose a train task and a starter task."""
    (tmp_path / "ids.txt").write_text(f"{pack.ids('train')[0]}\n{pack.ids('starter')[0]}\n")
    return pack.world.name, "--tasks", tmp_path / "ids.txt"


def score(row, plan):
    reply = f"Here it is.\n```json\n{json.dumps(plan)}\n```"
    return compute_score(row["data_source"], reply, row["reward_model"]["ground_truth"], row["extra_info"])


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_prompts_are_scored_from_their_own_columns(export, pack, tmp_path):
    path = tmp_path / "prompts.parquet"
    report = export(pack.world.name, "--prompts", path, "--split", "eval", "--reward", "dense")
    rows = polars.read_parquet(path).to_dicts()
    assert [row["reward_model"]["ground_truth"] for row in rows] == pack.ids("eval")
    assert report["tasks"] == len(rows)
    row, task = rows[0], pack[pack.ids("eval")[0]]
    greedy = task.world.policies["greedy"](task.public)
    assert score(row, task.reference.optimal_plan) == 1
    assert score(row, greedy) == replan.grade(task, greedy, "dense").reward
    assert_credits(pack, row["licence"])

    [message] = row["prompt"]
    assert replan.Episode(task).situation in message["content"]
    assert "check_plan" not in message["content"]
    assert replan.grade(task, final_plan(message["content"])).verdict, "the example is in a form that we read"


def test_prompts_do_not_depend_on_the_answer_and_find_their_own_pack(export, pack, tmp_path, monkeypatch):
    task = pack.pick(index=0)
    wrong = msgspec.structs.replace(task.reference, optimal_plan=[], optimal_cost=10**6, floor_cost=1)
    monkeypatch.chdir(tmp_path)
    rows = []
    for name, reference in (("right", task.reference), ("wrong", wrong)):
        write_pack(tmp_path / name, task.world, [replan.Task(task.world, task.public, reference)])
        export(task.world.name, "--pack", name, "--prompts", "prompts.parquet")
        rows += polars.read_parquet("prompts.parquet").to_dicts()
    monkeypatch.chdir("/")
    assert score(rows[0], task.reference.optimal_plan) == 1
    for row in rows:
        del row["extra_info"]["pack"], row["extra_info"]["pack_checksum"]
    assert rows[0] == rows[1]


def test_conversations_check_and_then_submit_the_optimum(export, pack, few, tmp_path):
    export(*few, "--sft", tmp_path / "sft.jsonl")
    rows = read_lines(tmp_path / "sft.jsonl")
    assert len(rows) == 2
    for row in rows:
        episode, messages = replan.Episode(pack[row["task_id"]]), row["messages"]
        assert [m["role"] for m in messages] == [
            "user",
            "assistant",
            "tool",
            "assistant",
            "tool",
            "assistant",
        ]
        assert messages[0]["content"] == episode.prompt
        for asked, answer in (messages[1:3], messages[3:5]):
            [call] = asked["tool_calls"]
            assert answer["tool_call_id"] == call["id"]
            assert answer["content"] == episode.call(answer["name"], **call["function"]["arguments"]).text
        assert (episode.checks_used, episode.reward) == (1, 1)
        assert [tool["function"]["name"] for tool in row["tools"]] == [
            "get_situation",
            "check_plan",
            "submit_plan",
        ]
        assert_credits(pack, row["licence"])


def test_conversations_in_the_arena_style(export, pack, few, tmp_path):
    export(*few, "--sft", tmp_path / "sft.jsonl", "--style", "arena")
    row = read_lines(tmp_path / "sft.jsonl")[0]
    episode = replan.Episode(pack[row["task_id"]], style="arena")
    prompt, check, answer, submit = (message["content"] for message in row["messages"])
    assert (prompt, answer) == (episode.prompt, episode.call(**json.loads(check)).text)
    assert episode.call(**json.loads(submit)).reward == 1


def test_conversations_refuse_eval_tasks_however_they_are_named(export, pack, few, tmp_path):
    path = tmp_path / "sft.jsonl"
    path.write_text("kept")
    with few[-1].open("a") as ids:
        ids.write(pack.ids("eval")[0])
    for choice in (few, (pack.world.name, "--split", "eval")):
        with pytest.raises(replan.ReplanError, match="eval split"):
            export(*choice, "--sft", path)
    assert path.read_text() == "kept"


def test_a_stored_plan_that_is_not_optimal_is_never_taught(export, pack, tmp_path):
    task = pack.pick(index=0)
    reference = msgspec.structs.replace(task.reference, optimal_plan=[])
    write_pack(tmp_path / "pack", task.world, [replan.Task(task.world, task.public, reference)])
    with pytest.raises(replan.ReplanError, match="not 1"):
        export(task.world.name, "--pack", tmp_path / "pack", "--sft", tmp_path / "sft.jsonl")


@pytest.mark.parametrize("sources", [[Source("Timetable", "Our own", "CC0 1.0")], []])
def test_a_pack_keeps_its_own_credits_or_says_that_it_has_none(export, pack, tmp_path, sources):
    write_pack(tmp_path / "pack", pack.world, [pack.pick(index=0)], sources=sources)
    export(pack.world.name, "--pack", tmp_path / "pack", "--sft", tmp_path / "sft.jsonl")
    [row] = read_lines(tmp_path / "sft.jsonl")
    if sources:
        assert "Our own (CC0 1.0)" in row["licence"]
        assert pack.manifest.sources[0].credit not in row["licence"]
    else:
        assert "names no sources" in row["licence"]
        assert_credits(pack, row["licence"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "--prompts"),
        ("--sft a --space b", "--space"),
        ("--sft .", "directory"),
        ("--arena a", "needs --image"),
        ("--sft a --image owner/name", "need --arena"),
        ("--space a --split train", "whole pack"),
        ("--space a --style arena", "tools style"),
        ("--prompts a --max-checks 2", "no limits"),
        ("--sft a --max-checks 0", "at least 1 check"),
        ("--sft a --split tain", "Unknown split"),
    ],
)
def test_flags_that_do_not_go_together_are_named(export, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((replan.ReplanError, CycloptsError), match=message):
        export("rail", *arguments.split())
    assert not any(tmp_path.iterdir())

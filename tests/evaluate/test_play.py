"""`replan play`: an outside agent gets each task once, and what it plays is an ordinary run."""

import gzip
import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

import replan
from replan.evaluate.play import agent
from replan.evaluate.play.agent import AgentRun
from replan.tasks.pack_file import write_pack
from tests.refusals import refused


@pytest.fixture
def two(starters):
    return starters[:2]


@pytest.fixture
def start(cli, out, two):
    def run(*flags):
        return cli("play", "port", "--out", out, *(w for it in two for w in ("--task", it.id)), *flags)

    return run


def best(task):
    return json.dumps(task.reference.optimal_plan)


def piped(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def everything_in(folder):
    files = (path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return b"".join(gzip.decompress(it) if it.startswith(b"\x1f\x8b") else it for it in files).decode()


def test_each_task_is_played_once_and_the_run_is_an_ordinary_one(cli, start, out, two):
    first, twin = start("--name", "mine").out, replan.Episode(two[0])
    assert twin.prompt in first
    assert two[0].id not in first
    assert cli("play", out, "check_plan", "[]").out == f"{twin.check([]).text}\n"
    assert cli("play", out, "submit_plan", best(two[0])).json["reward"] == 1

    assert "No task is in play" in cli("play", out, "submit_plan", "[]").error  # which must not hit the next
    assert "is over" in cli("play", out, "--number", 1).error
    assert cli("board", out, "--json").json["leagues"][0]["rows"][0]["rank"] is None

    assert replan.Episode(two[1]).prompt in start("--name", "mine").out
    assert "the last" in cli("play", out, "submit_plan", "[]").err
    assert "Every task is played" in cli("play", out).out

    run = replan.load_run(out)
    assert [(row["reward"], row["checks"]) for row in run.rows()] == [(1, 1), (0, 0)]
    assert (run.summary().complete, run.summary().warnings, (out / "tasks.jsonl.gz").exists()) == (
        True,
        [],
        True,
    )
    replan.run_eval("port", "greedy", task=tuple(run.header.tasks), out="greedy")
    [league] = cli("board", out, "greedy", "--json").json["leagues"]
    assert {row["name"] for row in league["rows"]} == {"mine", "greedy"}


def test_nothing_refills_the_checks_or_hands_a_task_out_again(cli, start, out, two):
    start("--max-checks", 1)
    answer = cli("play", out, "check_plan", "[]").out
    for again in (start("--max-checks", 1), cli("play", out)):
        assert "Left: 0 checks" in again.out
        assert answer in again.out  # in case it was lost
    assert "differs in its max_checks" in start().error
    assert "keeps the tasks and options" in cli("play", out, "--max-checks", 5).error
    with refused("other_run"):
        replan.run_eval("port", "greedy", task=two[0].id, out=out)

    cli("play", out, "submit_plan", "[]")
    (out / "episodes" / "0000-0.json").unlink()
    assert cli("play", out).out.startswith("Task 2 of 2")


def test_the_folder_holds_no_answer_or_later_news_during_play(cli, out, tmp_path):
    task = replan.load_pack("port").pick(split="live", index=0)
    write_pack(tmp_path / "own.jsonl.gz", task.world, [task])
    cli("play", "port", "--pack", "own.jsonl.gz", "--split", "live", "--out", out)
    for stage, plan in enumerate(task.reference.replanner):
        assert replan.load_run(out).summary().unplayed == 1
        held = everything_in(out) + cli("play", out).out
        assert "optimal" not in held
        told = [json.dumps(news.text, ensure_ascii=False)[1:-1] in held for news in task.news]
        assert told == [number < stage for number in range(len(task.news))]
        cli("play", out, "submit_plan", json.dumps(plan))
    (tmp_path / "own.jsonl.gz").unlink()
    summary = replan.load_run(out).summary()
    assert summary.mean_reward == summary.replanner_reward > 0


def test_a_pack_that_changes_during_play_is_refused(cli, out, two, tmp_path):
    write_pack(tmp_path / "own.jsonl.gz", two[0].world, two[:1])
    cli("play", "port", "--pack", "own.jsonl.gz", "--out", out)
    write_pack(tmp_path / "own.jsonl.gz", two[0].world, two)
    with refused("other_run"):
        AgentRun(out)


@pytest.mark.parametrize(
    ("name", "value"),
    [("replan.sandbox.guest.runtime", lambda: "another"), ("replan.evaluate.run.resuming.CODE_REVISION", 99)],
)
def test_code_play_does_not_go_on_in_another_sandbox_or_with_another_prompt(
    start, out, monkeypatch, name, value
):
    start("--code")
    monkeypatch.setattr(name, value)
    with refused("other_run"):
        AgentRun(out)


def test_a_plan_comes_as_an_argument_a_file_or_standard_input(cli, start, out, task, tmp_path, monkeypatch):
    start()
    text = json.dumps({"plan": task.reference.optimal_plan}, indent=1).replace("\n", "\r\n")
    (tmp_path / "plan.json").write_text(text, encoding="utf-16")
    costs = [cli("play", out, "check_plan", it).json["cost"] for it in (text, "plan.json")]
    piped(monkeypatch, best(task).encode("utf-8-sig"))
    assert [*costs, cli("play", out, "check_plan").json["cost"]] == [task.reference.optimal_cost] * 3

    piped(monkeypatch, b"")
    for slip in (["submit_plan"], ["submit_plan", "plan.jsn"], ["submit", "[]"], ["run_python", "1"]):
        assert cli("play", out, *slip).error
    assert "needs its plan" in cli("play", out, "submit_plan", "").error  # as from an unset variable
    assert "21 calls" in cli("play", out).out


def test_commands_at_once_share_one_budget(start, out):
    start("--max-checks", 3)
    with ThreadPoolExecutor(6) as threads:
        steps = list(threads.map(lambda _: AgentRun(out).call(1, "check_plan", {"plan": []}), range(6)))
    answers = [json.loads(step.text) for step in steps]
    assert sorted(it["calls_left"] for it in answers) == list(range(18, 24))
    assert sum("error" not in it for it in answers) == 3


def test_several_tasks_can_be_in_play_by_number(cli, start, out, two):
    start()
    assert "not been handed out" in cli("play", out, "--number", 2, "submit_plan", "[]").error
    cli("play", out, "--number", 2)
    assert "--number" in cli("play", out, "submit_plan", "[]").error
    assert cli("play", out, "--number", 2, "submit_plan", best(two[1])).json["reward"] == 1
    assert "from 1 to 2" in cli("play", out, "--number", 3).error


def test_a_kill_after_the_last_episode_is_saved_loses_nothing(start, cli, out):
    start("--limit", 1)
    with (
        mock.patch.object(AgentRun, "_keep", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        AgentRun(out).call(1, "submit_plan", {"plan": []})
    assert "Every task is played" in cli("play", out).out
    assert (out / "tasks.jsonl.gz").exists()


def test_a_commit_whose_answer_may_be_lost_is_made_once(cli, out):
    task = replan.load_pack("port").pick(split="live", index=0)
    cli("play", "port", "--task", task.id, "--out", out)
    commit = {"plan": task.reference.replanner[0]}
    steps = [AgentRun(out).call(1, "submit_plan", commit, in_doubt=True) for _ in range(2)]
    assert [json.loads(step.text)["news"] for step in steps] == [task.news[0].text] * 2


@pytest.mark.slow
def test_a_program_runs_once_and_its_proposal_outlives_the_command(
    cli, start, out, task, monkeypatch, tmp_path
):
    ran, run = [], agent.run
    monkeypatch.setattr(agent, "run", lambda program: ran.append(program.code) or run(program))
    assert "run_python PROGRAM" in start("--code", "--limit", 2).out
    (tmp_path / "mine.py").write_text(f"print(6 * 7)\npropose({task.reference.optimal_plan!r})")
    assert "42" in cli("play", out, "run_python", "mine.py").out
    assert "True" in cli("play", out, "run_python", "print(seconds_left() < 10)").out
    assert cli("play", out, "submit_plan", "proposed").json["reward"] == 1
    assert [call.code for call in replan.load_run(out).episode(task.id, 0).calls] == [*ran, None]
    assert len(ran) == 2

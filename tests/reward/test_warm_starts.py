"""`export --sft` with `--repairs`, on live tasks, and from a run."""

import json
import re
from pathlib import Path

import pytest

import replan

STYLES = pytest.mark.parametrize("style", ["tools", "arena"])


def rows():
    return [json.loads(line) for line in Path("out.jsonl").read_text(encoding="utf-8").splitlines()]


def conversations():
    """The messages of each task. Where a row is one reply, the last row has them all."""
    return {row["task_id"]: row.get("messages") or row["prompt"] + row["completion"] for row in rows()}


def replayed(world, task_id, messages, style="tools"):
    """The episode that the replies make. Every answer must be the real one."""
    episode = replan.Episode(replan.load_pack(world)[task_id], style=style)
    prompt, *messages = messages
    assert prompt["content"] == episode.prompt
    while not episode.done:
        step = episode.call(*called(messages.pop(0)))
        assert step.done or messages.pop(0)["content"] == step.text
    return episode


def called(reply):
    if "tool_calls" in reply:
        [call] = reply["tool_calls"]
        return call["function"]["name"], call["function"]["arguments"]["plan"]
    return json.loads(reply["content"].rpartition("</think>")[2]).values()


def numbers(text):
    """Clock times as minutes."""
    return re.sub(r"(\d\d):(\d\d)", lambda time: str(60 * int(time[1]) + int(time[2])), text)


@pytest.mark.parametrize("world", ["rail", "port", "network"])
@STYLES
def test_only_the_best_plan_is_taught_and_each_repair_shows_its_sum(cli, world, style):
    cli(
        "export",
        world,
        "--sft",
        "out.jsonl",
        "--repairs",
        "--split",
        "starter",
        "--limit",
        8,
        "--style",
        style,
    )
    pack, repaired = replan.load_pack(world), 0
    for row in rows():
        [reply] = row["completion"]
        assert list(called(reply))[1] == pack[row["task_id"]].reference.optimal_plan
    assert sum(len(row["prompt"]) == 1 for row in rows()) == 8, "each teaches how to begin"
    for task_id, messages in conversations().items():
        episode = replayed(world, task_id, messages, style)
        assert episode.reward == 1
        assert f"at a cost of {episode.grade.cost}." in messages[-1]["content"]
        if len(episode.history) == 3:
            repaired += 1
            planted, good, _ = episode.history
            assert not replan.grade(episode.task, planted.plan).legal
            assert_follows(planted, good, messages[3]["content"].partition("</think>")[0])
    assert repaired >= 6


def assert_follows(planted, good, why):
    changed = [entry for entry in json.loads(good.plan) if entry not in json.loads(planted.plan)]
    steps = re.findall(r'The check says "(.*?)"\. (.*?= ([\d:]+))\.', why)
    assert len(steps) == len(changed) > 0
    for entry, (quote, working, result) in zip(changed, steps, strict=True):
        assert quote in planted.answer
        assert result in map(str, [*entry.values(), *entry.get("hold", {}).values()])
        for terms, total in re.findall(r"(-?\d+(?: [+-] \d+)+) = (\d+)", numbers(working)):
            assert sum(map(int, re.findall(r"[+-]?\d+", terms.replace(" ", "")))) == int(total)


@pytest.mark.parametrize("world", ["rail", "port"])
@pytest.mark.parametrize("flags", [(), ("--repairs",), ("--turns",)])
def test_a_live_task_is_played_through_every_stage(cli, world, flags):
    cli("export", world, "--sft", "out.jsonl", "--level", 0, "--count", 1, "--live", *flags)
    [(task_id, messages)] = conversations().items()
    episode = replayed(world, task_id, messages)
    assert episode.grade.legal
    assert episode.stage == len(episode.task.news) > 0
    commits = [json.loads(turn.plan) for turn in episode.history if turn.tool == "submit_plan"]
    assert all(called(reply)[1] in commits for row in rows() for reply in row.get("completion", ()))


@STYLES
def test_a_runs_good_episodes_are_written_and_its_poor_ones_are_not(cli, style):
    cli(*f"eval port --model greedy --split starter --limit 6 --style {style} --out run".split())
    rewards = {row["task_id"]: row["reward"] for row in replan.load_run("run").rows()}
    least = sorted(rewards.values())[3]
    words = "export", "port", "--sft", "out.jsonl", "--from-run", "run", "--min-reward"
    assert cli(*words, least).status == 0
    written = {it[0]: replayed("port", *it, style).reward for it in conversations().items()}
    assert written == {task_id: reward for task_id, reward in rewards.items() if reward >= least} != rewards
    assert "not written" in cli(*words, 1).error
    assert len(rows()) == len(written)
    assert "--min-reward" in cli(*words, "nan").error
    assert "not of rail" in cli("export", "rail", *words[2:], 0).error


def test_an_episode_with_a_cut_off_reply_is_passed_over(cli):
    cli("eval", "port", "--model", "optimum", "--split", "starter", "--limit", 2, "--out", "run")
    path = min(Path("run/episodes").iterdir())
    log = json.loads(path.read_text())
    log["replies"].insert(0, {"text": "Let me th", "cut_off": True, "calls": [{"problem": "cut off"}]})
    path.write_text(json.dumps(log))
    cli("export", "port", "--sft", "out.jsonl", "--from-run", "run", "--min-reward", 1)
    assert [row["task_id"] == log["task_id"] for row in rows()] == [False]


def test_a_models_reasoning_is_under_both_keys_that_templates_read(cli):
    cli("eval", "port", "--model", "optimum", "--split", "starter", "--limit", 1, "--out", "run")
    [path] = Path("run/episodes").iterdir()
    log = json.loads(path.read_text())
    log["replies"][-1]["reasoning"] = "The long ship goes first."
    path.write_text(json.dumps(log))
    said = cli("export", "port", "--sft", "out.jsonl", "--from-run", "run", "--min-reward", 1).out
    *_, reply, answer = rows()[0]["messages"]
    assert reply["reasoning_content"] == reply["thinking"] == "The long ship goes first."
    assert answer["role"] == "tool", "a closing reply would make gpt-oss's template drop it"
    assert "max_length" in said


def test_held_out_tasks_and_too_small_a_budget_are_refused(cli):
    export = "export", "port", "--sft", "out.jsonl"
    cli("eval", "port", "--model", "optimum", "--limit", 1, "--out", "run")
    assert "held out" in cli(*export, "--from-run", "run", "--min-reward", 0).error
    cli(*["eval", "port", "--model", "optimum", "--level", "0", "--count", "1", "--out", "test"])
    assert "held out" in cli(*export, "--from-run", "test", "--min-reward", 0).error
    for split in ("eval", "unseen", "hard", "live"):
        assert "held out" in cli(*export, "--repairs", "--split", split).error
    assert "2 checks" in cli(*export, "--repairs", "--split", "starter", "--max-checks", 1).error
    assert not Path("out.jsonl").exists()

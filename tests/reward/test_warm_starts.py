"""`export --sft` with `--repairs`, on live tasks, and from a run."""

import json
import re
from pathlib import Path

import pytest

import replan

WORLDS = pytest.mark.parametrize("world", ["rail", "port"])
STYLES = pytest.mark.parametrize("style", ["tools", "arena"])


def rows():
    return [json.loads(line) for line in Path("out.jsonl").read_text(encoding="utf-8").splitlines()]


def replayed(world, row, style="tools"):
    """The episode that the row's replies make, and each reply's words. Every answer must be the real one."""
    episode, words = replan.Episode(replan.load_pack(world)[row["task_id"]], style=style), []
    prompt, *messages = row["messages"]
    assert prompt["content"] == episode.prompt
    while not episode.done:
        reply = messages.pop(0)
        if style == "tools":
            [call] = reply["tool_calls"]
            step = episode.step(**call["function"])
        else:
            step = episode.reply(reply["content"])
        words.append(reply["content"].partition("</think>")[0] if style == "arena" else reply["content"])
        assert (style, step.done) == ("arena", True) or messages.pop(0)["content"] == step.text
    return episode, words


@WORLDS
@STYLES
def test_each_step_mends_what_the_last_check_names_and_the_optimum_is_submitted(cli, world, style):
    pack = replan.load_pack(world)
    Path("ids").write_text("\n".join([*pack.ids("train")[:3], *pack.ids("starter")[:5]]))
    assert (
        cli("export", world, "--sft", "out.jsonl", "--repairs", "--tasks", "ids", "--style", style).status
        == 0
    )
    assert len(rows()) == 8
    for row in rows():
        episode, words = replayed(world, row, style)
        *faulty, good, _ = episode.history
        assert (episode.reward, bool(faulty)) == (1, True)
        key = episode.task.world.subject_key
        for turn, after, why in zip(faulty, [*faulty[1:], good], words[1:], strict=False):
            [quote] = re.findall('"(.*)"', why)
            assert quote in turn.answer
            changed = {str(it[key]) for it in json.loads(after.plan) if it not in json.loads(turn.plan)}
            blamed = {name for it in replan.grade(episode.task, turn.plan).violations for name in it.blamed}
            assert set(re.findall(rf"(?:change|for) {key} (\d+)", why)) == changed
            assert changed
            assert changed <= blamed
        assert f"at a cost of {episode.grade.cost}." in words[-1]


@WORLDS
@pytest.mark.parametrize("flags", [(), ("--repairs",)])
def test_a_live_task_is_played_through_every_stage(cli, world, flags):
    assert (
        cli("export", world, "--sft", "out.jsonl", "--level", 1, "--count", 2, "--live", *flags).status == 0
    )
    assert len(rows()) == 2
    for row in rows():
        episode, _ = replayed(world, row)
        assert episode.grade.legal
        assert episode.stage == len(episode.task.news) > 0


@STYLES
def test_a_runs_good_episodes_are_written_and_its_poor_ones_are_not(cli, style):
    cli(
        "eval",
        "port",
        "--model",
        "greedy",
        "--split",
        "starter",
        "--limit",
        6,
        "--style",
        style,
        "--out",
        "run",
    )
    rewards = {row["task_id"]: row["reward"] for row in replan.load_run("run").rows()}
    least = sorted(rewards.values())[3]
    words = "export", "port", "--sft", "out.jsonl", "--from-run", "run", "--min-reward"
    assert cli(*words, least).status == 0
    written = {row["task_id"]: replayed("port", row, style)[0].reward for row in rows()}
    assert written == {task_id: reward for task_id, reward in rewards.items() if reward >= least} != rewards
    assert "No episode is good enough" in cli(*words, 1).error
    assert len(rows()) == len(written)
    assert "from 0 to 1" in cli(*words, "nan").error
    assert "not of rail" in cli("export", "rail", *words[2:], 0).error


def test_an_episode_with_a_cut_off_reply_is_passed_over(cli):
    cli("eval", "port", "--model", "optimum", "--split", "starter", "--limit", 2, "--out", "run")
    path = min(Path("run/episodes").iterdir())
    log = json.loads(path.read_text())
    log["replies"].insert(0, {"text": "Let me th", "cut_off": True, "calls": [{"problem": "cut off"}]})
    path.write_text(json.dumps(log))
    cli("export", "port", "--sft", "out.jsonl", "--from-run", "run", "--min-reward", 1)
    assert [row["task_id"] == log["task_id"] for row in rows()] == [False]


def test_held_out_tasks_and_too_small_a_budget_are_refused(cli):
    export = "export", "port", "--sft", "out.jsonl"
    cli("eval", "port", "--model", "optimum", "--limit", 1, "--out", "run")
    assert "held out" in cli(*export, "--from-run", "run", "--min-reward", 0).error
    for split in ("eval", "unseen", "hard", "live"):
        assert "held out" in cli(*export, "--repairs", "--split", split).error
    assert "2 checks and 3 calls" in cli(*export, "--repairs", "--split", "starter", "--max-checks", 1).error
    assert not Path("out.jsonl").exists()

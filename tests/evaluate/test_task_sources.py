"""Runs of generated tasks, of the splits that ship apart, and of live tasks."""

import json
import os
from pathlib import Path
from statistics import fmean

import pytest

import replan
from replan.episode.policies import played
from replan.evaluate.render.pages import Pages
from replan.tasks import cache
from replan.tasks.pack_file import write_pack
from replan.tasks.selection import Selection
from replan.tasks.task_list import read_task_list
from replan.worlds import WORLDS
from tests.evaluate.stand_in import Say, calling
from tests.refusals import refused
from tests.reward.test_dead_ends import LINGERING, ON_TIME, SHUT_DOWN, trap


@pytest.fixture
def no_solver(monkeypatch, request):
    def forbid():
        for world in WORLDS.values():
            monkeypatch.setattr(type(world), "solve", None)
        request.getfixturevalue("empty_cache")

    return forbid


@pytest.mark.parametrize("world", ["rail", "port", "network"])
def test_a_level_is_played_from_its_seeds_and_opens_without_a_solver(cli, world, no_solver):
    flags = ["eval", world, "--model", "greedy", "--level", 1, "--first-seed", 41, "--json"]
    cli(*flags, "--count", 2)
    summary = cli(*flags, "--count", 3).json
    assert (summary["run"], summary["reused"]) == (f"runs/{world}-level-1-greedy", 2)
    run = replan.load_run(summary["run"])
    assert [task.public for task in run.pack] == [
        replan.load_pack(world).pick(split="eval", level=1, seed=seed).public for seed in (41, 42, 43)
    ]

    no_solver()
    assert cli(*flags, "--count", 3, "--rollouts", 2).json["episodes"] == 6
    [report] = cli("report", summary["run"], "--json").json["runs"]
    assert [(s["value"], s["mean_reward"]) for s in report["slices"] if s["facet"] == "level"] == [
        ("1", summary["mean_reward"])
    ]


def test_a_level_is_not_tested_on_what_an_export_trains_on_and_its_episodes_are_credited_as_invented(cli):
    cli("eval", "port", "--model", "optimum", "--level", 0, "--count", 1, "--rollouts", 2, "--out", "run")
    exported = Selection(level=0).for_training(replan.load_pack("port"))
    assert replan.load_run("run").header.tasks[0] not in exported
    assert "held out" in cli("export", "port", "--sft", "a", "--from-run", "run", "--min-reward", 1).error
    flags = ["--level", 0, "--split", "train", "--count", 1, "--rollouts", 2, "--out", "run", "--fresh"]
    cli("eval", "port", "--model", "optimum", *flags)
    assert "2 episodes" in cli("export", "port", "--sft", "a", "--from-run", "run", "--min-reward", 1).out
    assert "invented" in json.loads(Path("a").read_text().splitlines()[0])["licence"]


def test_calibration_lists_no_held_out_task(cli, stand_in, task, out):
    test = replan.load_pack("port").pick(split="eval", index=0)
    stand_in.script = [
        calling("submit_plan", plan) for it in (test, task) for plan in (it.reference.optimal_plan, [])
    ]
    flags = ["--task", test.id, "--task", task.id, "--rollouts", 2, "--band", 0.2, 0.8, "--concurrency", 1]
    calibration = cli("eval", "port", *stand_in.flags(), *flags, "--out", out, "--json").json["calibration"]
    assert [it["mean"] for it in calibration["tasks"]] == [0.5, 0.5]
    assert (
        calibration["signal"]
        == read_task_list(out / "signal.txt")
        == read_task_list(out / "band.txt")
        == [task.id]
    )


@pytest.mark.parametrize("tasks", [{}, {"split": "hard"}, {"live": True}, {"level": 0}], ids=str)
def test_a_band_of_held_out_tasks_is_refused_before_any_is_played(out, tasks):
    with refused("held_out"):
        replan.run_eval("port", "greedy", out=out, band=(0, 1), limit=1, **tasks)
    assert not out.exists()
    with refused("held_out"):
        replan.run_eval("port", "greedy", out=out, rollouts=2, limit=1, **tasks).write_band((0, 1))
    assert not list(out.glob("*.txt"))


def test_a_level_is_calibrated_on_its_training_tasks(cli, out):
    replan.run_eval("port", "greedy", out=out, band=(0, 1), level=0, split="train", count=2)
    assert read_task_list(out / "band.txt") == [replan.generate("port", 0, seed).id for seed in (0, 1)]
    assert cli("export", "port", "--prompts", "a.jsonl", "--tasks", out / "band.txt").status == 0


def test_proofs_are_kept_as_they_come(out, monkeypatch, empty_cache):
    asked, prove = [], cache.rebuild

    def until_stopped(world, task_id):
        if task_id.endswith("-2") and "stopped" not in asked:
            asked[:] = ["stopped"]
            raise KeyboardInterrupt
        asked.append(task_id)
        return prove(world, task_id)

    monkeypatch.setattr(cache, "rebuild", until_stopped)
    with pytest.raises(KeyboardInterrupt):
        replan.run_eval("port", "greedy", out=out, level=0, count=3)
    cache._in_memory.cache_clear()
    run = replan.run_eval("port", "greedy", out=out, level=0, count=3)
    assert (asked, run.summary().episodes) == (["stopped", run.header.tasks[2]], 3)


@pytest.mark.parametrize("tasks", [{"level": 0}, {"split": "live"}], ids=str)
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 300)], ids=["lost", "cut"])
def test_ids_rebuild_the_tasks_file(out, tasks, damage):
    before = replan.run_eval("port", "greedy", out=out, limit=2, **tasks).summary()
    stored = (out / "tasks.jsonl.gz").read_bytes()
    damage(out / "tasks.jsonl.gz")
    assert replan.load_run(out).summary() == before
    assert replan.run_eval("port", "greedy", out=out, limit=2, rollouts=2, **tasks).reused.total() == 2
    assert (out / "tasks.jsonl.gz").read_bytes() == stored


def test_the_replanner_is_shown_on_the_same_tasks_as_the_reward(tmp_path):
    pack = replan.load_pack("port")
    ids = [pack.choose(level=1, seed=1, live=live) for live in (False, True)]
    greedy, replanner = (
        replan.run_eval("port", name, task=ids, out=tmp_path / name).summary()
        for name in ("greedy", "replanner")
    )
    assert greedy.replanner_reward == pytest.approx(replanner.mean_reward)


def test_generated_tasks_may_be_named_but_not_mixed_with_a_packs(cli, task):
    generated = replan.load_pack("port").choose(split="eval", level=0, seed=5)
    cli("eval", "port", "--model", "greedy", "--task", generated, "--out", "named")
    cli("eval", "port", "--model", "optimum", "--level", 0, "--first-seed", 5, "--count", 1, "--out", "level")
    assert len(cli("board", "named", "level", "--json").json["leagues"]) == 1
    assert (
        "a run of their own"
        in cli("eval", "port", "--model", "greedy", "--task", generated, "--task", task.id).error
    )


@pytest.mark.parametrize("world", ["rail", "port"])
@pytest.mark.parametrize("split", ["unseen", "hard"])
def test_a_split_that_ships_apart_is_played_and_has_its_own_checksum(cli, out, world, split):
    ran = cli("eval", world, "--model", "optimum", "--split", split, "--limit", 2, "--out", out, "--json")
    run = replan.load_run(out)
    assert (ran.json["mean_reward"], run.pack.counts) == (1.0, {split: 2})
    assert run.header.pack_checksum == replan.load_pack(world).for_split(split).manifest.checksum


@pytest.mark.parametrize("world", ["rail", "port"])
def test_policies_play_live_tasks_stage_by_stage_beside_the_replanner(cli, world, no_solver):
    no_solver()
    flags = ["eval", world, "--split", "live", "--limit", 2, "--json", "--model"]
    replanner = cli(*flags, "replanner", "--out", "replanner").json
    greedy = cli(*flags, "greedy", "--style", "arena", "--out", "greedy").json
    tasks = list(replan.load_run("greedy").pack)
    assert greedy["mean_reward"] == pytest.approx(fmean(played(task, "greedy").reward for task in tasks))
    assert greedy["replanner_reward"] == replanner["mean_reward"] > 0.2
    assert [row["stages"] for row in replan.load_run("replanner").rows()] == [1 + len(t.news) for t in tasks]
    for command in ("board", "report"):
        said = cli(command, "greedy").out
        assert ("Replanner" in said, f"{replanner['mean_reward']:.3f}" in said) == (True, True)
    assert "hindsight" in cli(*flags, "optimum").error


def test_a_level_can_be_played_live_and_opens_without_a_solver(cli, no_solver):
    ran = cli("eval", "port", "--model", "replanner", "--level", 2, "--live", "--count", 1, "--json")
    no_solver()
    [row] = replan.load_run(ran.json["run"]).rows()
    assert (ran.json["run"], row["stages"] > 1) == ("runs/port-level-2-live-replanner", True)
    assert row["reward"] == row["replanner_reward"]


def test_a_stored_live_episode_is_graded_again_from_all_its_commits(cli, stand_in, out):
    task = replan.load_pack("port").pick(split="live", index=0)
    first, *later = task.reference.replanner
    whole = [calling("check_plan", first), *(calling("submit_plan", plan) for plan in (first, *later))]
    stand_in.script = [*whole, calling("submit_plan", []), calling("submit_plan", first), *[Say("No.")] * 3]
    flags = ["--task", task.id, "--rollouts", 3, "--concurrency", 1, "--max-calls", 3, "--out", out]
    summary = cli("eval", "port", *stand_in.flags(), *flags, "--json").json
    assert (summary["regraded"], summary["endings"]) == (0, {"submitted": 2, "tool_call_limit": 1})
    for reward in ("standard", "dense"):
        rewards = [score.reward for score in replan.load_run(out, reward).scores]
        assert rewards == [played(task, "replanner", reward).reward, 0, 0]

    page = Pages([out]).get("0/0-0.json")
    assert [plan.stage for plan in page.plans] == [0, *range(len(page.stages))]
    assert [plan.reward is None for plan in page.plans] == [True] * (len(later) + 1) + [False]

    path = out / "episodes" / "0000-0.json"
    log = json.loads(path.read_text())
    log["replies"][1]["calls"][0]["plan"] = "[]"
    path.write_text(json.dumps(log))
    assert (replan.load_run(out).scores[0].reward, replan.load_run(out).summary().regraded) == (0, 1)


def test_a_dead_end_is_counted_and_lowers_no_score_in_new_runs_and_old(cli, stand_in, tmp_path, out):
    task = trap()
    write_pack(tmp_path / "trap.jsonl.gz", task.world, [task])
    careful, lingering, shut = (calling("submit_plan", plan) for plan in (ON_TIME, LINGERING, SHUT_DOWN))
    stand_in.script = [careful, shut, lingering, shut, lingering, Say("Hmm."), careful, Say("Hmm.")]
    flags = ["--pack", tmp_path / "trap.jsonl.gz", "--rollouts", 4, "--max-turns", 2, "--concurrency", 1]
    ran = cli("eval", "rail", *stand_in.flags(), *flags, "--out", out, "--json")
    assert (ran.status, ran.json["mean_reward"], ran.json["dead_ends"]) == (0, 0.5, 2)
    ends = ["submitted", "dead_end", "dead_end", "turn_limit"]
    assert [log.end for log in replan.load_run(out)] == ends

    path = out / "episodes" / "0000-1.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"end": "submitted", "reward": 0.1}))
    [row] = cli("board", out, "--json").json["leagues"][0]["rows"]
    assert (row["rank"], row["summary"]["mean_reward"], [it["end"] for it in row["cells"][0]]) == (
        1,
        0.5,
        ends,
    )
    assert [row["end"] for row in replan.load_run(out).rows()] == ends
    assert "2 dead ends" in cli("report", out).out


def test_only_runs_of_live_tasks_have_the_live_prompts_version(tmp_path):
    for split in ("eval", "live"):
        run = replan.run_eval("port", "empty", split=split, limit=1, out=tmp_path / split)
        assert run.summary().prompt_versions == [task.prompt_version for task in run.pack]

"""A run on disk: what it says of itself, resuming it, and reading it later."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path
from statistics import fmean

import pytest

import replan
from replan.episode.policies import baseline_plan
from replan.evaluate.render.pages import Pages
from replan.evaluate.run.folder import RunFolder
from replan.tasks.pack_file import write_pack
from replan.tasks.task_list import read_task_list
from replan.worlds import WORLDS
from tests.evaluate.stand_in import HANG, Fail, calling
from tests.servers import wait_until

FORMAT_1 = Path(__file__).with_name("run-format-1")


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("style", ["tools", "arena"])
def test_the_optimum_scores_one(cli, out, world, style):
    ran = cli(
        "eval",
        world,
        "--model",
        "optimum",
        "--split",
        "eval",
        "--limit",
        5,
        "--style",
        style,
        "--out",
        out,
        "--json",
    )
    assert (ran.status, ran.json["mean_reward"], ran.json["episodes"], ran.json["optimal"]) == (
        0,
        1.0,
        5,
        1.0,
    )
    assert ran.err.splitlines()[-1].startswith("5/5 ")


@pytest.mark.parametrize("world", WORLDS)
def test_a_policy_scores_what_its_plans_are_graded(cli, out, world):
    ran = cli("eval", world, "--model", "greedy", "--limit", 4, "--reward", "dense", "--out", out, "--json")
    tasks = [replan.load_pack(world)[task_id] for task_id in RunFolder(out).header.tasks]
    rewards = [replan.grade(task, baseline_plan(task, "greedy"), "dense").reward for task in tasks]
    assert ran.json["mean_reward"] == pytest.approx(fmean(rewards))
    assert [task.split for task in tasks] == ["eval"] * 4


def test_the_log_says_what_made_it(play, stand_in, task, out):
    play([calling("submit_plan", [])], "--max-checks", 3)
    header, pack = json.loads((out / "run.json").read_text()), replan.load_pack("port")
    assert (
        header.items()
        >= {
            "replan_run": 1,
            "model": "stand-in",
            "provider": "openai",
            "options": {
                "reward": "standard",
                "style": "tools",
                "detail": "compact",
                "wording": "default",
                "max_checks": 3,
                "max_calls": 24,
                "code": False,
                "code_seconds": 10,
            },
            "pack_checksum": pack.manifest.checksum,
            "rules_version": pack.world.rules_version,
            "prompt_version": pack.world.prompt_version,
            "package_version": replan.__version__,
            "tasks": [task.id],
        }.items()
    )


def finished_files(out):
    return {path.name: path.read_bytes() for path in out.glob("episodes/*.json")}


def test_a_kill_loses_no_finished_episode_and_none_is_played_twice(cli, stand_in, task, out):
    """Each episode has its own seed. The stand-in says it back, so the log shows whose a request was."""
    flags = [*stand_in.flags(), "--task", task.id, "--rollouts", "60", "--seed", "0", "--concurrency", "4"]
    flags = ["eval", "port", *flags, "--out", str(out), "--json"]
    kept, finished_seeds, all_in = {}, set(), threading.Event()

    def script(sent):
        assert str(sent.body["seed"]) not in finished_seeds
        if len(stand_in.requests) > 40 and not all_in.is_set():
            return HANG  # however late the signal comes, the run has not ended
        tool = ("check_plan", "submit_plan")[sent.turn]
        return calling(tool, task.reference.optimal_plan, text=str(sent.body["seed"]))

    stand_in.script = script
    for stop in (signal.SIGKILL, signal.SIGINT):
        stand_in.requests.clear()
        with subprocess.Popen([sys.executable, "-m", "replan", *flags], stderr=subprocess.PIPE) as run:
            said = next(line for line in run.stderr if not line.startswith(b"Reused"))
            run.send_signal(stop)
            said += run.stderr.read()
        now = finished_files(out)
        assert (run.returncode != 0, b"Traceback" in said) == (True, False)
        assert kept.items() <= now.items()
        assert len(kept) < len(kept) + said.count(b"submitted") <= len(now)
        kept = now
        finished_seeds.update(log.replies[0].text for log in RunFolder(out).episodes())

    all_in.set()
    summary = cli(*flags).json
    assert (summary["episodes"], summary["mean_reward"]) == (60, 1.0)
    assert kept.items() <= finished_files(out).items()


@pytest.mark.slow
def test_an_episode_is_on_disk_while_the_next_is_played_and_a_second_player_is_kept_out(
    cli, stand_in, task, out
):
    stand_in.script = [calling("submit_plan", task.reference.optimal_plan), HANG]
    flags = ["eval", "port", *stand_in.flags(), "--task", task.id, "--rollouts", "2", "--concurrency", "1"]
    with subprocess.Popen([sys.executable, "-m", "replan", *flags, "--out", out]) as run:
        try:
            wait_until(lambda: len(stand_in.requests) == 2, "the second episode")
            assert [log.reward for log in RunFolder(out).episodes()] == [1.0]
            assert "(incomplete)" in cli("board", out).out
            assert "Another replan eval" in cli(*flags, "--out", out).error
        finally:
            run.kill()
    stand_in.script = [calling("submit_plan", [])]
    assert cli(*flags, "--out", out, "--json").json["mean_reward"] == 0.5


@pytest.mark.parametrize("missing", ["tasks.jsonl.gz", "run.json"])
def test_a_run_killed_as_it_started_starts_again(cli, out, missing):
    flags = ["eval", "port", "--model", "optimum", "--limit", 2, "--out", out, "--json"]
    cli(*flags)
    shutil.rmtree(out / "episodes")
    for name in {missing, "tasks.jsonl.gz"}:
        (out / name).unlink()
    (out / f".{missing}.draft").mkdir()
    assert cli(*flags).json["episodes"] == 2


def test_a_run_that_finished_nothing_may_be_given_other_settings(play):
    play([Fail(400, "temperature is too high")], "--temperature", 9)
    assert play([calling("submit_plan", [])], "--temperature", 1).json["complete"]


def test_a_folder_of_other_files_is_left_alone(cli, out):
    out.mkdir()
    (out / "tasks.jsonl.gz").write_text("mine")
    assert "holds other files" in cli("eval", "port", "--model", "greedy", "--out", out).error
    assert [path.read_text() for path in out.iterdir()] == ["mine"]


def test_a_run_outlives_its_pack(cli, starters, tmp_path):
    pack, old, new = tmp_path / "pack.jsonl.gz", tmp_path / "old", tmp_path / "new"
    write_pack(pack, starters[0].world, starters[:3])
    greedy = ["eval", "port", "--model", "greedy", "--limit", 2, "--out", old, "--json"]
    mean = cli(*greedy, "--pack", pack).json["mean_reward"]
    (old / "episodes" / "0001-0.json").unlink()
    write_pack(pack, starters[0].world, starters[3:5])

    assert f"--pack {old / 'tasks.jsonl.gz'}" in cli(*greedy, "--pack", pack).error
    assert cli(*greedy, "--pack", old / "tasks.jsonl.gz").status == 0
    cli("eval", "port", "--model", "optimum", "--pack", old / "tasks.jsonl.gz", "--out", new)
    [league] = cli("board", old, new, "--json").json["leagues"]
    assert [row["summary"]["mean_reward"] for row in league["rows"]] == [1.0, mean]


def test_a_run_of_format_1_opens(cli):
    [row] = cli("board", FORMAT_1, "--json").json["leagues"][0]["rows"]
    expected = {"mean_reward": 0.5, "episodes": 2, "errors": 1, "cut_off_replies": 1, "regraded": 0}
    assert expected.items() <= row["summary"].items()
    assert [plan.verdict.legal for plan in Pages([FORMAT_1]).get("0/0-0.json").plans] == [False, True]


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("run.json", lambda _: '{"replan_run": 2}', "Upgrade replan"),
        ("run.json", lambda text: text[:50], "run.json is damaged"),
        ("episodes/0000-0.json", lambda _: "", "Delete it"),
        (
            "episodes/0000-0.json",
            lambda text: text.replace('"rollout": 0', '"rollout": 1'),
            "does not belong",
        ),
    ],
)
def test_a_run_that_cannot_be_read_says_why(cli, out, name, change, words):
    shutil.copytree(FORMAT_1, out)
    (out / name).write_text(change((out / name).read_text()))
    assert words in cli("board", out).error


def test_calibration_writes_the_tasks_with_a_signal_for_eval_to_play(cli, stand_in, starters, tmp_path, out):
    easy, mixed, hopeless = starters[:3]
    plans = [easy.reference.optimal_plan] * 2 + [mixed.reference.optimal_plan, []] + [[], []]
    stand_in.script = [calling("submit_plan", plan) for plan in plans]
    named = [word for task in (easy, mixed, hopeless) for word in ("--task", task.id)]
    flags = ["eval", "port", *stand_in.flags(), *named, "--rollouts", 2, "--concurrency", 1, "--out", out]

    calibration = cli(*flags, "--json").json["calibration"]
    assert [(task["mean"], task["std"]) for task in calibration["tasks"]] == [(1, 0), (0.5, 0.5), (0, 0)]
    assert calibration["tied"] == pytest.approx(2 / 3)
    assert read_task_list(out / "signal.txt") == [mixed.id]
    assert "Groups that tie: 67%" in cli(*flags, "--resume").out
    cli("eval", "port", "--model", "greedy", "--tasks", out / "signal.txt", "--out", tmp_path / "next")
    assert RunFolder(tmp_path / "next").header.tasks == [mixed.id]


def test_a_task_list_reads_the_same_however_it_was_saved(tmp_path):
    path = tmp_path / "ids.txt"
    path.write_bytes(b"\xef\xbb\xbfa-1 \r\n# hard ones\r\n\r\n b-2\ra-1")
    assert read_task_list(path) == ["a-1", "b-2"]
    for content, words in ((b"\n# none\n", "lists no tasks"), ("a-1".encode("utf-16"), "not UTF-8")):
        path.write_bytes(content)
        with pytest.raises(replan.ReplanError, match=words):
            read_task_list(path)

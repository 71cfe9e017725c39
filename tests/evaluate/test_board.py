import json
from statistics import fmean

import pytest

import replan
from replan.episode.policies import played
from replan.evaluate.analysis.calibration import calibrate
from replan.evaluate.analysis.comparison import compare
from replan.evaluate.run.folder import RunFolder
from tests.evaluate.stand_in import Fail, calling
from tests.refusals import refused


@pytest.fixture
def run(cli, tmp_path):
    def make(model, *flags, name=None):
        folder = tmp_path / (name or model)
        assert cli("eval", "port", "--model", model, "--limit", 8, "--out", folder, *flags).status == 0
        return folder

    return make


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def rows(ran):
    return [[(row["rank"], row["name"]) for row in league["rows"]] for league in ran.json["leagues"]]


def test_runs_are_ranked_and_each_is_paired_with_the_next(cli, run):
    empty, best, greedy = run("empty"), run("optimum"), run("greedy")
    ran = cli("board", empty, best, greedy, best, "--json")
    assert rows(ran) == [[(1, "optimum"), (2, "greedy"), (3, "empty")]]

    [league], rewards = ran.json["leagues"], {log.task_id: log.reward for log in RunFolder(greedy).episodes()}
    summary, pair = league["rows"][1]["summary"], league["comparisons"][0]
    for tier, mean in summary["by_tier"].items():
        assert mean == pytest.approx(fmean(rewards[t["id"]] for t in league["tasks"] if t["tier"] == tier))
    assert (summary["legal"], summary["optimal"], summary["unsubmitted"]) == (1.0, 0.0, 0.0)
    assert summary["interval"]["low"] < fmean(rewards.values()) < summary["interval"]["high"]
    assert (pair["wins"], pair["difference"]) == (8, pytest.approx(1 - fmean(rewards.values())))
    assert (
        pair["interval"]["low"] < pair["difference"] < pair["interval"]["high"],
        pair["p_value"] < 0.05,
    ) == (True, True)


def test_equal_runs_tie_but_a_few_tasks_do_not_prove_them_equal(cli, run):
    ran = cli("board", run("greedy", name="a"), run("greedy", name="b"), "--json")
    assert rows(ran) == [[(1, "greedy (a)"), (1, "greedy (b)")]]
    [pair] = ran.json["leagues"][0]["comparisons"]
    assert (pair["difference"], pair["p_value"], pair["ties"]) == (0, 1, 8)
    assert pair["interval"]["low"] < 0 < pair["interval"]["high"]


@pytest.mark.parametrize(
    "flags", [["--reward", "dense"], ["--style", "arena"], ["--max-checks", 1], ["--split", "train"]], ids=str
)
def test_runs_of_another_game_are_ranked_apart(cli, run, flags):
    assert rows(cli("board", run("greedy"), run("optimum", *flags), "--json")) == [
        [(1, "greedy")],
        [(1, "optimum")],
    ]


@pytest.mark.parametrize("field", [{"rules_version": 0}, {"pack_checksum": "0"}], ids=str)
def test_runs_of_another_pack_or_version_are_ranked_apart(cli, run, field):
    old, new = run("greedy"), run("optimum")
    edit(old / "run.json", **field)
    assert len(rows(cli("board", old, new, "--json"))) == 2
    assert ("rules have changed" in cli("board", old, new).out) == ("rules_version" in field)


def test_a_default_that_is_spelled_out_is_the_same_game(cli, run):
    assert len(rows(cli("board", run("greedy"), run("optimum", "--max-checks", 10), "--json"))) == 1


def test_compare_pairs_two_runs_with_different_limits_on_their_common_tasks(cli, run, task):
    greedy = run("greedy")
    common = {*RunFolder(greedy).header.tasks[:2]}
    named = [word for task_id in (*common, task.id) for word in ("--task", task_id)]
    best = run("optimum", "--max-checks", 1, *named)
    pair = cli("board", greedy, best, "--compare", "--json").json
    assert ({task["task_id"] for task in pair["tasks"]}, pair["losses"]) == (common, len(common))
    assert all(task_id in cli("board", greedy, best, "--compare").out for task_id in common)
    assert "same reward" in cli("board", greedy, run("empty", "--reward", "dense"), "--compare").error
    assert "two different runs" in cli("board", greedy, "--compare").error


def test_rewards_come_from_the_plans_and_not_from_the_log(cli, run):
    folder = run("empty")
    edit(folder / "episodes" / "0000-0.json", reward=1.0)
    summary = cli("board", folder, "--json").json["leagues"][0]["rows"][0]["summary"]
    assert (summary["mean_reward"], summary["regraded"]) == (0.0, 1)
    assert "logged reward differs" in cli("board", folder).out


def test_a_run_with_errors_is_marked_and_not_ranked(cli, play, task, out, tmp_path):
    play([calling("submit_plan", task.reference.optimal_plan), Fail(500)], "--rollouts", 2, "--retries", 0)
    cli("eval", "port", "--model", "empty", "--task", task.id, "--out", tmp_path / "empty")
    ran = cli("board", out, tmp_path / "empty", "--json")
    assert rows(ran) == [[(1, "empty"), (None, "stand-in")]]
    assert ran.json["leagues"][0]["rows"][1]["summary"]["mean_reward"] == 1.0  # the error is no 0
    assert "stand-in (incomplete)" in cli("board", out, tmp_path / "empty").out


def test_a_task_weighs_the_same_however_many_of_its_rollouts_finished(play, starters):
    plans = [starters[0].reference.optimal_plan, [], []]
    script = [Fail(500), *(calling("submit_plan", plan) for plan in plans)]
    assert play(script, "--task", starters[1].id, "--rollouts", 2, "--retries", 0).json["mean_reward"] == 0.5


def test_a_name_stays_text_in_markdown_and_on_a_terminal(cli, run):
    folder = run("optimum")
    edit(folder / "run.json", model="a|b\n<img src=x>\x1b[2J")
    _, _, head, _, row = cli("board", folder, "--markdown").out.splitlines()
    assert " ".join(row.split()).startswith(r"| 1 | a\|b \<img src=x\> \[2J | 1.000 |")
    assert row.count(" | ") == head.count(" | ")
    assert "\x1b" not in cli("board", folder).out


def test_the_board_resamples_windows_and_not_tasks(cli, tmp_path):
    cli("eval", "port", "--model", "greedy", "--tier", "standard", "--out", tmp_path / "all")
    pack = RunFolder(tmp_path / "all").pack
    windows = [pack.world.group(task.public) for task in pack]
    crowded = max(windows, key=windows.count)
    named = [
        word for task, w in zip(pack, windows, strict=True) if w == crowded for word in ("--task", task.id)
    ]
    summary = cli("eval", "port", "--model", "greedy", *named, "--out", tmp_path / "one", "--json").json
    assert (summary["tasks"] > 1, summary["groups"], summary["interval"]) == (True, 1, None)


def test_rewards_that_differ_by_a_trifle_tie():
    calibration = calibrate(
        {"poor": [0.2, 0.2004], "useful": [0.2, 0.21], "once": [0.5]}, {"poor", "useful", "once"}
    )
    assert (calibration.signal, calibration.tied) == (["useful"], 0.5)


def test_what_is_no_run_is_refused(cli, tmp_path):
    assert "is not a run" in cli("board", tmp_path).error
    assert "at least one run" in cli("board").error


def test_an_episodes_file_leads_to_its_run(cli, run):
    folder = run("empty")
    assert f"Name its run, {folder}." in cli("board", next(folder.glob("episodes/*.json"))).error


def test_the_board_says_what_the_replanner_column_is(cli, run):
    assert "Replanner: what" in cli("board", run("empty", "--live")).out
    assert "Replanner" not in cli("board", run("empty", name="plain")).out


def test_an_endpoint_that_is_down_is_reported_once_with_what_to_check(cli, stand_in):
    stand_in.script = lambda _: Fail(503)
    ran = cli("eval", "port", *stand_in.flags("openai"), "--limit", 3, "--retries", 0)
    [error] = [line for line in ran.out.splitlines() if line.startswith("Error in")]
    assert (ran.status, "and 2 more" in error, "replan report" in ran.out) == (1, True, False)
    assert f"check that {stand_in.url}" in ran.err


def test_the_shortcuts_stand_on_the_board_and_follow_checks_uses_checks(cli, run):
    folders = [run(name, "--level", 0, "--count", 3) for name in ("follow-checks", "follow-prompt", "greedy")]
    [league] = cli("board", *folders, "--json").json["leagues"]
    assert {row["name"] for row in league["rows"]} == {"follow-checks", "follow-prompt", "greedy"}
    assert "3 level-0 test tasks" in cli("board", *folders).out
    followed = replan.load_run(folders[0])
    assert [score.reward for score in followed.scores] == [
        played(task, "follow-checks").reward for task in followed.pack
    ]
    assert all(row["checks"] for row in followed.rows())


def test_runs_with_code_or_other_code_seconds_are_neither_ranked_nor_compared_together(cli, run):
    flags = {"plain": [], "ten": ["--code"], "one": ["--code", "--code-seconds", 1]}
    plain, ten, one = (run("empty", *more, name=name) for name, more in flags.items())
    assert len(rows(cli("board", plain, ten, one, "--json"))) == 3
    assert "differ in code seconds" not in cli("board", plain, one).out
    for other in (plain, one):
        assert "code seconds" in cli("board", ten, other, "--compare").error


def test_runs_in_different_sandboxes_are_neither_ranked_nor_compared_together(cli, run):
    old, new = (run("empty", "--code", name=name) for name in ("old", "new"))
    edit(old / "run.json", sandbox="guest 0, wasmtime 1.0.0")
    board = cli("board", old, new, "--json").json
    assert len(board["leagues"]) == 2
    assert "differ in sandbox: 'guest 0, wasmtime 1.0.0' for empty (old)" in board["differences"][0]
    with refused("not_comparable"):
        compare(*map(replan.load_run, (old, new)))

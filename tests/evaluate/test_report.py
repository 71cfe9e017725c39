"""`replan report` and `load_run`, on a run whose every episode has a known fate."""

import csv
import json
import math
import shutil
from itertools import combinations
from pathlib import Path
from statistics import fmean

import pandas as pd
import polars as pl
import pytest

import replan
from replan.evaluate.analysis.passes import best_of
from replan.tasks.task_list import read_task_list
from tests.evaluate.stand_in import Fail, Raw, Say, calling

HOSTILE = '=HYPERLINK("x"),\n<script>é'


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture
def run(made, cli, stand_in, starters, tmp_path_factory):
    """Two tasks with four rollouts each, the last of them an error. It is played once."""
    if not made:
        one, other = starters[:2]
        best, poor = one.reference.optimal_plan, replan.policy(one, "one-by-one")
        stand_in.script = [
            *[calling("check_plan", plan) for plan in ("[", best[1:], poor, poor, best)],
            calling("submit_plan", best, text=HOSTILE),
            *[calling("check_plan", best), calling("check_plan", poor), calling("submit_plan", poor)],
            calling("submit_plan", best[1:]),
            *[calling("check_plan", best), *[Say(calls=[("get_situation", {})])] * 5],
            *[Say("Hmm", cut_off=True)] * 6,
            calling("submit_plan", "no plan"),
            calling("submit_plan", [*other.reference.optimal_plan, "junk"]),
            Fail(400),
        ]
        made["run"] = tmp_path_factory.mktemp("report") / "run"
        flags = ["--task", one.id, "--task", other.id, "--rollouts", 4, "--concurrency", 1, "--max-turns", 6]
        cli("eval", "port", *stand_in.flags(), *flags, "--name", "<b>x", "--out", made["run"])
    return made["run"]


def test_the_lost_reward_is_shared_among_its_causes(cli, run, starters):
    [report] = cli("report", run, "--json").json["runs"]
    one, other = starters[:2]
    poor, short = (
        replan.grade(one, plan) for plan in (replan.policy(one, "one-by-one"), one.reference.optimal_plan[1:])
    )
    junk = replan.grade(other, [*other.reference.optimal_plan, "junk"])
    losses = {(loss["kind"], loss["cause"]): loss for loss in report["losses"]}
    costly = sum(loss["lost"] for (kind, _), loss in losses.items() if kind == "costly")
    assert costly == pytest.approx((1 - poor.reward) / 8)
    assert {cause for kind, cause in losses if kind == "costly"} <= {item.term for item in poor.verdict.items}
    assert {
        key: (loss["lost"], loss["example"]["rollout"]) for key, loss in losses.items() if key[0] != "costly"
    } == {
        ("illegal", "missing"): (pytest.approx((1 - short.reward) / 8), 2),
        ("unsubmitted", "turn limit"): (pytest.approx(1 / 8), 3),
        ("malformed", "cut off"): (pytest.approx(1 / 6), 0),
        ("malformed", "unreadable plan"): (pytest.approx(1 / 6), 1),
        ("malformed", "entry problem"): (pytest.approx((1 - junk.reward) / 6), 2),
    }
    assert sum(loss["share"] for loss in losses.values()) == pytest.approx(1)
    for part in (report["summary"] | {"losses": report["losses"]}, *report["slices"]):
        assert part["mean_reward"] + sum(loss["lost"] for loss in part["losses"]) == pytest.approx(1)


def test_the_report_says_how_checks_and_tokens_were_used(cli, run):
    [report] = cli("report", run, "--json").json["runs"]
    expected = {"better": 3, "same": 1, "worse": 1, "passed_over": 1, "left_unsubmitted": 1, "unchecked": 4}
    assert expected.items() <= report["checks"].items()
    assert (report["checks"]["checks"], report["checks"]["passed_over_example"]["rollout"]) == (8 / 7, 1)
    bands = [(band["least"], band["episodes"]) for band in report["tokens"]["bands"]]
    assert (bands, report["tokens"]["median_output"]) == ([(50, 3), (150, 4)], 150)
    tries = {row["k"]: (row["legal"]["mean"], row["optimal"]["mean"]) for row in report["tries"]}
    assert tries == {1: (0.25, 0.125), 2: pytest.approx((5 / 12, 0.25)), 3: (0.5, 0.375)}
    assert report["tries"][0]["best"]["interval"] == pytest.approx(report["summary"]["interval"])


def test_the_terminal_names_an_example_that_can_be_opened(cli, run):
    [line] = [line for line in cli("report", run).out.splitlines() if line.startswith("Never submitted")]
    [path] = [word for word in line.split() if word.endswith(".json")]
    assert json.loads(Path(path).read_text())["end"] == "turn_limit"


def test_best_of_k_is_the_mean_over_every_choice():
    values = [0.3, 0.0, 1.0, 0.3, 0.7, 0.2]
    for k in range(1, 7):
        assert best_of(k, values) == pytest.approx(fmean(map(max, combinations(values, k))))


def test_slices_part_the_tasks_and_two_runs_show_what_changed_both_ways(cli):
    for model in ("empty", "cancel-all"):
        cli("eval", "rail", "--model", model, "--tier", "starter", "--limit", 12, "--out", model)
    report, pack = cli("report", "empty", "cancel-all", "--json").json, replan.load_pack("rail")
    one, other = (
        {s.task_id: s.reward for s in replan.load_run(name).scores} for name in ("empty", "cancel-all")
    )
    slices = report["runs"][0]["slices"]
    assert sum(part["tasks"] for part in slices if part["facet"] == "size") == 12
    kinds = {part["value"]: part["mean_reward"] for part in slices if part["facet"] == "disruption"}
    assert len(kinds) > 1
    for kind, mean in kinds.items():
        assert mean == pytest.approx(
            fmean(one[t] for t in one if kind in pack.world.disruptions(pack[t].public))
        )

    gaps = sorted(one, key=lambda task_id: one[task_id] - other[task_id])
    ahead, behind = (report["changes"][side][0]["task_id"] for side in ("first_ahead", "second_ahead"))
    assert (ahead, behind) == (gaps[-1], gaps[0])
    assert "Where cancel-all is furthest ahead" in cli("report", "empty", "cancel-all").out


def test_a_band_writes_its_tasks_for_eval_to_play(cli, run, starters, out):
    assert "Wrote 1 training task with a mean from 0.2 to 0.8" in cli("report", run, "--band", 0.2, 0.8).err
    assert read_task_list(run / "band.txt") == [starters[0].id]
    cli("eval", "port", "--model", "optimum", "--tasks", run / "band.txt", "--band", 1, 1, "--out", out)
    assert read_task_list(out / "band.txt") == [starters[0].id]


def test_rows_are_taken_as_they_are_and_written_in_three_formats(cli, run):
    rows = replan.load_run(run).rows()
    assert [row["end"] for row in rows] == [log.end for log in replan.load_run(str(run))]
    late_costs = [rows[-1]] * 200 + rows  # polars takes a column's type from its first hundred rows
    assert pl.DataFrame(late_costs)["cost"].fill_nan(None).count() == pd.DataFrame(rows)["cost"].count() == 2
    assert (rows[0]["text"], rows[0]["optimal"], math.isnan(rows[-1]["reward"])) == (HOSTILE, True, True)

    for name in ("rows.CSV", "rows.jsonl", "rows.parquet"):
        assert cli("report", run, "--rows", name).status == 0
    expected = pl.DataFrame(rows).fill_nan(None).to_dicts()
    assert pl.read_parquet("rows.parquet").to_dicts() == expected
    assert [json.loads(line) for line in Path("rows.jsonl").read_bytes().splitlines()] == expected
    with Path("rows.CSV").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["text"] == f"'{HOSTILE}"
    for read in (pd.read_csv, pl.read_csv):
        assert read("rows.CSV")["reward"].mean() == pytest.approx(fmean(row["reward"] for row in rows[:-1]))
    assert ".csv, .jsonl or .parquet" in cli("report", run, "--rows", "rows.xlsx").error


def test_a_run_is_readable_in_a_notebook_and_its_name_stays_text(run):
    loaded = replan.load_run(run)
    page = loaded._repr_html_()
    assert ("&lt;b&gt;x on port" in page, "<b>" in page, ">turn limit" in page) == (True, False, True)
    assert (len(loaded), f"{loaded.summary().mean_reward:.3f}" in page) == (8, True)


def test_a_run_that_has_finished_nothing_is_reported(cli, run, out):
    shutil.copytree(run, out, ignore=shutil.ignore_patterns("episodes"))
    ran = cli("report", out, run, "--rows", "none.parquet")
    assert ("not played 8" in ran.out, "no finished task in common" in ran.out) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([None], "path must be"), (["nowhere"], "not a run"), ([".", "best"], "Unknown reward")],
)
def test_a_wrong_argument_to_load_run_is_named(arguments, words):
    with pytest.raises(replan.ReplanError, match=words):
        replan.load_run(*arguments)


@pytest.mark.parametrize(
    ("reply", "style", "cause"),
    [
        (Say("I would moor ship 0 first."), "tools", "called no tool"),
        (Say(calls=[("dance", {})]), "tools", "unreadable call"),
        (Say("I would moor ship 0 first."), "arena", "unreadable call"),
    ],
)
def test_a_model_that_calls_no_tool_is_told_of_the_arena_style(cli, play, out, reply, style, cause):
    play([reply] * 3, "--max-calls", 3, "--style", style)
    assert replan.load_run(out).rows()[0]["cause"] == cause
    assert ("--style arena" in cli("report", out).out) == (cause == "called no tool")


@pytest.mark.parametrize("counts", [[60], [9000, 9000]], ids=["far too few", "no growth"])
def test_a_shortened_prompt_is_an_error_in_new_runs_and_old(play, task, out, counts):
    said = {"choices": [{"message": {"content": "Eh?"}, "finish_reason": "stop"}]}
    ran = play([Raw(said | {"usage": {"prompt_tokens": count}}) for count in counts])
    assert (ran.status, ran.json["mean_reward"], ran.json["shortened"], ran.json["errors"]) == (1, None, 1, 1)

    path = out / "episodes" / "0000-0.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"end": "turn_limit", "reward": 0, "error": None})
    )
    assert [(row["end"], row["shortened"]) for row in replan.load_run(out).rows()] == [("error", True)]
    assert play([calling("submit_plan", task.reference.optimal_plan)]).json["mean_reward"] == 1


def test_the_report_has_words_where_the_code_has_names(cli, out):
    replan.run_eval("rail", "empty", limit=6, out=out)
    [report], text = cli("report", out, "--json").json["runs"], cli("report", out).out
    assert {loss["cause"]: loss["words"] for loss in report["losses"]}["single_track"] == "single track"
    assert {part["value"]: part["words"] for part in report["slices"]}["closed"] == "closure"
    assert ("single track" in text, "closure" in text) == (True, True)
    assert "_" not in text.replace(str(out), "")

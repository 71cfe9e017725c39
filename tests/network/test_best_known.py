"""A reference that is only the best known plan, and all that shows a score against it."""

import gzip
import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from starlette.testclient import TestClient

import replan
from replan.tasks.pack_file import read_pack, without_answers, write_pack
from replan.viewer import study_app
from replan.viewer.watch import Watch
from replan.worlds import WORLDS
from replan.worlds.network import WORLD
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import calling, standing_in
from tests.network.corridors import convoy, write_json
from tests.network.passing_loop import passing_loop

STORED = Path(__file__).with_name("pack-format-3.jsonl.gz")  # `imported(folder, line=(3, 2))`
RECORD, EQUAL, WORSE = (convoy(3, 2, headway) for headway in (10, 20, 30))


@pytest.fixture
def task():
    return replan.load_pack(STORED)["line"]


def test_a_cheaper_plan_is_a_record_and_no_error(task, caplog):
    grades = [replan.grade(task, plan) for plan in (RECORD, EQUAL, WORSE, "junk")]
    assert [(it.reward == 1, it.record) for it in grades] == [(1, 1), (1, 0), (0, 0), (0, 0)]
    assert not any(it.proven for it in grades)
    assert "best known plan: a record" in grades[0]._repr_html_()
    assert not caplog.records


@pytest.mark.parametrize("bound", [None, 40])
def test_a_plan_below_what_was_proven_is_still_an_error(task, bound, caplog):
    wrong = replan.Task(task.world, task.public, replace(task.reference, bound=bound))
    result = replan.grade(wrong, RECORD)
    assert (result.reward, result.record) == (1, bound is not None)
    assert [it.levelname for it in caplog.records] == ["ERROR"]


def test_only_a_pack_that_needs_it_has_the_format_that_older_readers_refuse(task, tmp_path):
    proven = replan.Task(task.world, task.public, replace(task.reference, bound=None))
    assert write_pack(tmp_path / "proven.gz", WORLD, [proven]).replan_pack == 1
    assert b"bound" not in gzip.decompress((tmp_path / "proven.gz").read_bytes())
    assert write_pack(tmp_path / "shared.gz", WORLD, [without_answers(task)]).replan_pack == 3
    assert read_pack(tmp_path / "shared.gz", WORLDS)["line"].reference.bound == 0


@pytest.mark.parametrize("style", ["tools", "arena"])
def test_an_episode_says_so_at_its_end(task, style):
    episode = replan.Episode(task, style=style)
    assert "best known" not in episode.check(RECORD).text
    answer = episode.submit(RECORD).text
    assert ("best known" in answer, "record" in answer) == (True, True)
    assert episode.grade_fields().items() >= {"reference": "best known", "bound": 0, "record": True}.items()


def test_check_and_tasks_say_so(cli):  # noqa: F811
    asked = ["check", "line", write_json(Path("plan.json"), RECORD), "--pack", STORED]
    assert "Best known 60, bound 0, floor 0.\nThis is a record" in cli(*asked).out
    assert cli(*asked, "--json").json.items() >= {"reference": "best known", "record": True}.items()
    assert "1 (1 best known)" in cli("tasks", "--pack", STORED, "--table").out


def test_explain_claims_no_optimum(task):
    record, equal, worse = (replan.explain(task, plan) for plan in (RECORD, EQUAL, WORSE))
    assert str(record) == "The plan costs 30, which is a record: the best known plan costs 60."
    assert not any(it.proven for it in (equal, *equal.subjects))
    assert "30 more than the best known plan" in str(worse)
    assert "optimum" not in f"{equal} {worse}"
    assert worse.subjects[0].regret > 0


def test_a_run_its_board_and_its_report_name_the_record(cli):  # noqa: F811
    with standing_in() as model:
        model.script = [calling("submit_plan", RECORD)]
        played = cli("eval", "network", "--pack", STORED, "--out", "run", *model.flags())
    for ran in (played, cli("board", "run"), cli("report", "run")):
        said = " ".join(ran.out.split())
        assert "best known plan, not a proven optimum" in said, ran
        assert "Records: line costs 30, against 60." in said
        assert said.count("Optimal") == said.count("Optimal or best known") > 0
        assert said.count("pass@k optimal") == said.count("pass@k optimal or best known")
    [row] = replan.load_run("run").rows()
    assert (row["reward"], row["reference"], row["bound"], row["record"]) == (1, "best known", 0, True)


def test_the_viewer_is_given_the_bound():
    client = TestClient(study_app([replan.load_pack(STORED)]))
    judged = client.post("/api/check/network/line", content=json.dumps(RECORD)).json()
    assert (judged["reward"], judged["optimal_cost"], judged["bound"]) == (1, 60, 0)


def test_the_viewer_marks_its_rows_in_the_task_list_and_in_watch(task):
    watch, proven = Watch(), passing_loop()
    episodes = [replan.Episode(it) for it in (task, proven)]
    for episode in episodes:
        watch.start(episode)
    assert {row.task_id: row.best_known for row in watch.rows()} == {"line": True, proven.id: False}
    [row] = TestClient(study_app([replan.load_pack(STORED)])).get("/api/tasks/network").json()
    assert row["best_known"]
    episodes[0].call("check_plan", RECORD)
    watch.note(episodes[0])
    assert "reaches the best known cost" in watch.page("1").turns[0].reply


def test_large_is_left_out_unless_it_is_named_and_its_scores_say_best_known(tmp_path):
    pack = replan.load_pack("network")
    assert not set(pack.ids("large")) & set(pack.ids())
    run = replan.run_eval("network", "optimum", split="large", limit=1, out=tmp_path / "run")
    assert (run.summary().mean_reward, run.summary().best_known) == (1, 1)

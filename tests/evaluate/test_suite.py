"""`replan eval all`, its result file, and its place among the results that ship."""

import hashlib
import json
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import fmean

import pytest
from msgspec.structs import replace

import replan
from replan.episode.policies import played
from replan.evaluate.analysis.result import SHIPPED, read_result, result_of, shipped_results
from replan.evaluate.analysis.standings import standings
from replan.evaluate.render.pages import Pages
from replan.evaluate.run.resuming import versions
from replan.evaluate.suite.parts import part_of, suite_packs
from replan.sandbox import runtime
from replan.tasks.task_line import encode_task
from tests.evaluate.stand_in import OUTPUT_TOKENS, Fail, calling
from tests.refusals import refused
from tools import results as tool


def ids(**which):
    return [task_id for pack in suite_packs(**which) for task_id in pack.ids()]


@pytest.fixture(scope="module")
def greedy(tmp_path_factory):
    return replan.run_eval("all", "greedy", quick=True, name="mine", out=tmp_path_factory.mktemp("suite"))


def test_the_suite_keeps_its_tasks():
    """Other tasks are another version, and the runs and results of this one must still open."""
    tasks = [task for pack in suite_packs(code=False) for task in pack]
    assert Counter(map(part_of, tasks)) == {"eval": 80, "unseen": 30, "levels": 60, "live": 30}
    assert all(task.held_out for task in tasks)
    assert hashlib.sha256(b"".join(map(encode_task, tasks))).hexdigest()[:16] == "713dc47a9cb0588b"
    assert (
        hashlib.sha256(" ".join(ids(code=False, quick=True)).encode()).hexdigest()[:16] == "f3e47dd671ef78d0"
    )
    assert set(ids(code=False, quick=True)) < set(ids(code=False)) < set(ids(code=True))
    large = suite_packs(code=True)[-1].ids()
    assert hashlib.sha256(" ".join(large).encode()).hexdigest()[:16] == "919dfe68e58ddbb5"


def test_it_ends_with_one_score_and_a_row_for_each_part(greedy):
    summary, rows = greedy.summary(), greedy.rows()
    assert (summary.complete, summary.suite, summary.tasks, len(summary.parts)) == (
        True,
        "quick suite 1",
        31,
        10,
    )
    assert summary.mean_reward == pytest.approx(fmean(row["reward"] for row in rows))
    assert summary.interval.low < summary.mean_reward < summary.interval.high
    for part in summary.parts:
        own = [row for row in rows if (row["part"], row["world"]) == (part.part, part.world)]
        assert part.mean_reward == pytest.approx(fmean(row["reward"] for row in own))
        assert {row["wording"] for row in own} == {"held-out" if part.part == "unseen" else "default"}


def test_board_report_and_viewer_take_it_as_one_run(cli, greedy):
    [report] = cli("report", greedy.folder, "--json").json["runs"]
    assert sum(it["lost"] for it in report["losses"]) == pytest.approx(1 - greedy.summary().mean_reward)
    pages = Pages([greedy.folder])
    [league] = pages.board.leagues
    assert (len(league.rows), {task.world for task in league.tasks}) == (1, {"rail", "port", "network"})
    assert pages.get("0/30-0.json").log.task_id == league.tasks[30].id


def test_a_run_is_ranked_among_the_shipped_results_on_its_own_tasks(cli, greedy):
    [table] = cli("board", greedy.folder, "--json").json["standings"]
    rows = {row["name"]: row for row in table["rows"]}
    assert rows["mine"]["mean_reward"] == pytest.approx(rows["greedy"]["mean_reward"])  # cut from the whole
    assert rows["search"]["rank"] < rows["mine"]["rank"] == rows["greedy"]["rank"] < rows["empty"]["rank"]
    assert rows["mine"]["interval"] == pytest.approx(rows["greedy"]["interval"])
    assert standings([result_of(replan.load_run(greedy.folder, "optimal"))], []) == []


def test_one_command_writes_a_result_that_has_no_plan(cli, greedy, tmp_path):
    cli("report", greedy.folder, "--result", "mine.json")
    assert read_result(tmp_path / "mine.json") == result_of(greedy)
    tasks = json.loads((tmp_path / "mine.json").read_text())["tasks"]
    assert not any(isinstance(value, list | dict) for task in tasks for value in task.values())
    assert "mine (yours)" in cli("board", "mine.json").out
    assert "is not a run" in cli("board", greedy.folder / "run.json").error


@pytest.mark.parametrize("rewards", [[], [85], [-1]])
def test_a_result_with_no_tasks_or_an_impossible_reward_is_not_ranked(tmp_path, rewards):
    result = json.loads((SHIPPED / "empty.json").read_text())
    result["tasks"] = [result["tasks"][0] | {"reward": it} for it in rewards]
    (path := tmp_path / "edited.json").write_text(json.dumps(result))
    with refused("no_run"):
        read_result(path)


def test_a_result_of_the_whole_suite_also_meets_those_of_the_quick_one(greedy):
    tables = standings([read_result(SHIPPED / "empty.json")], [result_of(greedy)])
    assert [(it.tasks, "mine" in [row.name for row in it.rows]) for it in tables] == [
        (200, False),
        (31, True),
    ]


def test_the_shipped_results_are_of_todays_suite():
    results = shipped_results()
    for code in (False, True):
        assert {"empty", "greedy", "search"} <= {it.name for it in results if it.options.code == code}
    for it in results:
        code = it.options.code
        today = versions(suite_packs(code=code), code=code)
        assert (it.pack_checksum, it.rules_version) == (today.pack_checksum, today.rules_version), it.name
        assert it.sandbox == (runtime() if code else None), it.name
        assert [task.id for task in it.tasks] in (ids(code=code), ids(code=code, quick=True)), it.name


@pytest.mark.slow
@pytest.mark.parametrize(
    "result",
    [it for it in shipped_results() if it.kind == "built-in policy"],
    ids=lambda it: it.name + "-code" * it.options.code,
)
def test_a_policy_still_earns_its_shipped_result(result):
    """If not, run tools/results.py. A reward between 0 and 1 is the likeliest to move with the policy."""
    tasks = {task.id: task for pack in suite_packs(code=result.options.code) for task in pack}
    for world in ("rail", "port", "network"):
        own = [it for it in result.tasks if it.world == world and it.part in ("eval", "live")]
        for shipped in sorted(own, key=lambda it: it.reward in (0, 1, None))[:3]:
            assert played(tasks[shipped.id], result.model).reward == pytest.approx(shipped.reward), shipped.id


def test_results_from_different_sandboxes_are_ranked_apart(greedy):
    mine, same, other = (replace(result_of(greedy), name=it, sandbox=it[0]) for it in ("a1", "a2", "b1"))
    tables = standings([mine], [same, other])
    assert [[row.name for row in it.rows] for it in tables] == [["a1", "a2"], ["b1"]]


def test_a_table_says_whose_score_leaves_out_dead_ends(greedy):
    result = result_of(greedy)
    tasks = [replace(it, reward=None, legal=None) if it.part == "live" else it for it in result.tasks]
    [table] = standings([replace(result, tasks=tasks)], [])
    assert "mine: dead ends 4." in table.notes


def test_the_readme_shows_the_results_that_ship():
    shown = [it for it in shipped_results() if not it.options.code]
    assert tool.table(shown) in (tool.ROOT / "README.md").read_text("utf-8")


@pytest.mark.slow
def test_the_tool_plays_a_policy_again_and_reuses_no_finished_run(monkeypatch, tmp_path):
    for name in ("ROOT", "SHIPPED"):
        monkeypatch.setattr(tool, name, tmp_path)
    monkeypatch.setattr(replan, "run_eval", partial(replan.run_eval, quick=True))
    tool.play("empty", code=False)
    assert read_result(tmp_path / "empty.json").name == "empty"
    assert not list(tmp_path.rglob("run.json"))


def test_the_first_formats_of_a_result_and_of_an_agents_run_of_the_suite_open():
    here = Path(__file__).parent
    assert [task.legal for task in read_result(here / "result-format-1.json").tasks] == [1, 1]
    summary = replan.load_run(here / "suite-format-1").summary()
    assert (summary.suite, summary.episodes, summary.unplayed, summary.legal) == ("quick suite 1", 1, 30, 1)


@pytest.mark.parametrize(
    ("world", "options"),
    [
        ("all", {"split": "eval"}),
        ("all", {"limit": 3}),
        ("all", {"wording": "json"}),
        ("all", {"url": "unused"}),
        ("port", {"quick": True}),
    ],
)
def test_the_suite_takes_no_other_choice_of_tasks(world, options, out):
    with refused("clashing_options"):
        replan.run_eval(world, "greedy", out=out, **options)


def test_what_cannot_be_a_whole_result_is_refused(out):
    with refused("live_task"):
        replan.run_eval("all", "optimum", out=out)
    with refused("no_suite"):
        result_of(replan.run_eval("port", "empty", limit=1, out=out))


@pytest.mark.slow
def test_a_model_resumes_it_and_its_tokens_are_counted(cli, stand_in, out):
    command = ["eval", "all", "--quick", *stand_in.flags(), "--out", out, "--retries", 0, "--concurrency", 1]
    stand_in.script = [
        *[calling("submit_plan", "none")] * 29,
        calling("check_plan", []),
        Fail(500),
        Fail(500),
    ]
    assert "Incomplete: errors 2" in cli(*command).out
    assert "incomplete" in cli("report", out, "--result", "no.json").error

    stand_in.script = [calling("submit_plan", "none")] * 2
    ran = cli(*command)
    assert (ran.status, "Score: 0.000" in ran.out, f"{31 * OUTPUT_TOKENS:,} out" in ran.out) == (
        0,
        True,
        True,
    )
    assert "is finished" in cli(*command).error


@pytest.mark.slow
def test_the_quick_suite_grows_into_the_whole(out):
    replan.run_eval("all", "empty", quick=True, out=out)
    whole = replan.run_eval("all", "empty", out=out)
    assert (whole.reused.total(), whole.summary().suite) == (31, "suite 1")
    assert result_of(whole).tasks == read_result(SHIPPED / "empty.json").tasks


@pytest.mark.slow
def test_an_outside_agent_plays_it(cli, out):
    cli("play", "all", "--quick", "--out", out)
    place = ids(code=False).index
    unseen = next(pack for pack in suite_packs(code=False, quick=True) if "unseen" in pack.counts)
    task = next(iter(unseen))
    number = 1 + sorted(ids(code=False, quick=True), key=place).index(task.id)
    assert replan.Episode(task, wording="held-out").prompt in cli("play", out, "--number", number).out
    cli("play", out, "--number", number, "submit_plan", json.dumps(task.reference.optimal_plan))
    summary = replan.load_run(out).summary()
    assert (summary.by_tier, summary.unplayed) == ({"unseen": 1}, 30)


@pytest.mark.slow
def test_the_levels_that_ship_are_those_of_their_ids_without_a_plan():
    for pack in suite_packs(code=False):
        if part_of(task := pack[pack.ids()[4]]) == "levels":
            made = replan.load_pack(pack.world.name)[task.id]
            assert (task.public, task.costs) == (made.public, made.costs)
            assert not any(it.reference.optimal_plan for it in pack)

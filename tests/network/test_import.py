"""`replan import network`."""

import gzip
import json
from pathlib import Path

import pytest

import replan
from replan.tasks import importing
from replan.worlds.network.tasks.importer import Displib
from tests.command_line import cli  # noqa: F401
from tests.network.corridors import convoy, corridor, write_json
from tests.refusals import refused


@pytest.fixture
def run(cli):  # noqa: F811
    Path("solutions").mkdir()
    return lambda *words: cli("import", "network", *words, "--solutions", "solutions", "--out", "pack.gz")


def solved(name, solution=None, headway=10):
    write_json(Path("solutions", f"{solution or name}.json"), convoy(3, 2, headway))
    return write_json(Path(f"{name}.json"), corridor(3, 2))


def costs():
    return {task.id: task.reference.optimal_cost for task in replan.load_pack("pack.gz")}


def test_a_problem_is_kept_unchanged_and_held_out_under_its_files_name(run):
    problem = solved("line_1.v2")
    packed = Path("line_1.v2.json.gz")
    packed.write_bytes(gzip.compress(problem.read_text().encode("utf-16")))
    assert run(packed, "--json").json["references"] == {"best known, from a solution": 1}
    [task] = replan.load_pack("pack.gz")
    assert (task.id, task.held_out, task.public.gap_k) == ("line_1.v2", True, 10)
    assert {"trains": task.public.trains, "objective": task.public.objective} == corridor(3, 2)
    assert (task.reference.optimal_cost, task.reference.bound) == (30, 0)
    assert replan.grade(task, task.reference.optimal_plan).cost == 30


def test_each_problem_gets_its_own_cheapest_solution(run):
    problems = [
        solved("a_1", "a_1_some-team", 20),
        solved("a_10", "a_10_v7", 11),
        solved("displib_b", "displib_solution_b", 12),
    ]
    solved("a_1", "a_1_other_team", 15)
    solved("a_1_2", "a_1_2_team", 10)  # of a problem that is not imported
    write_json(Path("solutions/a_1_wrong.json"), convoy(3, 2, headway=1))
    ran = run(*problems)
    assert (ran.status, "a_1_wrong.json is illegal" in ran.err) == (0, True)
    assert costs() == {"a_1": 45, "a_10": 33, "displib_b": 36}


def test_a_problem_with_no_solution_is_solved(run):
    ran = run(write_json(Path("alone.json"), corridor(3, 2)), "--split", "train", "--json")
    assert ran.json["references"] == {"proven, solved here": 1}
    pack = replan.load_pack("pack.gz")
    assert (costs(), pack.counts, pack.manifest.replan_pack) == ({"alone": 30}, {"train": 1}, 1)


@pytest.mark.parametrize(
    "change",
    [
        {"min_duration": -1},
        {"min_duration": 1.5},
        {"start_lb": "7"},
        {"start_ub": 10**30},
        {"min_durations": 5},
        {"resources": [{"resource": 7}]},
        {"resources": [{"resource": "r", "release": 7}]},
        {"resources": None},
        {"successors": []},
        {"successors": [1]},
        {"successors": [3, 9]},
    ],
    ids=str,
)
def test_a_fault_is_named_by_train_and_operation(change):
    problem = corridor(3, 2)
    problem["trains"][1][2] |= change
    with refused("bad_problem", "train 1, operation 2"):
        Displib().task(problem, "bad", "eval")


@pytest.mark.parametrize("change", [{"operation": 9}, {"coeff": -1}, {"type": "other"}, {"coef": 1}], ids=str)
def test_a_fault_in_the_objective_is_named_too(change):
    problem = corridor(3, 2)
    problem["objective"][1] |= change
    with refused("bad_problem", f"train 1, operation {problem['objective'][1]['operation']}"):
        Displib().task(problem, "bad", "eval")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is not JSON"),
        ("[" * 100_000, "is not JSON"),
        ("[]", '"trains" and "objective"'),
        ('{"trains": [7], "objective": []}', "train 0 is 7"),
        ('{"trains": [[7]], "objective": []}', "train 0, operation 0"),
        ('{"trains": [], "objective": []}', "no trains"),
        ('{"events": []}', "is a solution"),
        (json.dumps({"trains": [[0] * 100_001], "objective": []}), "100,000 operations"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_one_line_and_no_pack(run, text, said):
    Path("bad.json").write_text(text)
    error = run("bad.json").error
    assert ("bad.json" in error, said in error, Path("pack.gz").exists()) == (True, True, False)


def test_numbers_that_would_overflow_the_solver_are_refused():
    problem = corridor(3, 2)
    problem["trains"][0][1]["start_lb"] = 1_700_000_000
    assert Displib().task(problem, "in_unix_time", "eval").trains == problem["trains"]
    problem["objective"][0]["coeff"] = 10**10
    with refused("too_large"):
        Displib().task(problem, "dear", "eval")


def test_a_file_past_the_limit_is_refused_unread(run):
    with Path("huge.json").open("wb") as file:
        file.truncate(10**10)
    assert "at most 32 MB" in run("huge.json").error


def test_bad_files_lose_none_of_the_others(run):
    ran = run("absent.json", solved("illegal", headway=9), solved("good"))
    assert (ran.status, costs()) == (1, {"good": 30})
    assert "illegal.json is illegal" in ran.err
    assert ran.err.endswith("without absent, illegal.\n")


def test_an_interrupt_keeps_what_was_imported(run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(importing, "solve_within", interrupted)
    ran = run(solved("first"), write_json(Path("slow.json"), corridor(3, 2)))
    assert (ran.status, costs()) == (1, {"first": 30})


def test_nothing_is_replaced_and_no_two_files_share_an_id(run):
    assert "both have the id" in run(solved("a"), "solutions/a.json").error
    assert run("a.json").status == 0
    assert "already exists" in run(solved("b")).error
    assert costs() == {"a": 30}


def test_the_import_and_a_forgotten_pack_both_say_what_to_type(run, cli):  # noqa: F811
    advice = run(solved("line")).out.rpartition("as in: replan ")[2]
    assert "line" in cli(*advice.split()).out.split()
    for task in ("line", "line.json"):
        assert "--pack" in cli("check", task, "solutions/line.json").error
    assert "Reward 1.0" in cli("check", "line", "solutions/line.json", "--pack", "pack.gz").out

"""What a build keeps, drops and says, and what it takes from its journal."""

import json
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

import replan
from replan.cli import app
from replan.core.solving import Solution
from replan.grading.solve import SolverMismatchError
from replan.tasks.build import Recipe, build
from replan.tasks.build.journal import Journal
from replan.tasks.build.overlap import problem_digest
from replan.tasks.build.proof import Job, prove
from replan.tasks.build.shortlist import EASIER, REPEATED
from replan.tasks.cache import code_digest
from replan.tasks.pipeline import UNPROVEN
from tests.build.watched import WORLD, solves
from tests.refusals import refused

RECIPE = Recipe("watched", train=12, eval=6, starter=4)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "pack.jsonl.gz"


def log_of(out):
    return [json.loads(line) for line in Path(f"{out}.log").read_text().splitlines()]


def new_proofs(recipe, out):
    before = len(solves(out.parent))
    build(recipe, out, workers=1)
    return len(solves(out.parent)) - before


def test_sizes_are_exact_and_strata_that_run_dry_are_made_up_for(out):
    manifest = build(RECIPE, out, workers=1)
    pack = replan.load_pack(out)
    assert pack.counts == {"train": 12, "eval": 6, "starter": 4}
    assert Counter(pack[task_id].tier for task_id in pack.ids("train")) == {"quiet": 6, "busy": 6}
    assert manifest.build["warnings"] == [
        "In train, barren ran dry at 0 tasks (dropped: 200 x nothing to draw).",
        f"In train, single ran dry at 0 tasks (dropped: 1 x {REPEATED}).",
    ]
    assert all(replan.grade(task, task.reference.optimal_plan).reward == 1.0 for task in pack)


def test_the_log_and_the_manifest_account_for_every_candidate(out):
    figures = build(RECIPE, out, workers=1).build
    log = log_of(out)
    assert {line["task_id"] for line in log if not line["dropped"]} == set(replan.load_pack(out).ids())
    assert Counter(line["dropped"] for line in log if line["dropped"]) == figures["dropped"]
    assert {UNPROVEN, REPEATED, EASIER, "greedy is good enough", "nothing to draw"} <= set(figures["dropped"])
    assert figures["candidates"] == len(log)
    assert all(line["task_id"].startswith("clinic-3-") for line in log if line["dropped"] == UNPROVEN)


def test_no_proof_is_made_twice_or_in_vain(out):
    build(RECIPE, out, workers=1)
    solved = [task_id for _, task_id in solves(out.parent)]
    assert len(solved) == len(set(solved))
    assert set(solved) <= {line["task_id"] for line in log_of(out)}


def test_no_two_tasks_are_the_same_problem_even_when_the_record_runs_out(out):
    manifest = build(Recipe("watched", train=0, eval=0), out, workers=1)
    problems = [(task.public.week, task.public.patients, task.public.down) for task in replan.load_pack(out)]
    assert 0 < len(problems) == len(set(problems)) < 200
    assert manifest.build["warnings"][0].startswith(
        f"The record gives {len(problems)} starter tasks, not 200"
    )


def test_another_cause_does_not_make_another_problem_but_another_minute_does():
    task = replan.load_pack("rail")["lwgn-2025-01-07-0703-real"].public
    first, *rest = task.closures

    def digest(**changes):
        return problem_digest(structs.replace(task, closures=(structs.replace(first, **changes), *rest)))

    assert digest() == digest(cause="a swan") != digest(end=first.end + 1)


def test_eval_is_the_harder_half_of_each_stratum_with_the_fixed_tasks(out):
    manifest = build(replace(RECIPE, eval=9), out, workers=1)
    pool = [line for line in log_of(out) if line["split"] == "eval" and line["dropped"] in (None, EASIER)]
    assert len(pool) == manifest.build["eval_pool"] == 18
    assert "clinic-5-starter-900" in replan.load_pack(out).ids("eval")
    for stratum in ("quiet", "busy"):
        excess = {None: [], EASIER: []}
        for line in (line for line in pool if line["stratum"] == stratum):
            excess[line["dropped"]].append(line["optimal_cost"] - line["floor_cost"])
        assert len(excess[None]) == 4
        assert min(excess[None]) >= max(excess[EASIER])


def test_eval_comes_from_the_held_out_weeks_and_nothing_else_does(out):
    build(replace(RECIPE, eval=3, held_out=(5, 6, 7, 8)), out, workers=1)
    assert all((task.public.week in (5, 6, 7, 8)) == (task.split == "eval") for task in replan.load_pack(out))


def test_a_size_that_cannot_be_met_names_the_one_that_can(out):
    with refused("too_few", REPEATED) as caught:
        build(replace(RECIPE, eval=50), out, workers=1)
    assert not out.exists()
    most = int(str(caught.value).split("--eval ")[1].split(":")[0])
    assert new_proofs(replace(RECIPE, eval=most), out) == 0
    assert replan.load_pack(out).counts["eval"] == most


def test_a_build_that_proves_nothing_ends_soon_and_writes_no_pack(out):
    with refused("too_few", UNPROVEN):
        build(Recipe("watched", train=5, eval=0, starter=0, seconds=0.5), out, workers=1)
    assert len(solves(out.parent)) < 60
    assert not out.exists()


def test_the_recorded_command_builds_the_same_bytes_anywhere(out, tmp_path, capsys):
    manifest = build(replace(RECIPE, held_out=(20, 5, 10, 15, 16, 17), eval=3), out, workers=1)
    other = tmp_path / "elsewhere" / "other.gz"
    words = [*shlex.split(manifest.command)[1:], "--out", str(other), "--workers", "1", "--json"]
    app(words, result_action="return_value")
    assert other.read_bytes() == out.read_bytes()
    assert json.loads(capsys.readouterr().out)["counts"] == manifest.counts


def test_a_record_is_recorded_by_its_name_alone(tmp_path):
    assert "--record 'my line' " in Recipe("rail", record=tmp_path / "my line").command


def test_a_larger_build_reuses_the_proofs_and_gives_the_bytes_of_a_fresh_one(out, tmp_path):
    larger = replace(RECIPE, train=16)
    first, more = new_proofs(RECIPE, out), new_proofs(larger, out)
    assert first + more == new_proofs(larger, tmp_path / "fresh.gz")
    assert out.read_bytes() == (tmp_path / "fresh.gz").read_bytes()


def test_proofs_are_not_reused_under_another_limit_or_other_rules(out, monkeypatch, request):
    proofs = new_proofs(RECIPE, out)
    assert new_proofs(RECIPE, out) == 0
    assert new_proofs(replace(RECIPE, seconds=61), out) == proofs
    monkeypatch.setattr(WORLD, "rules_version", 2)
    code_digest.cache_clear()
    request.addfinalizer(code_digest.cache_clear)
    assert new_proofs(RECIPE, out) == proofs


def test_a_line_that_was_cut_short_costs_one_proof(out):
    build(RECIPE, out, workers=1)
    journal, whole = Path(f"{out}.journal"), out.read_bytes()
    journal.write_bytes(journal.read_bytes()[:-20])
    assert [new_proofs(RECIPE, out), new_proofs(RECIPE, out)] == [1, 0]
    assert out.read_bytes() == whole


def test_a_journal_of_format_1_opens():
    journal = Journal(Path(__file__).with_name("format-1.journal"))
    assert journal.get("a").reference.optimal_plan == [{"patient": 0, "start": 5}]
    assert journal.get("a").rewards == {"greedy": 0.5}
    assert journal.get("b").failure == "no legal plan"


@pytest.mark.parametrize(
    ("text", "code"), [('{"replan_journal":2}', "newer_format"), ("Dear diary", "not_a_journal")]
)
def test_a_file_that_is_no_journal_of_ours_is_refused_and_left_alone(out, text, code):
    journal = Path(f"{out}.journal")
    journal.write_text(text)
    with refused(code):
        build(RECIPE, out, workers=1)
    assert journal.read_text() == text


def test_a_worker_with_other_code_refuses():
    with refused("other_code"):
        prove(Job("watched", "id", b"{}", RECIPE.limits, "another digest"))


def test_a_policy_that_beats_the_proof_stops_the_build(out, monkeypatch):
    def poor(task, limits):
        plan = [entry | {"start": entry["start"] + 999} for entry in WORLD.policies["greedy"](task)]
        cost = WORLD.simulate(task, plan).cost
        return Solution(plan, cost, bound=cost, floor=0)

    monkeypatch.setattr(WORLD, "solve", poor)
    with pytest.raises(SolverMismatchError, match="greedy costs"):
        build(RECIPE, out, workers=1)

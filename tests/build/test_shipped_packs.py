"""The packs that ship are whole, proven, kept apart by split, and as the docs describe them."""

from collections import Counter
from datetime import date, timedelta
from itertools import islice
from statistics import fmean

import msgspec
import pytest

import replan
from replan.core.solving import Limits
from replan.grading.solve import solve_within
from replan.worlds.rail.tasks.record import read_record

LEAST_TRAIN = {"rail": 1000, "port": 1050}
MAIN_TIERS = {
    "rail": {"real", "blockage", "loop", "compound"},
    "port": {"standard", "busy", "storm", "extreme"},
}
HELD_OUT = {"rail": {4, 7, 11, 17, 22, 25}, "port": {5, 6, 7, 10, 15, 16, 17, 35, 36, 37}}
LABELS = {"task_id", "split", "difficulty", "notices", "day", "cause", "label", "name", "real", "call"}


@pytest.fixture(scope="module", params=["rail", "port"])
def pack(request):
    return replan.load_pack(request.param)


def public(pack, *splits):
    return [pack[task_id].public for split in splits for task_id in pack.ids(split)]


def weeks(world, task):
    """The ISO weeks that a task's window touches."""
    if world == "rail":
        return {date.fromisoformat(task.day).isocalendar().week}
    first, days = date.fromisoformat(task.week_start_utc[:10]), int(task.task_id.split("-")[-3].rstrip("d"))
    return {(first + timedelta(day)).isocalendar().week for day in range(days)}


def unlabelled(value):
    if isinstance(value, dict):
        return {key: unlabelled(it) for key, it in value.items() if key not in LABELS}
    return (
        [unlabelled(it) for it in value]
        if value and type(value) is tuple and type(value[0]) is dict
        else value
    )


def test_counts_and_tiers(pack):
    name = pack.world.name
    assert pack.counts == pack.manifest.counts
    assert pack.counts["train"] >= LEAST_TRAIN[name]
    assert (pack.counts["eval"], pack.counts["starter"]) == (100, 200)
    tiers = {split: {task.difficulty for task in public(pack, split)} for split in pack.counts}
    assert tiers == {"train": MAIN_TIERS[name], "eval": MAIN_TIERS[name], "starter": {"starter"}}


def test_the_manifest_has_todays_rules_the_sources_and_the_command(pack):
    assert pack.manifest.rules_version == pack.world.rules_version
    assert list(pack.manifest.sources) == list(pack.world.drawer(None, None).sources) != []
    assert pack.manifest.command.startswith(f"replan build {pack.world.name} ")
    assert pack.manifest.build["warnings"] == []


def test_every_reference_replays_to_its_cost(pack):
    for task in pack:
        graded = replan.grade(task, task.reference.optimal_plan)
        assert (graded.cost, graded.reward) == (task.reference.optimal_cost, 1.0), task.id


@pytest.mark.parametrize("split", ["train", "eval", "starter"])
def test_a_sample_is_proven_again(pack, split):
    task = pack.pick(split=split, seed=1)
    best = solve_within(replan.Task(pack.world, task.public), Limits(120, repeatable=True))
    assert best.proven
    assert (best.cost, best.floor) == (task.reference.optimal_cost, task.reference.floor_cost)


def test_few_candidates_were_dropped_for_want_of_a_proof(pack):
    figures = pack.manifest.build
    assert figures["solved"] >= len(pack)
    assert figures["unproven"] <= 0.03 * figures["solved"]


def test_eval_is_half_of_its_pool(pack):
    assert pack.manifest.build["eval_pool"] >= 2 * pack.counts["eval"]


def test_eval_lies_in_the_held_out_weeks_and_nothing_else_touches_them(pack):
    name = pack.world.name
    assert all(weeks(name, task) <= HELD_OUT[name] for task in public(pack, "eval"))
    assert all(weeks(name, task).isdisjoint(HELD_OUT[name]) for task in public(pack, "train", "starter"))


def test_eval_has_most_of_its_days_or_windows(pack):
    def stretch(task_id):
        return task_id.rsplit("-", 2)[0] if pack.world.name == "port" else task_id[:15]

    drawer = pack.world.drawer(None, None)
    offered = {stretch(i) for it in drawer.strata("eval") for i in islice(drawer.candidates("eval", it), 200)}
    assert len(offered & set(map(stretch, pack.ids("eval")))) > len(offered) / 2


def test_no_two_tasks_are_the_same_problem_under_other_names(pack):
    problems = {msgspec.json.encode(unlabelled(msgspec.to_builtins(task.public))) for task in pack}
    assert len(problems) == len(pack)


def test_the_docs_give_this_packs_figures(pack, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    for manifest in (pack.for_split(split).manifest for split in pack.splits):
        assert f"| `{manifest.command}` | {manifest.build['solved']} | {manifest.build['unproven']} |" in page
    tasks = [pack[task_id] for task_id in pack.ids("eval")]
    plans = [(task, replan.policy(task, "greedy")) for task in tasks]
    means = (
        fmean(replan.grade(*it, name).reward for it in plans) for name in ("standard", "dense", "repaired")
    )
    assert " | ".join(f"{mean:.3f}" for mean in means) in page


def test_the_packs_add_at_most_8_mb():
    assert sum(replan.load_pack(name).world.pack_path.stat().st_size for name in LEAST_TRAIN) <= 8_000_000


def test_rail_uses_every_train_day_and_every_real_disruption():
    pack, moments = replan.load_pack("rail"), read_record(None).moments
    days = {str(moment.day) for moment in moments if moment.week not in HELD_OUT["rail"]}
    assert {task.day for task in public(pack, "train")} == days
    assert {task.day for task in public(pack, "starter")} <= days
    assert (len(pack.ids("train", "real")), len(pack.ids("eval", "real"))) == (4, 4)


def test_rail_greedy_is_legal_on_nine_tasks_in_ten():
    pack = replan.load_pack("rail")
    greedy = pack.world.policies["greedy"]
    assert sum(replan.grade(task, greedy(task.public)).legal for task in pack) >= 0.9 * len(pack)


def test_port_train_is_even_over_tiers_and_quays_and_reaches_80_ships():
    tasks = public(replan.load_pack("port"), "train")
    counts = Counter((task.quay, task.difficulty) for task in tasks)
    assert len(counts) == 8
    assert max(counts.values()) - min(counts.values()) <= 1
    assert max(len(task.ships) for task in tasks) >= 80


def test_no_port_call_is_planned_in_both_eval_and_another_split():
    pack = replan.load_pack("port")
    held_out = {ship.call for task in public(pack, "eval") for ship in task.ships}
    others = {ship.call for task in public(pack, "train", "starter") for ship in task.ships}
    assert len(held_out) > 100
    assert held_out.isdisjoint(others)

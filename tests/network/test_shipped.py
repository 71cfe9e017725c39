"""The network's pack is whole, proven and kept apart by split, and its build command works."""

from collections import Counter

import pytest

import replan
from replan.core.drawer import DroppedError
from replan.core.generation import keep_to_side
from replan.tasks.build import Recipe, build
from replan.worlds.network import WORLD
from tests.refusals import refused

LEVELS = {"starter": range(3), "train": range(3, 9), "eval": range(5, 10)}


@pytest.fixture(scope="module")
def pack():
    return replan.load_pack("network")


def tasks_of(pack, *splits):
    return [pack[task_id] for split in splits or LEVELS for task_id in pack.ids(split)]


def test_the_splits_have_their_sizes_and_are_spread_evenly_over_their_levels(pack):
    assert pack.manifest.counts == {"train": 500, "eval": 100, "starter": 200}
    assert pack.manifest.command == "replan build network --train 500 --eval 100 --starter 200 --seconds 60"
    for split, levels in LEVELS.items():
        tiers = Counter(task.tier for task in tasks_of(pack, split))
        assert set(tiers) == {f"level-{level}" for level in levels}
        assert max(tiers.values()) - min(tiers.values()) <= 1


def test_every_reference_is_proven_and_gets_its_cost_and_doing_nothing_is_illegal(pack):
    for task in tasks_of(pack):
        assert task.reference.proven
        assert replan.grade(task, task.reference.optimal_plan).cost == task.reference.optimal_cost
        assert not WORLD.simulate(task.public, []).legal


def test_eval_is_on_the_side_that_no_training_task_can_be_on(pack):
    for task in tasks_of(pack):
        with pytest.raises(DroppedError):
            keep_to_side(WORLD.generator().fingerprint(task.public), test=not task.held_out)


@pytest.mark.slow
def test_tasks_are_drawn_and_proven_again_from_their_ids(pack):
    drawer = WORLD.drawer(None, None)
    for task in tasks_of(pack)[::89]:
        assert drawer.draw(task.id) == task.public
        assert replan.solve(task).cost == task.reference.optimal_cost


@pytest.mark.slow
def test_large_has_thirty_held_out_tasks_whose_references_get_their_costs(pack):
    tasks = tasks_of(pack, "large")
    assert len(tasks) == 30
    for task in tasks:
        best = task.reference
        assert 30 <= WORLD.size(task.public) <= 400
        assert (task.held_out, best.proven) == (True, False)
        assert best.least_cost < replan.grade(task, best.optimal_plan).cost == best.optimal_cost
        with refused("too_long"):
            replan.Episode(task)


def test_a_record_or_held_out_weeks_are_refused(tmp_path):
    for options in {"record": tmp_path}, {"held_out": (3,)}:
        with refused("clashing_options"):
            build(Recipe("network", **options), tmp_path / "pack.jsonl.gz")


@pytest.mark.slow
def test_a_large_task_gets_a_best_known_reference_and_is_not_searched_twice(tmp_path):
    recipe, out, proofs = Recipe("network", large=1, seconds=1, seed=1), tmp_path / "large.jsonl.gz", []
    for _ in range(2):
        build(recipe, out, workers=1, progress=lambda status: proofs.append(status.proofs))
    assert (max(proofs), proofs[-1]) == (1, 0)
    [task] = tasks_of(replan.load_pack(out), "large")
    assert task.held_out
    assert task.reference.floor_cost <= task.reference.bound < task.reference.optimal_cost
    assert replan.grade(task, task.reference.optimal_plan).reward == 1

"""An invented network is what its level says, needs a decision, and stays the same for its id."""

import subprocess
import sys
from functools import cache
from itertools import product
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

import replan
from replan.core.dice import Dice
from replan.core.generation import attempts
from replan.episode.policies import played
from replan.worlds.network import WORLD
from replan.worlds.network.model.simulator import judge
from replan.worlds.network.tasks.generator import GENERATOR
from replan.worlds.network.tasks.generator.traffic import Traffic, in_turn
from tests.generate import cheap, pins
from tests.generate.checkers import cross_check
from tests.generate.made import made
from tests.tokens import count_tokens

SHORTCUTS = "follow-prompt", "follow-checks"
PINNED = {
    "level-0": "4ece8ddd364df4e6",
    "level-1": "c4462ca545417f26",
    "level-2": "eaac724f37a10d96",
    "level-3": "7dd40a45f671b265",
    "level-4": "ab4da8d36855eed8",
    "level-5": "e87a1e9ab098c792",
    "level-6": "51f6890b2a3cd0ec",
    "level-7": "82db6f5e77316b5c",
    "level-8": "23ab25b603354835",
    "level-9": "72640964860cf7aa",
    "large": "d7cf63c9d48aa580",
}
LEVELS = [pytest.param(level, marks=[pytest.mark.slow] * (level >= 7)) for level in range(10)]


@cache
def task_at(level, seed=0):
    return made(f"network-g1-level-{level}-seed-{seed}")


def operations(task):
    return [operation for train in task.fleet for operation in train.operations]


@pytest.mark.parametrize("level", LEVELS)
def test_an_id_gives_the_task_that_it_always_gave(level):
    assert pins.of_task(task_at(level)) == PINNED[f"level-{level}"]


def test_a_large_task_is_drafted_as_it_always_was_and_can_be_made_legal():
    task = next(attempts(GENERATOR, "large", "network-g1-large-3", test=True))
    assert pins.digest(task) == PINNED["large"]
    assert 30 <= len(task.trains) <= 400
    assert len(WORLD.simulate(task, []).violations) > len(task.trains)
    assert judge(task, [trip.journey for trip in in_turn(task.fleet)]).legal


@pytest.mark.slow
def test_a_process_with_other_hashes_makes_the_same_task(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    code = "import replan, tests.generate.pins as it; print(it.of_task(replan.generate('network', 6, 0)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == PINNED["level-6"]


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_the_size_that_it_says_a_short_prompt_and_no_legal_empty_plan(level):
    task = task_at(level)
    sizes = [int(size) for size in replan.levels("network")[level].description.split()[0].split("-")]
    assert sizes[0] <= len(task.public.trains) <= sizes[-1]
    assert not replan.grade(task, []).legal
    assert count_tokens(replan.Episode(task).prompt) <= (4000 if level else 700)


def test_the_middle_levels_have_platforms_out_of_reach_crossings_and_long_trains():
    hub = task_at(4).public
    centre = next(it.name[:-1] for it in operations(hub) if it.name.endswith("3"))
    reached = {frozenset(it.name for it in own.operations if it.name[:-1] == centre) for own in hub.fleet}
    assert len(reached) > 1
    assert any("crossing" in name for it in operations(task_at(5).public) for name in it.resources)
    freight = [train for train in task_at(6).public.fleet if train.name.startswith("F")]
    assert any(len(it.resources) == 2 and it.name[-1].isdigit() for own in freight for it in own.operations)


@pytest.mark.slow
def test_the_notices_are_true_of_the_operations():
    task = task_at(7).public
    late, out, _, closed = (notice.rstrip(".").split() for notice in task.notices)
    assert task.train_by_name[late[0]].operations[0].earliest == int(late[-1])
    assert out[1] not in {it.name for it in operations(task)}
    assert {it.earliest for it in operations(task) if it.name.split(".")[0] == closed[0]} == {int(closed[-1])}


@pytest.mark.parametrize("level", [1, 3, 6])
def test_the_screens_plans_are_legal_and_its_first_conflict_is_the_checks(level):
    task, dice = task_at(level).public, Dice("decisions")
    traffic = Traffic.left_alone(task.fleet)
    verdict = WORLD.simulate(task, [])
    assert [trip.journey for trip in traffic.trips] == list(verdict.journeys)
    assert min(traffic.conflicts).time == verdict.violations[0].first
    plans = [trips for _ in range(10) if (trips := traffic.settled(lambda now: dice.choice(now.conflict)))]
    assert len(plans) > 5
    for trips in plans:
        assert judge(task, [trip.journey for trip in trips]).legal


@pytest.mark.parametrize(
    ("level", "seeds", "bound"),
    [(1, 4, 0.45), (3, 3, 0.25), pytest.param(0, 120, 0.65, marks=pytest.mark.slow)],
)
def test_no_rule_of_thumb_passes_its_levels_bound(level, seeds, bound):
    rules = list(cheap.rules("network").values())[::-7]
    rewards = [
        [*cheap.rewards(task, rules), *(played(task, it, "repaired").reward for it in SHORTCUTS)]
        for task in (task_at(level, seed) for seed in range(seeds))
    ]
    assert max(map(fmean, zip(*rewards, strict=True))) <= bound


def test_at_level_0_copying_the_checks_is_legal_and_either_right_or_far_off():
    grades = [played(task_at(0, seed), "follow-checks", "repaired").grade for seed in range(8)]
    assert all(grade.legal for grade in grades)
    assert {grade.reward == 1 for grade in grades} == {True, False}
    assert all(grade.reward == 1 or grade.reward < 0.09 for grade in grades)


@pytest.mark.slow
def test_at_level_0_no_threshold_on_the_weights_passes_the_bound():
    """The first train to meet waits on one side of the threshold, and the second on the other."""
    tasks = [task_at(0, seed) for seed in range(300)]
    rules = [cheap.rules("network")[f"{way} named, then least due: gives way"] for way in cheap.SIGNS]
    rewards = [list(cheap.rewards(task, rules)) for task in tasks]
    pairs = [cheap.cues(task)["weight"] for task in tasks]
    for weights in zip(*((one, other, one / other) for one, other in pairs), strict=True):
        for limit, side in product(set(weights), (False, True)):
            earned = (pair[(it > limit) == side] for it, pair in zip(weights, rewards, strict=True))
            assert fmean(earned) <= 0.65


@pytest.mark.parametrize("level", LEVELS)
def test_a_lazy_legal_plan_scores_under_the_optimum_with_one_slip(level):
    task = task_at(level)
    lazy = [
        replan.grade(task, plan(task.public), "repaired") for plan in cheap.lazy_policies("network").values()
    ]
    assert all(grade.legal and grade.reward < cheap.near_miss(task) for grade in lazy)


@pytest.mark.parametrize("level", LEVELS)
def test_the_second_checker_agrees_on_the_optimum_and_on_slips(level):
    assert "conflict" in cross_check(task_at(level), Random(level), slips=3)


def test_the_search_improves_on_greedy_and_always_gives_the_same_plan():
    task = task_at(5)
    plan = replan.policy(task, "search")
    greedy = replan.grade(task, replan.policy(task, "greedy"))
    assert task.reference.optimal_cost <= replan.grade(task, plan).cost < greedy.cost
    assert replan.policy(task, "search") == plan


def test_the_fingerprint_ignores_names_order_and_clock_and_tells_networks_apart():
    task = task_at(3).public
    later = [[{**it, "start_lb": it.get("start_lb", 0) + 60} for it in train] for train in task.trains]
    other = replace(task, trains=later[::-1], objective=[], names=None)
    assert GENERATOR.fingerprint(other) == GENERATOR.fingerprint(task)
    assert GENERATOR.fingerprint(task_at(3, 1).public) != GENERATOR.fingerprint(task)


@pytest.mark.slow
def test_no_test_task_has_the_line_of_a_training_task_in_either_direction():
    def line(task):
        return tuple(sorted(it.duration for it in task.public.fleet[0].operations if "-" in it.name))

    tests = {line(made(f"network-g1-level-0-test-{seed}")) for seed in range(25)}
    assert len(tests) > 10
    assert tests.isdisjoint(line(task_at(0, seed)) for seed in range(40))

"""An id names one task for ever, and a generated task is what its level says."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import islice, product

import msgspec
import numpy as np
import pytest

import replan
from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.episode.policies import played
from replan.tasks.pipeline import attempts, rebuild
from replan.worlds import WORLDS
from replan.worlds.kit.local_search import descent
from tests.generate.checkers import problem
from tests.generate.made import made
from tests.refusals import refused
from tests.tokens import count_tokens

NAMES = "rail", "port"


def test_another_process_with_other_hashes_makes_the_same_tasks():
    ids = [f"{world}-g2-level-3-seed-0{live}" for world in NAMES for live in ("", "-live")]
    code = (
        "import sys, msgspec, replan\n"
        "tasks = [replan.load_pack(it[:4])[it] for it in sys.argv[1:]]\n"
        "sys.stdout.buffer.write(msgspec.json.encode([[it.public, it.news] for it in tasks]))"
    )
    there = subprocess.check_output(
        [sys.executable, "-c", code, *ids], env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert there == msgspec.json.encode([[made(it).public, made(it).news] for it in ids])


def test_dice_refuse_what_python_may_change():
    with pytest.raises(NotImplementedError):
        Dice("a").randbytes(1)


def test_a_proof_that_runs_out_of_time_fails_and_gives_no_other_task(monkeypatch):
    world = type(WORLDS["rail"])
    solve = world.solve
    monkeypatch.setattr(
        world, "solve", lambda self, task, limits: solve(self, task, replace(limits, seconds=0))
    )
    with pytest.raises(replan.ReplanError, match="rail-g2-level-3-seed-0"):
        replan.generate("rail", 3, 0)


@pytest.mark.parametrize("world", NAMES)
def test_new_tasks_are_of_version_2_and_only_their_reward_is_scaled_to_their_size(world):
    new, old = replan.generate(world, 0, 0), made(f"{world}-g1-level-0-seed-0")
    assert new.id == f"{world}-g2-level-0-seed-0"
    assert (new.public.rules.gap_k, old.public.rules.gap_k) == (2 * new.world.size(new.public), 100)


@pytest.mark.parametrize(("world", "level"), list(product(NAMES, range(10))))
def test_a_level_has_the_size_that_it_says_and_a_legal_timetable(world, level):
    generator = WORLDS[world].generator()
    sizes = [int(size) for size in replan.levels(world)[level].description.split()[0].split("-")]
    draft = next(attempts(generator, f"level-{level}", "size"))
    assert sizes[0] <= WORLDS[world].size(draft) <= sizes[-1]
    assert "invented" in WORLDS[world].situation_text(draft, "compact")
    package = f"replan.worlds.{world}.tasks.generator"
    lay, tier = sys.modules[f"{package}.timetable"].undisturbed, generator.tiers[f"level-{level}"]
    calm = list(islice(filter(None, (_or_none(lay, tier, Dice(str(n))) for n in range(500))), 5))
    assert len(calm) == 5
    for task in calm:
        verdict = WORLDS[world].simulate(task, _unchanged(world, task))
        assert (verdict.legal, verdict.cost) == (True, 0)
    assert not WORLDS[world].simulate(draft, _unchanged(world, draft)).legal


def _or_none(lay, tier, dice):
    try:
        return lay(tier, dice)
    except DroppedError:
        return None


def _unchanged(world, task):
    return WORLDS[world].policies["published" if world == "port" else "empty"](task)


@pytest.mark.parametrize("world", NAMES)
def test_level_0_is_small_varied_and_has_a_short_prompt(world):
    tasks = [made(f"{world}-g2-level-0-seed-{seed}") for seed in range(25)]
    assert len({problem(task.public) for task in tasks}) >= 24
    for task, style in product(tasks, ("tools", "arena")):
        assert count_tokens(replan.Episode(task, style=style).prompt) <= 700


@pytest.mark.parametrize("world", NAMES)
def test_the_local_search_improves_on_greedy_and_never_beats_the_optimum(world):
    costs = []
    for task in (made(f"{world}-g1-level-{level}-seed-0") for level in range(3, 7)):
        steps = list(descent(task, replan.policy(task, "greedy")))
        greedy, searched = (replan.grade(task, plan).cost for plan, _ in (steps[0], steps[-1]))
        assert task.reference.optimal_cost <= searched <= greedy
        costs.append(greedy - searched)
    assert sum(costs) > 0


@pytest.mark.parametrize(("world", "level"), list(product(NAMES, range(4))))
def test_the_news_of_a_live_task_costs_something_and_can_be_met(world, level):
    task = made(f"{world}-g2-level-{level}-seed-0-live")
    assert 1 <= len(task.news) <= 4
    assert replan.solve(replan.Task(task.world, task.public)).cost < task.reference.optimal_cost
    assert played(task, "replanner").grade.legal


def test_numbers_may_come_as_text_or_from_numpy():
    assert replan.generate("port", "0", np.uint64(2**64 - 1)).id == f"port-g2-level-0-seed-{2**64 - 1}"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ((10, 0), "out_of_range"),
        ((True, 0), "wrong_type"),
        ((0, -1), "out_of_range"),
        ((0, 2**64), "out_of_range"),
        ((0, 1.5), "wrong_type"),
        ((0, None), "wrong_type"),
        ((0, 0, "yes"), "wrong_type"),
    ],
)
def test_bad_arguments_are_refused(arguments, code):
    with refused(code):
        replan.generate("rail", *arguments)


@pytest.mark.parametrize(
    ("task_id", "named"),
    [
        ("rail-g7-level-0-seed-0", "version 7"),
        ("rail-g2-level-10-seed-0", "10"),
        ("rail-g2-level-0-seed-007", "seed-007"),
        ("port-g2-level-0-seed-0", "port-g2"),
        ("rail-g1-hard-0", "hard-0"),
    ],
)
def test_other_ids_rebuild_nothing(task_id, named):
    with pytest.raises(replan.ReplanError, match=named):
        rebuild(WORLDS["rail"], task_id)

"""The unseen, hard and live files are whole, proven, held out, and made by the commands that they record."""

import shlex
from itertools import islice, product
from random import Random

import pytest

import replan
from replan.cli import app
from replan.episode.policies import played
from replan.tasks.build import Recipe
from replan.tasks.build.overlap import problem_digest
from replan.tasks.build.supply import open_supply
from replan.worlds.kit.local_search import descent
from tests.generate.checkers import cross_check
from tests.tokens import count_tokens

NAMES = "rail", "port"
SIZES = {"unseen": 100, "hard": 40, "live": 50}


def tasks(world, split):
    pack = replan.load_pack(world)
    return [pack[task_id] for task_id in pack.ids(split)]


@pytest.mark.parametrize(("world", "split"), list(product(NAMES, SIZES)))
def test_each_has_its_size_and_references_that_replay(world, split):
    found = tasks(world, split)
    assert len({problem_digest(task.public) for task in found}) == SIZES[split]
    for task in found:
        assert (task.split, task.tier, task.live) == (split, split, split == "live")
        assert replan.grade(task, task.reference.optimal_plan).cost == task.reference.optimal_cost
    for task in found[::20]:
        cross_check(task.whole, Random(0), slips=2)


@pytest.mark.parametrize(("world", "split"), list(product(NAMES, ("unseen", "hard"))))
def test_the_generator_still_drafts_the_test_sets(world, split):
    [task, *_] = tasks(world, split)
    lots = islice(open_supply(Recipe(world, **{split: 1})).lots(split, split), 1000)
    assert [lot.draft() for lot in lots if lot.id == task.id] == [task.public]
    command = replan.load_pack(world).for_split(split).manifest.command
    assert command.startswith(f"replan build {world} --{split} ")


def test_a_recorded_command_builds_the_same_tasks(tmp_path):
    shipped = replan.load_pack("port").for_split("unseen")
    words = shlex.split(shipped.manifest.command.replace("--unseen 100", "--unseen 2"))[1:]
    app([*words, "--workers", "1", "--out", str(tmp_path / "again.gz")], result_action="return_value")
    again = replan.load_pack(tmp_path / "again.gz")
    assert [task.public for task in again] == [shipped[task_id].public for task_id in shipped.ids()[:2]]


@pytest.mark.parametrize("world", NAMES)
def test_hard_tasks_have_short_prompts_and_defeat_the_local_search(world):
    hard = tasks(world, "hard")
    assert max(count_tokens(replan.Episode(task).prompt) for task in hard) < 6000
    *_, (plan, _) = descent(hard[0], replan.policy(hard[0], "greedy"))
    assert replan.grade(hard[0], plan).reward < 0.5


@pytest.mark.parametrize("world", NAMES)
def test_live_tasks_come_from_the_held_out_weeks_and_need_replanning(world):
    live, pack = tasks(world, "live"), replan.load_pack(world)
    trained_on = {pack.outline(task_id)[2] for split in ("train", "starter") for task_id in pack.ids(split)}
    assert trained_on.isdisjoint(pack.world.group(task.public) for task in live)
    assert {len(task.news) + 1 for task in live} == {2, 3, 4, 5}
    for task in live[::5]:
        assert played(task, "replanner").grade.legal
        assert not replan.grade(task.whole, task.reference.replanner[0]).legal

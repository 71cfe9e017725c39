"""The task that a program gets: all that the rules need, every key explained, and no word of which it is."""

import json
import re
from functools import cache

import msgspec
import pytest

import replan
from replan.core.fitting import estimate_tokens

WORLDS = ["rail", "port", "network"]
UNTOLD = {
    "task_id": "",
    "split": "",
    "difficulty": "",
    "day": "",
    "quay": "",
    "week": 1,
    "week_start_utc": "",
}


def stages(task):
    """What is known at each stage, when the replanner plays."""
    known = task.public
    yield known
    for commit, news in zip(task.reference.replanner, task.news, strict=False):
        known = task.world.live().advance(known, commit, news)
        yield known


@cache
def sample(world):
    pack = replan.load_pack(world)
    splits = ["starter", "eval"] if world == "network" else ["starter", "eval", "hard", "unseen", "live"]
    return [pack.pick(split=split, index=index) for split in splits for index in (0, 7, 19)]


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def unexplained(world, known, first):
    return keys_in(world.task_json(known)) - set(re.findall(r"`(\w+)`", world.schema_text(first)))


@pytest.mark.parametrize("world", WORLDS)
def test_the_first_prompt_explains_every_key_of_every_stage(world):
    for task in sample(world):
        for known in stages(task):
            assert not unexplained(task.world, known, task.public), task.id


def test_the_schema_explains_every_key_that_displib_allows():
    operation = {"start_lb": 1, "start_ub": 9, "min_duration": 2, "successors": []}
    operation["resources"] = [{"resource": "r", "release_time": 3}]
    cost = {"type": "op_delay", "train": 0, "operation": 0, "threshold": 1, "coeff": 2, "increment": 3}
    world, problem = sample("network")[0].world, {"trains": [[operation]], "objective": [cost]}
    known = world.library().task(problem, "tiny", "eval")
    assert world.task_json(known) == problem | {"names": None, "notices": []}
    assert not unexplained(world, known, known)


@pytest.mark.parametrize("world", WORLDS)
def test_a_simulator_with_only_the_json_gives_the_same_verdicts(world):
    for task in sample(world):
        for known in stages(task):
            rebuilt = msgspec.convert(task.world.task_json(known) | UNTOLD, task.world.task_type)
            for plan in [], list(task.reference.optimal_plan), *task.reference.replanner:
                assert task.world.simulate(rebuilt, plan) == task.world.simulate(known, plan), task.id


@pytest.mark.parametrize("world", WORLDS)
def test_the_json_does_not_say_which_task_it_is(world):
    for task in sample(world):
        given = task.world.task_json(task.public)
        assert given == json.loads(json.dumps(given))
        assert keys_in(given).isdisjoint([*UNTOLD, "call", "real", "gap_k"])
        assert task.id not in json.dumps(given)


def test_the_ports_json_has_the_price_that_a_move_is_charged():
    task = sample("port")[3]
    items = task.world.simulate(task.public, task.reference.optimal_plan).items
    assert {it.amount for it in items if it.term == "move"} == {
        task.world.task_json(task.public)["rules"]["move_cost"]
    }


def test_changing_the_json_does_not_change_the_task():
    task = sample("network")[0]
    task.world.task_json(task.public)["trains"][0][0]["successors"].clear()
    assert task.public.trains[0][0]["successors"]


def test_a_summary_has_the_sizes_and_stays_short_however_many_notices_there_are():
    task = sample("network")[3]
    known = msgspec.structs.replace(task.public, notices=("Track A1 is out of use.",) * 500)
    text = task.world.summary_text(known)
    assert f"\n{len(known.trains)} trains" in text
    assert f"{sum(map(len, known.trains))} in all" in text
    assert "Track A1 is out of use." in text
    assert estimate_tokens(text) < 600

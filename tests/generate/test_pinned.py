"""An id names one task for ever. Generators share the worlds' code, so these pins guard that code too.

If one fails, undo the change, or keep the old behaviour for the old ids and make a new generator version.
"""

import hashlib
import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from msgspec import structs

import replan
from replan.core.dice import Dice
from replan.tasks.pipeline import rebuild
from replan.worlds import WORLDS
from tests.generate import pins

PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())
NAMES = "rail", "port"


def slow_from_level_6(task_id):
    return pytest.param(task_id, marks=[pytest.mark.slow] * (int(task_id.split("-")[3]) >= 6))


@pytest.mark.parametrize("task_id", [slow_from_level_6(it) for it in PINNED["tasks"]])
def test_an_id_gives_the_task_that_it_always_gave(task_id):
    assert pins.of_task(rebuild(WORLDS[task_id.partition("-")[0]], task_id)) == PINNED["tasks"][task_id]


@pytest.mark.parametrize("name", PINNED["tiers"])
def test_a_tier_has_the_drafts_news_and_moves_that_it_always_had(name):
    pinned = PINNED["tiers"][name]
    assert pins.of_tier(*name.split(), pinned["dice"]) == pinned


@pytest.mark.parametrize("name", PINNED["greedy"])
def test_greedy_plans_as_it_did_when_the_shipped_tasks_were_screened(name):
    assert pins.of_greedy(*name.split()) == PINNED["greedy"][name]


@pytest.mark.parametrize("name", PINNED["draws"])
def test_a_record_gives_the_candidates_that_it_always_gave(name):
    assert pins.of_draws(*name.split()) == PINNED["draws"][name]


@pytest.mark.parametrize("every", [23, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", NAMES)
def test_shipped_tasks_are_drawn_again_from_their_ids(name, every):
    pack, drawer = replan.load_pack(name), WORLDS[name].drawer(None, None)
    for task_id in [it for split in ("train", "eval", "starter") for it in pack.ids(split)][::every]:
        assert drawer.draw(task_id) == pack[task_id].public


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_live_tasks_and_their_news_are_drawn_again(name):
    world, pack = WORLDS[name], replan.load_pack(name)
    drawer, left = world.drawer(None, None), set(pack.ids("live"))
    strata = [drawer.candidates("eval", stratum) for stratum in drawer.strata("eval")]
    for drawn_as in (next(ids) for _ in range(1000) for ids in strata):
        task_id = f"{name}-live-{hashlib.sha256(drawn_as.encode()).hexdigest()[:12]}"
        if task_id in left:
            left.remove(task_id)
            drawn = structs.replace(drawer.draw(drawn_as), task_id=task_id, split="live", difficulty="live")
            again, task = world.live().reveal(drawn, Dice(task_id)), pack[task_id]
            assert msgspec.to_builtins(again) == msgspec.to_builtins((task.public, list(task.news)))
    assert not left


@pytest.mark.parametrize(
    ("name", "module", "function", "changed"),
    [
        ("rail level-4", "rail.plans.diagram", "Diagram.keeps_headway", lambda *_: True),
        ("port level-4", "port.plans.diagram", "nearest", lambda _, places: places.bit_length() - 1),
        ("rail level-9", "rail.plans.greedy", "_PATIENCE", (999,)),
        ("port level-4", "port.tasks.generator", "first_come", lambda *_: []),
        ("port level-4", "port.tasks.news", "first_come", lambda *_: []),
    ],
)
def test_the_pins_catch_a_change_to_shared_code(name, module, function, changed, monkeypatch):
    import_module(f"replan.worlds.{module}")
    monkeypatch.setattr(f"replan.worlds.{module}.{function}", changed)
    pinned = PINNED["tiers"][name]
    assert pins.of_tier(*name.split(), pinned["dice"]) != pinned


@pytest.mark.parametrize(
    "task_id", ["rail-g1-level-5-seed-0", "port-g1-level-4-seed-0", "port-g1-level-2-seed-0-live"]
)
def test_no_task_depends_on_the_plan_that_the_solver_picks(task_id, monkeypatch):
    world = WORLDS[task_id[:4]]
    solve = type(world).solve

    def other_plan(self, task, limits):
        best = solve(self, task, limits)
        return replace(best, plan=best.plan[::-1])

    monkeypatch.setattr(type(world), "solve", other_plan)
    assert pins.of_task(rebuild(world, task_id)) == PINNED["tasks"][task_id]


@pytest.mark.parametrize("task_id", ["port-g1-level-5-seed-3", "port-g2-level-3-seed-1"])
def test_stopping_the_proofs_of_easy_drafts_changes_no_task(task_id, monkeypatch):
    world, stopped = WORLDS["port"], []
    solve = type(world).solve

    def watched(self, task, limits):
        best = solve(self, task, limits)
        stopped.append(best.bound > limits.most)
        return best

    monkeypatch.setattr(type(world), "solve", watched)
    task = rebuild(world, task_id)
    assert any(stopped)
    for generator in world.generator(), world.generator().previous:
        monkeypatch.setattr(type(generator), "most_cost", lambda *_: float("inf"))
    assert pins.of_task(rebuild(world, task_id)) == pins.of_task(task)

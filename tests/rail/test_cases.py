"""Agreement with the tasks that RailSimEnv published."""

import gzip
import json
from statistics import mean

import pytest

import replan

# The one published optimum that is not the least: its (cost, floor) under the rules.
CHEAPER = {"gnlw-2025-04-10-0900-180m-compound-0": (490, 489)}


@pytest.fixture(scope="module")
def published(shared):
    with gzip.open(shared / "cases" / "rail.jsonl.gz") as lines:
        return {task["task_id"]: task["reference"] for task in map(json.loads, lines)}


def test_every_published_optimum_replays_and_the_empty_plan_scores_as_published(rail_cases, published):
    assert len(rail_cases) == len(published) == 153
    for task in rail_cases:
        reference = published[task.id]
        graded = replan.grade(task, reference["optimal_plan"])
        assert (graded.legal, graded.cost, graded.reward) == (True, reference["optimal_cost"], 1.0), task.id
        assert replan.grade(task, []).reward == pytest.approx(reference["naive_reward"], abs=5e-5), task.id


def test_the_solver_finds_the_published_optimum_and_floor(rail_cases, published):
    for task_id in [*rail_cases.ids()[2::38], *CHEAPER]:
        expected = CHEAPER.get(task_id) or (
            published[task_id]["optimal_cost"],
            published[task_id]["floor_cost"],
        )
        best = replan.solve(rail_cases[task_id], seconds=600)
        assert (best.cost, best.floor, best.proven) == (*expected, True), task_id


def test_dense_pays_next_to_nothing_for_cancelling_everything(rail_cases):
    plans = [(task, task.world.policies["cancel-all"](task.public)) for task in rail_cases]
    assert mean(replan.grade(task, plan).reward for task, plan in plans) > 0.15
    assert mean(replan.grade(task, plan, reward="dense").reward for task, plan in plans) < 0.03

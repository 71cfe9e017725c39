"""The second checker agrees with RailSimEnv's published figures, so its word on the simulator counts."""

import gzip
import json

import pytest

from tests.rail.grid_checker import check


@pytest.fixture(scope="module")
def cases(shared):
    with gzip.open(shared / "cases" / "rail.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def test_published_optimal_plans_are_legal_at_their_cost(cases):
    assert len(cases) == 153
    for case in cases:
        result = check(case, case["reference"]["optimal_plan"])
        assert (result.broken, result.cost) == (set(), case["reference"]["optimal_cost"]), case["task_id"]


def test_the_empty_plan_blames_as_many_runs_as_published(cases):
    illegal = [(case, result) for case in cases if not (result := check(case, [])).legal]
    assert len(illegal) >= 150
    for case, result in illegal:
        reward = 0.2 * (1 - len(result.blamed) / len(case["runs"]))
        assert reward == pytest.approx(case["reference"]["naive_reward"], abs=1e-4), case["task_id"]

"""Every trainer's and evaluation's generated tasks are proven in workers, and once each."""

import pickle
from collections import Counter
from contextlib import closing

import pytest

import replan
from replan.integrations.trl import environment_factory, progress, task_rows
from replan.integrations.verl import compute_score, prove_rows
from replan.tasks import cache
from replan.tasks.ids import generated_id
from replan.tasks.worker import Worker
from replan.worlds import WORLDS
from tests.servers import wait_until

PORT = WORLDS["port"]


@pytest.fixture
def jobs(empty_cache, two_workers, monkeypatch):
    """How often workers were given each task. This process has no solver."""
    given, do = [], Worker.do
    monkeypatch.setattr(Worker, "do", lambda it, job: (given.append(pickle.loads(job)[1][1]), do(it, job))[1])
    monkeypatch.setattr(type(PORT), "solve", None)
    return lambda: Counter(given)


@pytest.mark.slow
def test_a_mix_is_proven_once_for_its_rows_its_rollouts_and_a_restart(jobs):
    rows = task_rows({"port/level-0": 3, "port/storm": 1}, 4)
    cache._in_memory.cache_clear()
    assert [environment_factory("port")().reset(**row) for row in rows] == [None] * 4
    cache._in_memory.cache_clear()
    assert task_rows({"port/level-0": 3, "port/storm": 1}, 4) == rows
    assert jobs() == Counter(row["task_id"] for row in rows if row["tier"] == "level-0")


@pytest.mark.slow
def test_an_evaluation_proves_and_replans_in_workers(jobs, tmp_path):
    for out in ("first", "second"):
        run = replan.run_eval("port", "greedy", level=1, live=True, count=2, out=tmp_path / out)
        cache._in_memory.cache_clear()
    assert run.summary().replanner_reward > 0
    assert list(jobs().values()) == [1] * 4  # two proofs, and the commits of each


@pytest.mark.slow
def test_a_batch_of_verls_rows_is_scored_from_the_cache(jobs):
    ids = [generated_id(PORT, 0, seed) for seed in range(2)]
    rows = [
        {"data_source": source, "reward_model": {"ground_truth": truth}, "extra_info": {}}
        for source, truth in [("sums", "13"), *(("replan/port", it) for it in ids * 2)]
    ]
    prove_rows(rows, loaders=1)
    cache._in_memory.cache_clear()
    assert [compute_score("replan/port", "No plan.", it) for it in ids] == [0, 0]
    assert jobs() == Counter(ids)


def test_a_curriculum_is_proven_ahead_and_gives_the_same_tasks_and_state(jobs, monkeypatch, empty_cache):
    monkeypatch.setattr(progress, "_LEAST_AHEAD", 3)
    led, plain = (replan.Curriculum("port", start=1, highest=1) for _ in range(2))
    with closing(progress._drawn({"port": led}, live=False)) as tasks:
        for rewards in ([0, 0], [0, 1], [1, 1]):
            level, seed = plain.next()
            assert next(tasks).id == generated_id(PORT, level, seed)
            assert led.state() == plain.state()
            coming = {generated_id(PORT, *it) for it in plain.upcoming(3)}
            wait_until(lambda: coming <= set(jobs()), "the next tasks to be begun")  # noqa: B023
            for curriculum in (led, plain):
                curriculum.tell(level, rewards)
    assert set(jobs().values()) == {1}


def test_a_curriculum_foresees_its_draws_and_with_a_margin_those_after_a_reward():
    curriculum = replan.Curriculum("port", start=5)
    exact, wide = curriculum.upcoming(100), curriculum.upcoming(100, 0.1)
    untold = replan.Curriculum.restore(curriculum.state())
    assert [untold.next() for _ in range(100)] == exact
    curriculum.tell(2, [0, 1])
    told = {curriculum.next() for _ in range(100)}
    assert (told <= set(exact), told <= set(wide)) == (False, True)

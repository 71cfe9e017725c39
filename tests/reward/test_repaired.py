"""The `repaired` reward."""

from itertools import pairwise

import pytest

import replan
from benchmarks.plans import near_miss, random_plan
from benchmarks.rewards import LAZY
from replan.core.repairing import Mended
from replan.core.task import Reference
from tests.port.quays import entry, quay, ship
from tests.rail import lines

_TWO = quay(ship(0), ship(1))
TWO = replan.Task(_TWO.world, _TWO.public, Reference(optimal_cost=0, optimal_plan=[], floor_cost=0))


@pytest.fixture(scope="module", params=["rail", "port", "network"])
def tasks(request):
    pack = replan.load_pack(request.param)
    return [pack[task_id] for task_id in pack.ids("eval")[::25]]


def paid(task, plan):
    return replan.grade(task, plan, "repaired").reward


def test_the_worked_examples():
    assert paid(TWO, [entry(0), entry(1)]) == 1
    assert paid(TWO, [entry(0), entry(1, 50)]) == 1 / (1 + 100 / 100) ** 2
    assert paid(TWO, [entry(0), entry(1, section=2)]) == pytest.approx(0.125)
    assert paid(TWO, [entry(0)]) == pytest.approx(0.02)
    assert paid(TWO, []) == pytest.approx(0.5 / 81)
    assert paid(TWO, "no plan") == paid(TWO, None) == 0


def test_every_step_towards_a_legal_plan_is_paid():
    port = [[entry(0), entry(1, hour)] for hour in (-(10**9), -40, -3, -2, -1, 0)]
    late = {"train": "1", "hold": {"A": "10:05"}}
    rail = [[late, {"train": "2", "hold": {"B": f"10:0{minute}"}}] for minute in (6, 7, 8, 9)]
    for task, plans in ((TWO, port), (lines.task(), rail)):
        assert all(paid(task, worse) < paid(task, better) for worse, better in pairwise(plans))
        assert [replan.grade(task, plan).legal for plan in plans[-2:]] == [False, True]


def test_an_illegal_plan_gets_at_most_half_of_its_repair_and_junk_only_loses(tasks):
    for task in tasks:
        for plan in (near_miss(task, 1), near_miss(task, 4), random_plan(task)):
            for junk in ("junk", plan[0]):
                most = min(paid(task, plan), paid(task, replan.repair(task, plan).plan) / 2)
                assert paid(task, [*plan, junk]) < most or most == 0
            if not replan.grade(task, plan).legal:
                assert paid(task, plan) <= paid(task, replan.repair(task, plan).plan) / 2


def test_leaving_a_ship_to_the_repair_pays_less_than_copying_its_row():
    task = replan.load_pack("port").pick(split="eval", index=0)
    plan = near_miss(task, 0)
    for i, it in enumerate(task.public.ships):
        copied = entry(it.id, it.arrival, it.planned_section or task.public.first_section)
        junk, omitted, written = (
            paid(task, [*plan[:i], *mine, *plan[i + 1 :]]) for mine in ([{}], [], [copied])
        )
        assert junk < omitted < written


def test_an_order_that_is_ignored_only_loses():
    ignored = {"train": "4", "hold": {"C": "10:45"}}
    for plan in ([], [{"train": "1", "hold": {"A": "10:03"}}]):
        assert 0 < paid(lines.task(), [*plan, ignored]) < paid(lines.task(), plan)


def test_lazy_plans_earn_next_to_nothing_and_less_than_slips(tasks):
    def mean(plan):
        return sum(paid(task, plan(task)) for task in tasks) / len(tasks)

    for name in LAZY[tasks[0].world.name]:
        assert mean(lambda task, name=name: replan.policy(task, name)) < 0.08
    assert (
        mean(lambda task: near_miss(task, 1)) > mean(lambda task: near_miss(task, 4)) > mean(lambda task: [])
    )


@pytest.mark.parametrize("faulty", [None, Mended([], [])])
def test_no_repair_and_an_illegal_repair_pay_nothing(monkeypatch, faulty):
    monkeypatch.setattr(type(TWO.world), "repair", lambda *_: faulty)
    assert paid(TWO, [entry(0), entry(1, section=2)]) == 0


@pytest.mark.parametrize("world", ["rail", "port"])
def test_a_live_task_is_graded_whole_and_its_last_commit_on_the_past(world):
    task = replan.generate(world, 2, 0, live=True)
    assert paid(task, task.reference.optimal_plan) == 1
    assert replan.repair(task, task.reference.optimal_plan).changes == ()
    episode = replan.Episode(task, reward="repaired")
    while episode.stage < len(task.news):
        assert episode.submit(replan.policy(episode, "greedy")).reward == 0
    last = replan.Task(task.world, episode.known.public, task.reference)
    plan = [*replan.policy(episode, "greedy"), "junk"]
    assert 0 < episode.submit(plan).reward < paid(last, replan.repair(episode.known, plan).plan) / 2


@pytest.mark.parametrize("function", [replan.grade, replan.repair, replan.explain])
def test_an_id_in_place_of_a_task_says_what_was_expected(function):
    with pytest.raises(replan.ReplanError, match="task must be a Task"):
        function(TWO.id, [])

import json
import random
import subprocess
import sys
from collections import Counter
from itertools import islice
from statistics import mean

import msgspec
import pytest

import replan
from replan.core.solving import Limits
from replan.worlds.rail import WORLD
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.plans.shortcuts import least, most, settled
from replan.worlds.rail.search.bounds import bounds, others_pay
from replan.worlds.rail.search.planner import Planner
from replan.worlds.rail.search.sweep import Sweep
from replan.worlds.rail.search.tree import Tree, fits
from replan.worlds.rail.search.visits import NEVER, Ban, Visits
from replan.worlds.rail.solve import proof
from tests.rail.lines import closure, run, task
from tests.rail.random_tasks import crowded_task
from tests.reward.stages import stage

STEPS = 300


@pytest.fixture(scope="module")
def pack():
    return replan.load_pack("rail")


def crowded(seed):
    """Every third is a later stage, if greedy's plan can be its past."""
    rng = random.Random(seed)
    made = replan.Task(WORLD, msgspec.convert(crowded_task(rng), RailTask))
    plan = WORLD.policies["greedy"](made.public)
    later = seed % 3 == 0 and WORLD.simulate(made.public, plan).legal
    return (stage(made, plan, 600 + rng.randint(1, 30)) if later else made).public


@pytest.mark.parametrize("seeds", [range(20), pytest.param(range(20, 140), marks=pytest.mark.slow)])
def test_the_tree_and_cp_sat_alone_agree_on_crowded_lines(seeds, monkeypatch):
    monkeypatch.setattr(proof, "fits", lambda _: False)
    proofs = Counter()
    for seed in seeds:
        public = crowded(seed)
        best = proof.solve(public, Limits(0.3, repeatable=True))
        if not (best.proven or best.infeasible):
            continue
        optimum = NEVER if best.infeasible else best.cost
        tree, swept = Tree(public), Tree(public)
        *_, bound = islice(bounds(tree), STEPS)
        exhausted = len(list(islice(Sweep(swept).steps(), STEPS))) < STEPS
        assert bound <= optimum <= min(tree.cost, swept.cost), seed
        assert swept.cost == optimum or not exhausted, seed
        assert best.infeasible or tree.root.cost == best.floor, seed
        proofs["no plan" if best.infeasible else "above the floor"] += bound == optimum > tree.root.cost
    assert proofs["no plan"] > 0
    assert proofs["above the floor"] > len(seeds) / 4


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 100), marks=pytest.mark.slow)])
def test_an_amended_way_costs_what_one_planned_afresh_does(seeds):
    dearer = 0
    for seed in seeds:
        public, rng = crowded(seed), random.Random(seed)
        for duty, day in zip(public.layout.duties, Tree(public).root.days, strict=True):
            visits, bans = Visits(public, duty), []
            while day.cost < NEVER and day.uses and len(bans) < 8:
                use, before = rng.choice(rng.choice(list(day.uses.values()))), day
                ban = Ban(use.place, begins_by=use.begins + rng.randrange(9), ends_from=use.ends)
                bans.append(ban.deadline() if rng.random() < 0.2 else ban)
                day = day.under(bans[-1])
                afresh = Planner(public, duty, bans, Planner(public, duty)).way(visits.first, visits.since)
                assert day.cost == afresh.cost, seed
                assert day.cost == NEVER or not any(map(day.breaks, bans)), seed
                dearer += before.cost < day.cost < NEVER
    assert dearer > 3 * len(seeds)


@pytest.mark.parametrize("every", [50, pytest.param(9, marks=pytest.mark.slow)])
def test_the_others_pay_no_more_than_they_do_in_the_optimum(pack, every):
    for task_id in pack.ids("eval")[::every]:
        public, tree = pack[task_id].public, Tree(pack[task_id].public)
        excess = {unit.id: -day.cost for unit, day in zip(public.units, tree.root.days, strict=True)}
        for item in WORLD.simulate(public, pack[task_id].reference.optimal_plan).items:
            excess[public.layout.paths[item.subject].run.unit] += item.amount
        *_, paid = islice(others_pay(tree), 20)
        assert all(it <= sum(excess.values()) - own for it, own in zip(paid, excess.values(), strict=True))
        assert max(paid) > 0


@pytest.mark.parametrize("tree_steps", [1, 500])
def test_a_proof_may_stop_above_the_most_and_never_at_it(pack, monkeypatch, tree_steps):
    monkeypatch.setattr(proof, "_MOST_STEPS", tree_steps)
    small = pack[pack.ids("eval")[4]]
    floor, optimum = small.costs.floor_cost, small.costs.optimal_cost
    assert proof.solve(small.public, Limits(600, most=optimum)).bound == optimum
    assert proof.solve(small.public, Limits(600, most=optimum - 1)).bound == optimum
    assert floor < proof.solve(small.public, Limits(600, most=floor)).bound < optimum


@pytest.mark.parametrize("every", [25, pytest.param(5, marks=pytest.mark.slow)])
def test_the_search_is_legal_and_nearly_optimal(pack, every):
    tasks = [pack[task_id] for task_id in pack.ids("eval")[::every]]
    grades = [replan.grade(it, replan.policy(it, "search")) for it in tasks]
    assert all(grade.legal for grade in grades)
    assert mean(grade.reward for grade in grades) >= 0.97


def test_the_search_needs_no_solver_and_gives_every_process_the_same_plan(pack):
    task_id = pack.ids("eval")[4]
    program = (
        "import json, sys, replan; sys.modules['ortools'] = None;"
        f"task = replan.load_pack('rail')[{task_id!r}];"
        "print(json.dumps(replan.policy(replan.Task(task.world, task.public), 'search')))"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert json.loads(printed) == replan.policy(pack[task_id], "search") != []


def test_the_search_keeps_to_the_past_in_every_stage(pack):
    episode = replan.Episode(pack[pack.ids("live")[0]])
    while not episode.done:
        episode.submit(replan.policy(episode, "search"))
    assert episode.grade.legal
    assert len(episode.history) > 1


@pytest.mark.parametrize(("sweep_steps", "optimal"), [(0, False), (9, False), (300, True)])
def test_cp_sat_goes_on_from_no_plan_a_dearer_one_or_the_optimum(pack, monkeypatch, sweep_steps, optimal):
    small, handed, by_model = pack[pack.ids("eval")[4]], [], proof._by_model
    monkeypatch.setattr(proof, "_SWEEP_STEPS", sweep_steps)
    monkeypatch.setattr(proof, "_MOST_STEPS", 1)
    monkeypatch.setattr(proof, "_by_model", lambda *given: handed.append(given[4]) or by_model(*given))
    best, optimum = replan.solve(small, seconds=600), small.reference.optimal_cost
    assert (best.cost, best.bound, best.floor) == (optimum, optimum, small.reference.floor_cost)
    assert [(it.orders is not None, it.cost == optimum) for it in handed] == [(sweep_steps > 0, optimal)]


@pytest.mark.parametrize("count", [40, 400])
def test_a_set_with_more_runs_than_the_planner_can_follow_gets_greedys_plan(count):
    runs = [run(str(n), "T", "CBA" if n % 2 else "ABC", 600 + 15 * n) for n in range(count)]
    units = [{"id": "T", "runs": [it["id"] for it in runs], "at": "A", "ready": 600}]
    long = task(runs=runs, units=units, closures=[closure("closed", "BC", 605, 615)])
    assert fits(long.public) == (count == 40)
    assert replan.grade(long, replan.policy(long, "search")).legal


def test_a_rule_of_thumb_is_stopped_only_if_it_would_have_ended_too_dear():
    stopped = 0
    for seed in range(12):
        public = crowded(3 * seed + 1)
        for rule in least("wait"), most("late"):
            plan = settled(public, rule)
            cost = WORLD.simulate(public, plan).cost
            assert settled(public, rule, too_dear=cost.__lt__) == plan, seed
            stopped += settled(public, rule, too_dear=(cost // 2).__lt__) != plan
    assert stopped > 6

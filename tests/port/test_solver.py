"""The solver against exhaustive search, which knows only the simulator."""

from itertools import product
from random import Random

import pytest

import replan
from replan.core.solving import Limits
from replan.grading.grade import simulate
from replan.worlds.port import WORLD
from replan.worlds.port.solve import proof as solver
from replan.worlds.port.solve.prices import price_cranes
from tests.port.quays import block, entry, quay, ship

LAST_HOUR = 45  # all trouble is over by hour 12, and four ships then take at most 7 hours each


def random_quay(seed):
    rng = Random(seed)

    def spell():
        start = rng.randint(0, 7)
        return start, start + rng.randint(0, 4)

    def some(make):
        return [make() for _ in range(rng.randint(0, 2))]

    def random_ship(number):
        arrival, least = rng.randint(0, 4), rng.randint(1, 2)
        return ship(
            number,
            length_m=rng.choice([100, 300]),
            sections=rng.randint(1, 3),
            arrival=arrival,
            due=arrival + rng.randint(-1, 4),
            workload=rng.randint(1, 6),
            min_cranes=least,
            max_cranes=rng.randint(2, 4),
            planned_section=rng.choice([None, 1, 2, 3, 4]),
            weight=rng.choice([0, 1, 1, 1, 3]),
            berth_deadline=rng.choice([None, None, arrival + 1]),
            deadline_penalty=4,
        )

    return quay(
        *map(random_ship, range(rng.randint(2, 4))),
        sections=4,
        pool=rng.randint(2, 4),
        moves=rng.randint(1, 2),
        blocks=some(lambda: block(rng.randint(1, 2), rng.randint(2, 3), *spell(), rng.choice([None, 2]))),
        outages=some(lambda: (*spell(), rng.randint(1, 2))),
        winds=some(lambda: (*spell(), rng.choice([0, 300]))),
    )


def partial_cost(task, plan):
    verdict = simulate(task, plan)
    return verdict.cost if all(violation.rule == "missing" for violation in verdict.violations) else None


def least_cost(task, pinned=()):
    """Try every entry for each ship in turn. More ships never repair a break or lower a cost."""
    choices = []
    for each in task.public.ships:
        if kept := [it for it in pinned if it["ship"] == each.id]:
            choices.append([(partial_cost(task, kept), kept[0])])
            continue
        ways = product(
            range(each.arrival, LAST_HOUR),
            range(1, 6 - each.sections),
            range(each.min_cranes, each.max_cranes + 1),
        )
        priced = [(partial_cost(task, [entry(each.id, *way)]), way) for way in ways]
        choices.append(
            [(cost, entry(each.id, *way)) for cost, way in sorted(p for p in priced if p[0] is not None)]
        )
    choices.sort(key=lambda ways: (len(ways) > 1, -ways[-1][0]))
    best = float("inf")

    def extend(plan, cost):
        nonlocal best
        if len(plan) == len(choices):
            best = cost
            return
        rest = sum(ways[0][0] for ways in choices[len(plan) + 1 :])
        for price, way in choices[len(plan)]:
            if cost + price + rest >= best:
                break
            if partial_cost(task, [*plan, way]) is not None:
                extend([*plan, way], cost + price)

    extend([], 0)
    return best


@pytest.mark.parametrize("seed", range(26))
def test_the_solver_agrees_with_exhaustive_search(seed, monkeypatch):
    task = random_quay(seed)
    optimum = least_cost(task)
    best = replan.solve(task)
    assert (best.cost, best.bound) == (optimum, optimum)
    # With no quick proofs and no search, every group takes the way of the hard ones.
    monkeypatch.setattr(solver, "_QUICK_WORK", 0)
    monkeypatch.setattr(solver, "_MOST_STEPS", 0)
    best = replan.solve(task)
    assert (best.cost, best.bound) == (optimum, optimum)
    for most in optimum - 1, optimum:  # it may stop early only if the optimum is above `most`
        capped = WORLD.solve(task.public, Limits(most=most))
        assert capped.bound == optimum <= capped.cost
    assert capped.proven
    hurried = replan.solve(task, seconds=0)
    assert hurried.bound <= optimum <= hurried.cost
    for name in "search", "greedy", "push-later", "one-by-one":
        verdict = simulate(task, replan.policy(task, name))
        assert verdict.legal
        assert verdict.cost >= optimum


@pytest.mark.parametrize("seed", range(14))
def test_solving_around_pinned_ships_agrees_with_exhaustive_search(seed):
    task = random_quay(seed)
    plan = WORLD.policies["push-later"](task.public)
    free = [str(it["ship"]) for it in plan[seed % 2 :: 2]]
    pinned = [it for it in plan if str(it["ship"]) not in free]
    best = WORLD.solve_around(task.public, plan, free, Limits(repeatable=True))
    verdict = simulate(task, best.plan)
    assert verdict.legal
    assert verdict.cost == best.cost == best.bound == least_cost(task, pinned)
    assert all(it in best.plan for it in pinned)


def test_a_pinned_ship_counts_as_a_movement_when_it_berths_however_late_that_is():
    task = quay(ship(0), ship(1, due=2), ship(2), moves=1)
    plan = [entry(0, 0, cranes=1), entry(1, 20, cranes=2), entry(2, 10**12, cranes=2)]
    assert entry(1, 1, cranes=4) in WORLD.solve_around(task.public, plan, ["1"], Limits()).plan


def test_crane_prices_raise_the_bound_and_keep_the_optimal_choices():
    task = quay(*(ship(number, due=2) for number in range(3)), pool=4)
    optimum = 2 * (0 + 2 + 4)  # one after another, each with the whole pool
    priced = price_cranes(task.public, dict.fromkeys(range(3), optimum), optimum)
    assert WORLD.floor(task.public) == 0 < priced.bound <= optimum == replan.solve(task).cost
    for bands in priced.bands.values():
        assert {(0, 4), (2, 4), (4, 4)} <= {(hour, band.cranes) for band in bands for hour in band.hours}


@pytest.mark.parametrize("misfit", [{"sections": 7}, {"min_cranes": 2}])
def test_a_ship_that_can_never_berth_leaves_no_legal_plan(misfit):
    task = quay(ship(0), ship(1, **misfit), pool=1)
    best = replan.solve(task)
    assert (best.infeasible, best.plan, best.proven) == (True, None, False)
    assert [entry["ship"] for entry in WORLD.policies["greedy"](task.public)] == [0]


def test_a_quay_with_no_ships_costs_nothing():
    best = replan.solve(quay())
    assert (best.plan, best.cost, best.proven) == ([], 0, True)

"""The independent checkers and exhaustive search, on invented lines and quays."""

from collections import Counter
from itertools import product
from random import Random

import msgspec
import pytest

from tests.generate.checkers import cross_check
from tests.generate.made import made
from tests.port import grid_checker
from tests.rail.exhaustive import optimum_and_floor

RULES = {
    "rail": {"single_track", "headway", "platforms", "closed", "continuity", "max_delay"},
    "port": {"missing", "arrival", "wind", "quay", "overlap", "crane_range", "crane_pool", "movements"},
}


@pytest.mark.parametrize("world", RULES)
def test_the_checker_agrees_on_optima_and_on_plans_that_break_each_rule(world):
    random, seen = Random(0), Counter()
    for level in range(7):
        seen.update(cross_check(made(f"{world}-g1-level-{level}-seed-0"), random, slips=25))
    assert RULES[world] <= seen.keys()


def test_exhaustive_search_finds_the_same_rail_optima_and_floors():
    tasks = (made(f"rail-g1-level-0-seed-{seed}") for seed in range(25))
    for task in [task for task in tasks if len(task.public.network.points) == 3][:2]:
        assert optimum_and_floor(task.public) == (task.reference.optimal_cost, task.reference.floor_cost)


@pytest.mark.parametrize(("level", "seed"), [*product([0], range(6)), (1, 0), (1, 2)])
def test_exhaustive_search_finds_the_same_port_optima(level, seed):
    task = made(f"port-g1-level-{level}-seed-{seed}")
    assert (
        least_port_cost(msgspec.to_builtins(task.public), task.reference.optimal_cost)
        == task.reference.optimal_cost
    )


def least_port_cost(fields, most):
    """Try every entry for each ship, by the checker alone. More ships never mend a break or lower a cost."""
    ways = [sorted(ways_alone(fields, ship, most), key=lambda way: way[0]) for ship in fields["ships"]]
    best = most + 1

    def extend(plan, cost):
        nonlocal best
        if len(plan) == len(ways):
            best = cost
            return
        rest = sum(others[0][0] for others in ways[len(plan) + 1 :])
        for price, entry in ways[len(plan)]:
            if cost + price + rest >= best:
                break
            if grid_checker.check(fields | {"ships": fields["ships"][: len(plan) + 1]}, [*plan, entry]).legal:
                extend([*plan, entry], cost + price)

    extend([], 0)
    return best


def ways_alone(fields, ship, most):
    """A ship that berths later than these hours costs more than `most` by itself."""
    hours = range(ship["arrival"], ship["due"] + most // ship["sections"] + 1)
    sections = range(1, fields["last_section"] - ship["sections"] + 2)
    for hour, section, cranes in product(hours, sections, range(ship["min_cranes"], ship["max_cranes"] + 1)):
        entry = {"ship": ship["id"], "berth_hour": hour, "section": section, "cranes": cranes}
        if (result := grid_checker.check(fields | {"ships": [ship]}, [entry])).legal:
            yield result.cost, entry

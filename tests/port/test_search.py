"""The search, against the simulator and the proven optima."""

import subprocess
import sys
from itertools import product
from statistics import fmean

import pytest

import replan
from replan.episode.policies import played
from replan.grading.grade import simulate
from replan.worlds.port import WORLD
from replan.worlds.port.model.motion import stay_of
from replan.worlds.port.plans.diagram import Diagram, crane_choices
from replan.worlds.port.solve.grid import Finder, Grid, Taste
from tests.port.quays import block, quay, ship
from tests.port.test_solver import random_quay


@pytest.mark.parametrize("seed", range(40))
def test_the_grid_and_the_diagram_find_the_cheapest_of_all_stays_that_fit(seed):
    task = random_quay(seed).public
    diagram, grid = Diagram(task), Grid(task, range(50))
    taken = grid.empty()
    for each in task.ships:
        ways = product(range(each.arrival, 40), crane_choices(task, each), range(1, 6 - each.sections))
        stays = (stay_of(task, each, hour, section, cranes) for hour, cranes, section in ways)
        first = min(filter(diagram.fits, stays), key=lambda it: (it.cost, it.berth_hour, it.cranes))
        found = diagram.cheapest(each)
        assert (found.cost, found.berth_hour, found.cranes) == (first.cost, first.berth_hour, first.cranes)
        finder = Finder(grid, each)
        room = finder.best(taken, 1000, Taste(), finder.least)
        stay = stay_of(task, each, room.hour, room.places.bit_length(), room.cranes)
        assert room.cost == stay.cost == first.cost
        assert diagram.fits(stay)
        assert grid.fits(grid.footprint(stay), taken)
        taken += grid.footprint(diagram.add(stay))
        assert not grid.fits(grid.footprint(stay), taken)


def test_a_ship_gives_up_cranes_and_its_place_for_one_that_comes_later():
    first = ship(0, sections=3, workload=12, due=3, planned_section=1)
    urgent = ship(1, sections=3, arrival=1, workload=4, due=3, weight=9, planned_section=1)
    task = quay(first, urgent, pool=4)
    greedy, found = (simulate(task, replan.policy(task, name)) for name in ("greedy", "search"))
    assert found.legal
    assert replan.solve(task).cost == found.cost < greedy.cost


@pytest.mark.parametrize(
    "task",
    [
        quay(),
        quay(ship(0, due=0), ship(1, due=0), ship(2, arrival=90_000)),
        quay(ship(0, arrival=-9, due=-9), ship(1, arrival=-9, due=-9, weight=0, planned_section=99)),
        quay(ship(0, due=0), ship(1, due=0), blocks=[block(0, 1, 0, 5, 9), block(1, 99, 1, 5, 9)], moves=1),
    ],
    ids=["no ships", "ten years apart", "before hour 0", "blocks that break the rules themselves"],
)
def test_the_plan_is_legal_on_odd_quays(task):
    assert simulate(task, replan.policy(task, "search")).legal


def test_a_ship_that_can_never_berth_is_left_out():
    assert [it["ship"] for it in WORLD.search(quay(ship(0), ship(1, sections=7)).public)] == [0]


def test_it_plays_a_live_task_legally():
    assert played(replan.generate("port", 2, 0, live=True), "search").grade.legal


@pytest.mark.slow
def test_another_process_gives_the_same_plan_without_the_solver():
    script = (
        "import sys; sys.modules['ortools'] = None; import replan\n"
        "print(replan.policy(replan.load_pack('port').pick(split='eval', index=0), 'search'))"
    )
    plan = replan.policy(replan.load_pack("port").pick(split="eval", index=0), "search")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(plan)


@pytest.mark.slow
def test_it_comes_near_the_optimum_on_eval():
    pack = replan.load_pack("port")
    grades = [replan.grade(pack[it], replan.policy(pack[it], "search")) for it in pack.ids("eval")[::8]]
    assert all(grade.legal for grade in grades)
    assert fmean(grade.reward for grade in grades) > 0.95

"""The port solver against a textbook one-piece model, on the published cases with one worker.

    python benchmarks/port_solver.py CASES [--baseline-seconds 20] [--every 1]

Exits non-zero if either finds a wrong optimum or a false bound, or if ours fails to prove one.
"""

import sys
import time
from pathlib import Path
from statistics import mean, median

import cyclopts
from ortools.sat.python import cp_model

import replan
from replan.worlds.port.cost import MOVE_COST
from replan.worlds.port.motion import work_hours


def textbook(task, seconds):
    """Two-dimensional no-overlap and two cumulatives over all ships, with CP-SAT's default settings."""
    model, rules = cp_model.CpModel(), task.rules
    fixed = model.new_fixed_size_interval_var
    horizon = max(task.last_trouble, *(ship.arrival for ship in task.ships))
    horizon += sum(work_hours(ship, ship.min_cranes) + 1 for ship in task.ships)
    hours = [fixed(block.start, block.end - block.start, "") for block in task.blocks]
    sections = [fixed(block.first, block.last - block.first + 1, "") for block in task.blocks]
    alongside = [block for block in task.blocks if block.kind == "alongside"]
    work = [(fixed(it.start, it.end - it.start, ""), it.cranes) for it in (*alongside, *rules.crane_outages)]
    moves = [fixed(block.end, 1, "") for block in alongside]
    costs = []
    for ship in task.ships:
        start, finish, end = timing(model, task, ship, horizon)
        section = model.new_int_var(task.first_section, task.last_section - ship.sections + 1, "")
        modes = {cranes: model.new_bool_var("") for cranes in range(ship.min_cranes, ship.max_cranes + 1)}
        model.add_exactly_one(modes.values())
        for cranes, on in modes.items():
            work.append(
                (model.new_optional_interval_var(start, work_hours(ship, cranes), finish, on, ""), cranes)
            )
        hours.append(model.new_interval_var(start, model.new_int_var(1, horizon, ""), end, ""))
        sections.append(fixed(section, ship.sections, ""))
        moves += [fixed(start, 1, ""), fixed(end, 1, "")]
        costs.append(price(model, ship, start, end, section, horizon))
    model.add_no_overlap_2d(hours, sections)
    model.add_cumulative(*zip(*work, strict=True), rules.crane_pool)
    model.add_cumulative(moves, [1] * len(moves), rules.max_moves_per_hour)
    model.minimize(sum(costs))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return round(solver.best_objective_bound), round(solver.objective_value) if found else None


def timing(model, task, ship, horizon):
    winds = [[spell[0], spell[-1]] for spell in task.winds[ship.id]]
    calm = cp_model.Domain(ship.arrival, horizon).intersection_with(
        cp_model.Domain.from_intervals(winds).complement()
    )
    start, end = model.new_int_var_from_domain(calm, ""), model.new_int_var_from_domain(calm, "")
    finish = model.new_int_var(ship.arrival, horizon, "")
    caught = [model.new_bool_var("") for _ in winds]
    for (first, last), waits in zip(winds, caught, strict=True):
        model.add_linear_constraint(finish, first, last).only_enforce_if(waits)
        model.add(end == last + 1).only_enforce_if(waits)
    model.add(end == finish).only_enforce_if([~waits for waits in caught])
    return start, finish, end


def price(model, ship, start, end, section, horizon):
    def hours_after(hour, limit):
        late = model.new_int_var(0, horizon, "")
        model.add(late >= hour - limit)
        return late

    cost = ship.sections * ship.weight * hours_after(end, ship.due)
    if ship.berth_deadline is not None:
        cost += ship.deadline_penalty * hours_after(start, ship.berth_deadline)
    if ship.planned_section is not None:
        moved = model.new_bool_var("")
        model.add(section == ship.planned_section).only_enforce_if(~moved)
        cost += MOVE_COST * moved
    return cost


def ours(task, seconds):
    best = replan.solve(replan.Task(replan.worlds.WORLDS["port"], task), seconds=seconds, workers=1)
    return best.bound, best.cost


def measure(name, solve, tasks, seconds):
    """The mean CPU time, in which a time-out counts as the time it took; and how many were proven."""
    times, proven = [], 0
    for task in tasks:
        began = time.process_time()
        bound, cost = solve(task.public, seconds)
        times.append(time.process_time() - began)
        optimum = task.reference.optimal_cost
        if bound > optimum or (cost is not None and cost < optimum):
            sys.exit(
                f"{name} is wrong on {task.id}: bound {bound} and cost {cost}, for an optimum of {optimum}."
            )
        proven += bound == cost
    print(
        f"{name}: {proven} of {len(tasks)} proven; CPU seconds: mean {mean(times):.3f}, "
        f"median {median(times):.3f}, worst {max(times):.2f}",
        flush=True,
    )
    return mean(times), proven


def main(cases: Path, *, baseline_seconds: float = 20, every: int = 1):
    """Time both solvers on every `every`th case. A baseline limit of 0 leaves the baseline out."""
    tasks = list(replan.load_pack(cases))[::every]
    fast, proven = measure("replan", ours, tasks, 120)
    if baseline_seconds:
        slow, _ = measure("textbook", textbook, tasks, baseline_seconds)
        print(f"ratio of the means: {slow / fast:.1f}")
    if proven < len(tasks):
        sys.exit("replan did not prove every case.")


if __name__ == "__main__":
    cyclopts.run(main)

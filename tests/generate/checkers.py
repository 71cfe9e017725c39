"""Each world's independent checker on a generated task, and what makes two tasks the same problem."""

import msgspec

from tests.port import test_against_grid as port
from tests.rail import test_against_grid as rail
from tests.rail.random_tasks import mutated, wild_plan


def cross_check(task, random, slips):
    """Assert that checker and simulator agree on the optimum and on poor plans. Gives the rules broken."""
    fields, best = msgspec.to_builtins(task.public), task.reference.optimal_plan
    if task.world.name == "port":
        port.confirm_references([task])
        plans = [*(port.nudged(random, best) for _ in range(slips)), port.scattered(random, fields, 12)]
        return [rule for plan in plans for rule in port.compare(task, fields, plan).blamed]
    assert rail.compare(task.public, fields, best) == ["legal"]
    plans = [*(mutated(random, fields, best) for _ in range(slips)), wild_plan(random, fields)]
    return [rule for plan in plans for rule in rail.compare(task.public, fields, plan)]


def shape(task):
    """Part of a task: no name, date, time of day or rule value is in it. Equal problems have equal shapes."""
    if hasattr(task, "ships"):
        zero = min(ship.arrival for ship in task.ships)
        ships = [
            (s.sections, s.handling, s.arrival - zero, s.due - zero, s.planned_section) for s in task.ships
        ]
        return (
            task.last_section,
            ships,
            [(b.first, b.last, b.start - zero, b.end - zero) for b in task.blocks],
        )
    zero = task.runs[0].dep[0]
    runs = [[minute - zero for minute in (*run.dep[:-1], *run.arr[1:])] for run in task.runs]
    late = [unit.ready - zero if (unit.ready or 0) > task.start else None for unit in task.units]
    closures = [(task.layout.index[c.where[0]], c.start - zero, c.end - zero) for c in task.closures]
    return runs, late, closures

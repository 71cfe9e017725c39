"""The plans at most `most` above the floor, among them all that are at most `cap` above it."""

from collections.abc import Sequence

from ortools.sat.python import cp_model

from replan.worlds.rail.model.motion import Course
from replan.worlds.rail.model.occupancy import Occupation, Occupations
from replan.worlds.rail.model.plan import order_for
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Order
from replan.worlds.rail.solve.conflicts import Conflicts
from replan.worlds.rail.solve.duty import DutyModel, RunVars, Use
from replan.worlds.rail.solve.floor import Alone
from replan.worlds.rail.solve.terms import Model, fixed


class RailModel:
    """It plans the sets in `alone`, around the track that the others have `taken`.

    What the `others_pay` at least is taken off each set's cap, and an event with more excess is left out.
    """

    def __init__(
        self,
        task: RailTask,
        alone: Sequence[Alone],
        taken: Occupations,
        others_pay: Sequence[int],
        cap: int,
        most: int,
    ) -> None:
        self.model = model = Model()
        self._duties = [
            DutyModel(model, task, costs, cap - paid) for costs, paid in zip(alone, others_pay, strict=True)
        ]
        conflicts = Conflicts(model, task)
        for number, others in enumerate(taken.sections):
            uses = [use for duty in self._duties for use in duty.sections[number]]
            conflicts.section(number, uses + _fixed_uses(task, others))
        for number, others in enumerate(taken.points):
            uses = [use for duty in self._duties for use in duty.points[number]]
            conflicts.platforms(number, uses + _fixed_uses(task, others))
        excess = [model.new_int_var(0, most - paid, "") for paid in others_pay]
        for duty, costs, above in zip(self._duties, alone, excess, strict=True):
            model.add(above + (costs.floor or 0) == sum(term for run in duty.runs for term in run.costs))
        model.add(sum(excess) <= most)
        model.minimize(sum(excess))

    def orders(self, solver: cp_model.CpSolver) -> dict[str, Order]:
        runs = (run for duty in self._duties for run in duty.runs)
        return {run.path.run.id: order_for(run.path, _course(solver, run)) for run in runs}


def _fixed_uses(task: RailTask, taken: Sequence[Occupation]) -> list[Use]:
    return [Use(task.layout.paths[it.train], fixed(it.enters), fixed(it.leaves), True, it.up) for it in taken]


def _course(solver: cp_model.CpSolver, run: RunVars) -> Course | None:
    """The course that gives a run its solved times, with a hold wherever it may wait."""
    if solver.boolean_value(run.cancelled):
        return None
    first = next((i for i, lit in run.starts.items() if solver.boolean_value(lit)), run.path.first)
    last = next(i for i, lit in run.ends.items() if solver.boolean_value(lit))
    waits = (i for i in range(first, last) if run.path.stops[i] or solver.boolean_value(run.dep[i].stopped))
    return Course(first, last, {i: solver.value(run.dep[i].time.value) for i in waits})

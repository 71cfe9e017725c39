"""An exact solver. The search's tree proves most tasks, and CP-SAT goes on from its plan and its bound."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from replan.core.errors import ReplanError
from replan.core.plans import Plan
from replan.core.solving import Limits, Solution
from replan.worlds.cpsat import UNPREPARED, Search
from replan.worlds.rail.model.occupancy import Occupations, occupancy
from replan.worlds.rail.model.past import still_to_do
from replan.worlds.rail.model.plan import read_orders, write_plan
from replan.worlds.rail.model.simulator import course_of, simulate
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import Order
from replan.worlds.rail.plans.greedy import dispatch
from replan.worlds.rail.search.bounds import bounds, others_pay
from replan.worlds.rail.search.sweep import Sweep
from replan.worlds.rail.search.tree import Tree, fits
from replan.worlds.rail.search.visits import NEVER
from replan.worlds.rail.solve.floor import Alone
from replan.worlds.rail.solve.model import RailModel
from replan.worlds.rail.solve.tidy import tidy

X = TypeVar("X")

# The models are small and need few conflicts, so whatever prepares the search costs more than it saves.
_PARAMETERS = UNPREPARED | {
    "use_sat_inprocessing": False,
    "new_linear_propagation": False,
    "auto_detect_greater_than_at_least_one_of": False,
    "transitive_precedences_work_limit": 0,
    "use_phase_saving": False,
}
_PACE = 6  # seconds that these models take for each of CP-SAT's deterministic seconds
_FIRST_CAP = 30
_SWEEP_STEPS = 300
_FEWEST_STEPS, _MOST_STEPS = 150, 500  # for the tree's bound
_MOST_PAYING_STEPS = 6000
_NEARLY = 1.1  # a cap this near the last one is not worth a search of its own
_SWEEP_SECONDS, _BOUND_SECONDS = 0.0005, 0.002  # that a step counts as


class _Found(NamedTuple):
    """What is known of the sets that are planned. NEVER as the bound proves that no plan is legal."""

    floor: int
    bound: int
    cost: int = NEVER
    orders: dict[str, Order] | None = None


def solve(task: RailTask, limits: Limits) -> Solution:
    """The cheapest legal plan that keeps to the frozen past. On a time-out with none, greedy's."""
    search = Search(limits, _PACE)
    tree = Tree(task) if fits(task) else None
    found = _by_tree(tree, search) if tree else None
    if found is None or found.bound < found.cost:
        alone = [Alone(task, duty) for duty in task.layout.duties]
        payments = others_pay(tree) if tree else ()
        found = _by_model(task, alone, occupancy(task, [], []), search, found, payments)
    if found.bound >= NEVER:
        return Solution(None, None, found.floor, found.floor, infeasible=True)
    orders = tidy(task, dispatch(task) if found.orders is None else found.orders)
    verdict = simulate(task, orders)
    if found.orders is None and not verdict.legal:
        return Solution(None, None, found.bound, found.floor)
    cost = found.bound if found.bound == found.cost else verdict.cost
    return Solution(write_plan(orders.values()), cost, found.bound, found.floor)


def solve_around(task: RailTask, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
    """The cheapest legal plan in which all but the `free` trains keep their orders in the legal `plan`.

    Only sets with a free train are planned. Their other trains run as early or late as the set lets them.
    """
    search = Search(limits, _PACE)
    given, problems = read_orders(task, list(plan))
    planned = simulate(task, given, problems)
    if not planned.legal:
        raise ReplanError("Only a legal plan can be solved around.")
    sets = {run.unit for run in task.runs if run.id in free}
    others = [journey for journey in planned.journeys if journey.unit not in sets]
    taken = occupancy(task, others, [stay for stay in planned.stays if stay.unit not in sets])
    settled = sum(it.amount for it in planned.items if task.layout.paths[it.subject].run.unit not in sets)
    kept = {run.id: given.get(run.id, Order(train=run.id)) for run in task.runs if run.id not in free}
    courses = {train: course_of(task, order)[0] for train, order in kept.items()}
    busy_until = max((minute for journey in planned.journeys for minute in journey.arr), default=0)
    duties = (duty for duty in task.layout.duties if duty.unit.id in sets)
    alone = [Alone(task, duty, courses, busy_until) for duty in duties if search.left]
    found = _by_model(task, alone, taken, search)
    orders = given if found.orders is None else still_to_do(task, found.orders) | kept
    cost = settled + found.cost if found.bound == found.cost else simulate(task, orders).cost
    return Solution(write_plan(orders.values()), cost, settled + found.bound, floor=0)


def _by_tree(tree: Tree, search: Search) -> _Found:
    """Sweep for a first plan, and raise the bound. If that is slow to meet it, sweep for a better plan."""
    floor = bound = sum(day.cost for day in tree.root.days if day.cost < NEVER)
    sweep = Sweep(tree).steps()
    for _ in _within(search, islice(sweep, _SWEEP_STEPS), _SWEEP_SECONDS):
        if tree.orders is not None:
            break
    for steps, bound in enumerate(_within(search, bounds(tree), _BOUND_SECONDS)):
        if bound > search.limits.most:
            return _Found(floor, bound, tree.cost, tree.orders)
        if steps >= min(max(_FEWEST_STEPS, _worth(bound - floor)), _MOST_STEPS):
            break
    if bound < tree.cost:
        list(_within(search, islice(sweep, _SWEEP_STEPS), _SWEEP_SECONDS))
    return _Found(floor, bound, tree.cost, tree.orders)


def _worth(cap: int) -> int:
    """The tree's steps that take about as long as CP-SAT does under this cap."""
    return cap**2 // 110


def _within(search: Search, steps: Iterable[X], seconds: float) -> Iterator[X]:
    """The steps that there is time for. Each takes about so many seconds."""
    for step in steps if search.left else ():
        yield step
        search.spend(seconds)
        if not search.left:
            return


def _by_model(
    task: RailTask,
    alone: Sequence[Alone],
    taken: Occupations,
    search: Search,
    known: _Found | None = None,
    payments: Iterable[Sequence[int]] = (),
) -> _Found:
    """Look for a plan within a cap above the floor, and raise the cap until it reaches the known plan.

    What the others must pay narrows a set's own cap, so `payments` get as much time as CP-SAT does.
    """
    floor = sum(costs.floor or 0 for costs in alone)
    if any(costs.floor is None for costs in alone):
        return _Found(floor, NEVER)
    found = known or _Found(floor, floor)
    most = int(min(found.cost - 1, search.limits.most)) - floor
    cap = min(most, max(_FIRST_CAP, int(1.25 * (found.bound - floor))))
    paid: Sequence[int] = [0] * len(alone)
    steps = _worth(cap)
    while search.left > 0 and found.bound - floor <= most:
        paid = _raised(paid, payments, min(steps, _MOST_PAYING_STEPS), search)
        dearest = max(paid, default=0)
        if dearest > most:
            return found._replace(bound=floor + dearest)
        cap = most if most <= _NEARLY * cap else max(cap, dearest)
        # Once the cap prunes no event, the total is freed too: only such a search proves that no plan exists.
        total = most if cap - dearest >= sum(costs.most_excess for costs in alone) else cap
        model = RailModel(task, alone, taken, paid, cap, total)
        outcome = search.run(model.model, **_PARAMETERS)
        if outcome.found:
            cost = floor + round(outcome.solver.objective_value)
            return _Found(floor, max(found.bound, floor + outcome.bound), cost, model.orders(outcome.solver))
        if not outcome.finished:
            break
        found, work = found._replace(bound=floor + total + 1), outcome.solver.deterministic_time
        cap += _widening(cap - min(paid, default=0), work)
        steps = int(2 * work * _PACE / _BOUND_SECONDS)
    return found


def _raised(
    paid: Sequence[int], payments: Iterable[Sequence[int]], steps: int, search: Search
) -> Sequence[int]:
    """What the others pay once the sets' trees have shared so many more steps."""
    sets = max(1, len(paid))
    return [paid, *_within(search, islice(payments, steps // sets), _BOUND_SECONDS * sets)][-1]


def _widening(cap: int, work: float) -> int:
    """A cap a quarter above the optimum triples the search, so the steps shrink as proofs get harder."""
    return int(cap * (0.8 if work < 0.001 else 0.35 if work < 0.015 else 0.15)) + 3

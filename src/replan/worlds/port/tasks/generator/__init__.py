"""Port tasks on invented quays. Ids name what each version drafts and keeps, so that may not change."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.generation import Generator, PlanChange
from replan.core.task import Task
from replan.worlds.kit.decisions import GAP_K_EACH, Policy, most_missed, require_misses
from replan.worlds.kit.local_search import require_gaps
from replan.worlds.port.model.simulator import simulate
from replan.worlds.port.model.task import PortTask
from replan.worlds.port.model.verdict import PortVerdict, Stay
from replan.worlds.port.plans.diagram import Diagram
from replan.worlds.port.plans.policies import first_come, greedy, one_by_one, push_later
from replan.worlds.port.plans.shortcuts import Rule, served, shortest, soonest
from replan.worlds.port.solve.floor import floor
from replan.worlds.port.tasks.generator.levels import LEVELS, SECOND_LEVELS, SECOND_TIERS, TIERS
from replan.worlds.port.tasks.generator.moves import moves
from replan.worlds.port.tasks.generator.puzzle import with_tight_dues
from replan.worlds.port.tasks.generator.timetable import undisturbed
from replan.worlds.port.tasks.generator.troubles import upset

_ORDERS: tuple[Rule, ...] = (
    lambda ship: ship.arrival,
    lambda ship: ship.due,
    lambda ship: ship.arrival + ship.handling,
    lambda ship: ship.due - ship.arrival - ship.handling,
    lambda ship: -ship.sections * ship.weight,
    lambda ship: ship.sections * ship.weight,
    lambda ship: ship.handling,
    lambda ship: -ship.handling,
    lambda ship: -ship.arrival,
)
_PLACES = Diagram.cheapest, soonest, shortest
_BEST_RULES = 9
_JAM_HOURS = 36
_LAZY_GAP = 200  # for one ship after another, which must earn less than the optimum with a slip in it


class PortGenerator(Generator[PortTask]):
    """Invents a quay, books ships at it, and disrupts that."""

    descriptions = tuple(tier.description for tier in LEVELS)
    test_sets: Sequence[str] = ("unseen", "hard")
    tiers = TIERS

    def draft(self, tier: str, dice: Dice) -> PortTask:
        """A task in which some ship cannot have its published berth."""
        shape = self.tiers[tier]
        task = upset(undisturbed(shape, dice), shape, dice)
        task = with_tight_dues(task, dice) if shape.tight_dues else task
        stays = first_come(task, task.ships)
        if not any(stay.moved or _waits(task, stay) for stay in stays):
            raise DroppedError("no ship is in another's way")
        if not shape.least_waiting <= sum(_waits(task, stay) for stay in stays) <= shape.most_waiting:
            raise DroppedError("the queue is too short, or too long for a quick proof")
        if shape.most_jammed and _jammed(task, stays) > shape.most_jammed:
            raise DroppedError("too many ships wait at once for a quick proof")
        return task

    def screen(self, tier: str, task: Task) -> None:
        """Keep a task on which the order of arrival, and then the local search, lose the tier's shares."""
        assert isinstance(task.public, PortTask)
        shape = self.tiers[tier]
        if shape.queue_gap:
            require_gaps(task, greedy(task.public), shape.queue_gap, shape.search_gap)

    def most_cost(self, tier: str, draft: PortTask) -> float:
        gap = self.tiers[tier].queue_gap
        return _most_missed(draft, [greedy], gap) if gap else math.inf

    def moves(self, task: PortTask) -> Iterable[PlanChange[PortVerdict]]:
        """Berth one or two ships again."""
        return moves(task)


class SecondPortGenerator(PortGenerator):
    """Keeps the drafts that no rule of thumb settles, and scales the reward to them."""

    version = 2
    previous = PortGenerator()
    descriptions = tuple(tier.description for tier in SECOND_LEVELS)
    test_sets = ()
    tiers = SECOND_TIERS

    def draft(self, tier: str, dice: Dice) -> PortTask:
        task = super().draft(tier, dice)
        return replace(task, rules=replace(task.rules, gap_k=GAP_K_EACH * len(task.ships)))

    def screen(self, tier: str, task: Task) -> None:
        self.screen_live(tier, task)
        super().screen(tier, task)

    def most_cost(self, tier: str, draft: PortTask) -> float:
        """From the first few rules, of which one is nearly always the best."""
        shape = self.tiers[tier]
        return _most_missed(draft, _rules(shape.orders)[:_BEST_RULES], shape.rule_gap)

    def screen_live(self, tier: str, task: Task) -> None:
        """Keep a task on which every rule of thumb loses the tier's share."""
        shape = self.tiers[tier]
        require_misses(task, [*_rules(shape.orders), push_later], shape.rule_gap)
        require_misses(task, [one_by_one], _LAZY_GAP)

    def fingerprint(self, task: PortTask) -> str:
        """Only the quay's width and the booked ships' sizes and work, which no news changes."""
        ships = sorted((ship.sections, ship.workload) for ship in task.ships if ship.planned_hour is not None)
        return str((task.last_section - task.first_section, ships))


def _rules(orders: int | None) -> list[Policy]:
    return [partial(served, rule=it, place=place) for it in _ORDERS[:orders] for place in _PLACES]


def _most_missed(draft: PortTask, policies: Iterable[Policy], gap: int) -> float:
    verdicts = (simulate(draft, list(policy(draft))) for policy in policies)
    least = min((verdict.cost for verdict in verdicts if verdict.legal), default=None)
    return math.inf if least is None else most_missed(least, floor(draft), draft.rules.gap_k, gap)


def _jammed(task: PortTask, stays: Iterable[Stay]) -> int:
    arrivals = [task.ship_by_id[stay.ship].arrival for stay in stays if _waits(task, stay)]
    return max((sum(0 <= it - first < _JAM_HOURS for it in arrivals) for first in arrivals), default=0)


def _waits(task: PortTask, stay: Stay) -> int:
    return stay.berth_hour - task.ship_by_id[stay.ship].arrival


GENERATOR = SecondPortGenerator()

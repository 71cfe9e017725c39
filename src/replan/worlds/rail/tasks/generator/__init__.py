"""Rail tasks on invented lines. Ids name what each version drafts and keeps, so that may not change."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.generation import Generator, PlanChange
from replan.core.task import Task
from replan.worlds.kit.decisions import GAP_K_EACH, Policy, misses, require_misses
from replan.worlds.kit.local_search import require_gaps
from replan.worlds.rail import WORLD
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import RailVerdict
from replan.worlds.rail.plans.greedy import greedy
from replan.worlds.rail.plans.policies import first_come
from replan.worlds.rail.plans.shortcuts import least, most, settled
from replan.worlds.rail.tasks.generator.duties import one_of_twins, with_duties
from replan.worlds.rail.tasks.generator.levels import LEVELS, SECOND_LEVELS, SECOND_TIERS, TIERS
from replan.worlds.rail.tasks.generator.moves import moves
from replan.worlds.rail.tasks.generator.timetable import undisturbed
from replan.worlds.rail.tasks.generator.troubles import upset

_CUES = "wait", "stops", "late", "slack", "named", "duty", "due"
_HOLDS = [partial(settled, rule=way(cue)) for cue in _CUES for way in (least, most)]
_RULES: list[Policy] = [*_HOLDS, greedy]
_BY_NAME: list[Policy] = [partial(settled, rule=way("named")) for way in (least, most)]


class RailGenerator(Generator[RailTask]):
    """Invents a line, lays a timetable on it, and disrupts that."""

    descriptions = tuple(tier.description for tier in LEVELS)
    test_sets: Sequence[str] = ("unseen", "hard")
    tiers = TIERS

    def draft(self, tier: str, dice: Dice) -> RailTask:
        """A task that is known to have a legal plan, since proving that there is none takes long."""
        shape = self.tiers[tier]
        task = upset(undisturbed(shape, dice), shape, dice)
        left_alone = WORLD.simulate(task, [])
        if left_alone.legal or left_alone.size - left_alone.clean > shape.most_blamed:
            raise DroppedError("too few or too many trains are in conflict")
        plan, (lowest, highest) = first_come(task), shape.queue_cost
        if plan is None or not (queued := WORLD.simulate(task, list(plan))).legal:
            raise DroppedError("first come, first served finds no legal plan")
        if not lowest <= queued.cost <= highest:
            raise DroppedError("the queue is too short or too long")
        return task

    def screen(self, tier: str, task: Task) -> None:
        """Keep a task with the tier's excess, on which the local search loses the tier's share."""
        assert isinstance(task.public, RailTask)
        shape = self.tiers[tier]
        if task.costs.optimal_cost - task.costs.floor_cost < shape.least_excess:
            raise DroppedError("the trains are too little in each other's way")
        if shape.search_gap:
            require_gaps(task, first_come(task.public) or [], 0, shape.search_gap)

    def moves(self, task: RailTask) -> Iterable[PlanChange[RailVerdict]]:
        """Send one or two sets through the line again."""
        return moves(task)


class SecondRailGenerator(RailGenerator):
    """Keeps the drafts that no rule of thumb settles, and scales the reward to them."""

    version = 2
    previous = RailGenerator()
    descriptions = tuple(tier.description for tier in SECOND_LEVELS)
    test_sets = ()
    tiers = SECOND_TIERS

    def draft(self, tier: str, dice: Dice) -> RailTask:
        """Few small drafts need a decision by chance, so their sets are given pressing duties."""
        shape, task = self.tiers[tier], super().draft(tier, dice)
        task = replace(task, rules=replace(task.rules, gap_k=GAP_K_EACH * len(task.runs)))
        if tier == "level-0":
            return one_of_twins(task, shape.rule_gap, dice)
        return with_duties(task, dice) if shape.pressing else task

    def screen(self, tier: str, task: Task) -> None:
        """Keep a task on which every rule of thumb loses the tier's share."""
        if tier != "level-0":
            gap = self.tiers[tier].rule_gap
            holds = [partial(policy, too_dear=partial(misses, task, gap=gap)) for policy in _HOLDS]
            require_misses(task, [*holds, greedy], gap)
        super().screen(tier, task)

    def most_cost(self, tier: str, draft: RailTask) -> float:
        """The tier's most excess above the floor."""
        excess = self.tiers[tier].most_excess
        return math.inf if excess is None else WORLD.floor(draft) + excess

    def screen_live(self, tier: str, task: Task) -> None:
        """With two trains some rule is right, so there a coin that is fixed by the id says which is not."""
        rules = [Dice(task.id).choice(_BY_NAME)] if tier == "level-0" else _RULES
        require_misses(task, rules, self.tiers[tier].rule_gap)

    def fingerprint(self, task: RailTask) -> str:
        """Only the running times, since live play changes the closures. So tests have lines of their own."""
        return str(sorted(sorted(run.seg) for run in task.runs))


GENERATOR = SecondRailGenerator()

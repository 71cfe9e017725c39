"""Tasks on invented networks. Ids name what it drafts, so that may not change."""

from collections.abc import Sequence

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.generation import Generator, keep_to_side
from replan.worlds.network.model.task import NetworkTask, Train
from replan.worlds.network.tasks.generator.deadlines import against_rules, timetabled
from replan.worlds.network.tasks.generator.levels import LARGE, LEVELS, TIERS
from replan.worlds.network.tasks.generator.timetable import fleet_of, task_of, timetable
from replan.worlds.network.tasks.generator.traffic import Traffic
from replan.worlds.network.tasks.generator.troubles import upset
from replan.worlds.network.tasks.generator.twins import one_of_twins


class NetworkGenerator(Generator[NetworkTask]):
    """Invents a network and its trains, disrupts them, and sets deadlines that call for a decision."""

    descriptions = tuple(tier.description for tier in LEVELS)
    test_sets = ("large",)

    def draft(self, tier: str, dice: Dice) -> NetworkTask:
        """It is screened already, against a plan that is known, so that no proof is made in vain."""
        return self.draft_for(tier, dice, None)

    def draft_for(self, tier: str, dice: Dice, test: bool | None) -> NetworkTask:
        """The deadlines take nearly all the time, and the fingerprint is known before them."""
        shape = TIERS[tier] if tier in TIERS else dice.choice(LARGE)
        runs = timetable(shape, dice)
        planned = fleet_of(runs)
        notices = upset(runs, shape, dice)
        fleet = fleet_of(runs)
        if test is not None:
            keep_to_side(_running_times(fleet), test)
        if shape in LARGE:
            return task_of(fleet, timetabled(planned, dice), notices)
        traffic = Traffic.left_alone(fleet)
        if not traffic.conflicts:
            raise DroppedError("the trains are not in each other's way")
        deadlines = (one_of_twins if len(fleet) == 2 else against_rules)(traffic, shape.rule_gap, dice)
        return task_of(fleet, deadlines, notices)

    def fingerprint(self, task: NetworkTask) -> str:
        """Only the running times, so tests have networks of their own."""
        return _running_times(task.fleet)


def _running_times(fleet: Sequence[Train]) -> str:
    return str(sorted(sorted(it.duration for it in train.operations) for train in fleet))


GENERATOR = NetworkGenerator()

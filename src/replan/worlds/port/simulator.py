"""The simulator: from a plan's entries to its verdict."""

from replan.worlds.port import rules
from replan.worlds.port.motion import stay_of
from replan.worlds.port.plan import read_berthings
from replan.worlds.port.task import PortTask
from replan.worlds.port.verdict import PortVerdict


def simulate(task: PortTask, entries: list[object]) -> PortVerdict:
    berthings, problems = read_berthings(task, entries)
    stays = [
        stay_of(task, ship, entry.hour, entry.section, entry.cranes)
        for ship in task.ships
        if (entry := berthings.get(ship.id)) is not None
    ]
    use = rules.crane_use(task, stays)
    violations = rules.violations(task, stays, use)
    size = len(task.ships)
    clean = size - len({ship for violation in violations for ship in violation.ships})
    return PortVerdict(
        violations=violations,
        problems=problems,
        cost=sum([stay.cost for stay in stays]),
        size=size,
        clean=clean,
        delivered=clean / size if size else 1.0,
        stays=stays,
        crane_use=use,
        delay_cost=sum([stay.delay_cost for stay in stays]),
        moves=sum([stay.moved for stay in stays]),
    )

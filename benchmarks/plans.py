"""Plans of known kinds, for the benchmarks of repair and of the rewards."""

from replan.core.drawer import seeded
from replan.grading.slips import slipped
from replan.worlds.rail.model.clock import clock


def near_miss(task, slips, draw=0):
    """The optimum with a slip in each of so many entries."""
    dice = seeded(f"{task.id} {slips} slips {draw}")
    return slipped(task.reference.optimal_plan, task.world.subject_key, dice, slips)


def random_plan(task, draw=0):
    """Readable entries with no thought in them, many of which break a rule by themselves."""
    dice = seeded(f"{task.id} random {draw}")
    if task.world.name == "port":
        return [_berthing(task.public, ship, dice) for ship in task.public.ships]
    if task.world.name == "network":
        return [_hold(train, dice) for train in task.public.fleet if dice.random() < 0.5]
    return [{"train": run.id} | _order(run, dice) for run in task.public.runs if dice.random() < 0.5]


def _berthing(task, ship, dice):
    return {
        "ship": ship.id,
        "berth_hour": ship.arrival + dice.randint(-5, 48),
        "section": dice.randint(task.first_section, task.last_section),
        "cranes": dice.randint(1, 7),
    }


def _hold(train, dice):
    until = train.operations[0].earliest + dice.randrange(40)
    return {"train": train.name, "hold": {dice.choice(train.operations).name: until}}


def _order(run, dice):
    i = dice.randrange(len(run.route) - 1)
    hold = {"hold": {run.route[i]: clock(run.dep[i] + dice.randrange(40))}}
    cuts = [{"cancel": True}, {"to": dice.choice(run.route)}, {"from": dice.choice(run.route)}]
    return hold if dice.random() < 0.7 else dice.choice(cuts)

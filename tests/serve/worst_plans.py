"""Plans that make a grade as long as it can be, for tests and benchmarks."""

from replan.core.plans import MAX_PLAN_ENTRIES


def largest_task(pack, split):
    return pack[max(pack.ids(split), key=lambda task_id: pack.outline(task_id)[1])]


def worst_plans(task):
    """The first breaks the most rules, and the second adds entry problems to that."""
    crowded = _CROWDED[task.world.name](task.public)
    odd = '\N{TRAIN}"\\' * 20
    junk = [{task.world.subject_key: f"{odd}{n}"} if n % 2 else {odd: n} for n in range(200)]
    return [crowded, crowded + junk, [{}] * MAX_PLAN_ENTRIES, odd * 1000]


def _all_ships_at_once(public):
    return [{"ship": ship.id, "berth_hour": 0, "section": public.first_section} for ship in public.ships]


def _all_trains_at_once(public):
    late = f"{(public.end + 60) // 60 % 24:02}:00"
    return [{"train": run.id, "hold": {run.route[-2]: late}} for run in public.runs]


_CROWDED = {"port": _all_ships_at_once, "rail": _all_trains_at_once}

"""The network's rules of thumb. The generator's screen has under half of them."""

from functools import partial
from itertools import product

from replan.worlds.network.model.plan import write_plan
from replan.worlds.network.plans.policies import one_by_one
from replan.worlds.network.tasks.generator.rules_of_thumb import CUES, Deadline, giving_way, queued
from replan.worlds.network.tasks.generator.traffic import Traffic

OF_ONE_TRAIN = "slack for its weight", "slack", "weight", "due", "ready", "arrival"
WAYS = {1: "least", -1: "most"}

_last = {}


def opened(task):
    """The traffic remembers what each decision leads to, so the rules share one."""
    if task.task_id not in _last:
        deadlines = [Deadline(it["threshold"], it["coeff"]) for it in task.objective]
        _last.clear()
        _last[task.task_id] = Traffic.left_alone(task.fleet), deadlines
    return _last[task.task_id]


def planned(action, order, task):
    return write_plan(task, (trip.journey for trip in action(*opened(task), order) or ()))


def orders(cues, ties):
    return product(product(cues, WAYS), product(ties, WAYS))


RULES = {
    f"{', then '.join(f'{WAYS[sign]} {cue}' for cue, sign in order)}: {name}": partial(planned, action, order)
    for name, action, some in (
        ("gives way", giving_way, orders(CUES, ("named", "weight", "due", "ready", "slack"))),
        ("goes first", queued, orders(OF_ONE_TRAIN, ("ready",))),
    )
    for order in some
}


def hours_apart(task):
    """Each train sets out five hours after the one before it."""
    return [{"train": it.name, "hold": {it.operations[0].name: 300 * it.number}} for it in task.fleet]


LAZY = {"one-by-one": one_by_one, "hours apart": hours_apart}


def cues_of(task):
    """Each cue of the two trains that meet first."""
    traffic, deadlines = opened(task)
    return {name: [cue(deadlines, traffic, it) for it in traffic.conflict] for name, cue in CUES.items()}

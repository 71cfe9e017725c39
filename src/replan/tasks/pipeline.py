"""Making a task, of a record or a generator: draft it, give it news if it is live, prove it and screen it."""

import dataclasses
from typing import Any

from msgspec.structs import replace

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.errors import ReplanError, shown
from replan.core.generation import attempts, keep_to_side
from replan.core.plans import read_plan
from replan.core.solving import Limits, reference_of
from replan.core.task import PublicTask, Task
from replan.core.world import World
from replan.episode.episode import Episode
from replan.episode.policies import REPLANNER, played
from replan.grading.solve import solve_within
from replan.tasks.ids import generated_id, generator_of, read_id

UNPROVEN = "no proof within the limit"

_LIMITS = Limits(seconds=3600, repeatable=True)


def generate(world: World[Any, Any], level: object, seed: object, live: bool = False) -> Task:
    """Invent a task and prove its optimum."""
    return rebuild(world, generated_id(world, level, seed, live))


def rebuild(world: World[Any, Any], task_id: str) -> Task:
    """The generated task with this id, proven."""
    if (parts := read_id(world, task_id)) is None:
        raise ReplanError(f"{shown(task_id)} is not the id of a generated {world.name} task.")
    generator, tier = generator_of(world, parts), parts.tier
    for number, draft in enumerate(attempts(generator, tier, task_id, parts.test)):
        public = replace(draft, task_id=task_id, split=parts.split, difficulty=tier)
        try:
            keep_to_side(generator.fingerprint(public), parts.test)
            if parts.live:
                task = proven(world, public, news=Dice(f"{task_id} news {number}"))
                generator.screen_live(tier, task)
                _require_costly_news(task)
            else:
                task = proven(
                    world, public, dataclasses.replace(_LIMITS, most=generator.most_cost(tier, public))
                )
                generator.screen(tier, task)
            return task
        except DroppedError as reason:
            if str(reason) == UNPROVEN:  # or a quicker solver would give this id another task
                break
    raise ReplanError(f"The {world.name} generator found no proven task for {task_id}. Take another seed.")


def proven(
    world: World[Any, Any], draft: PublicTask, limits: Limits = _LIMITS, news: Dice | None = None
) -> Task:
    """A draft with its reference, and live if there are dice for its news. Raises `DroppedError`."""
    first, later = (draft, ()) if news is None else world.live().reveal(draft, news)
    if news is not None and not 1 <= len(later) <= 4:
        raise DroppedError("too few or too many stages")
    best = solve_within(Task(world, first, None, later).whole, limits)
    if best.bound > limits.most:
        raise DroppedError("its optimum is above the most that the generator keeps")
    if best.plan is None or not best.proven:
        raise DroppedError("no legal plan" if best.infeasible else UNPROVEN)
    return Task(world, first, reference_of(best), later)


def searched(world: World[Any, Any], draft: PublicTask, limits: Limits) -> Task:
    """A draft with the best reference that the limits allow, proven or not. Raises `DroppedError`."""
    best = solve_within(Task(world, draft), limits)
    if best.plan is None:
        raise DroppedError("no legal plan within the limit")
    return Task(world, draft, reference_of(best))


def replanned(task: Task) -> Task:
    """A live task for a pack, if the replanner finishes it legally and its first plan would not have.

    Its commits are stored with the reference, so that playing them again needs no solver.
    """
    episode = played(task, REPLANNER)
    if not (episode.grade and episode.grade.legal):
        raise DroppedError("replanner is left with no legal plan")
    commits = tuple(read_plan(turn.plan) for turn in episode.history)
    stubborn = Episode(task)
    while not stubborn.done:
        stubborn.submit(commits[0])
    if stubborn.grade and stubborn.grade.legal:
        raise DroppedError("the first plan survives the news")
    return Task(task.world, task.public, replace(task.reference, replanner=commits), task.news)


def _require_costly_news(task: Task) -> None:
    """`replanned` depends on the plan that the solver picks, so an id asks only that the optimum rises."""
    if task.costs.optimal_cost <= proven(task.world, task.public).costs.optimal_cost:
        raise DroppedError("the news costs nothing")

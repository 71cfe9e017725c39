"""The slow part of a build. It needs only the public task, so a worker needs no record and no shared disk."""

import hashlib
from dataclasses import dataclass
from typing import Any

import msgspec

from replan.core.dice import Dice
from replan.core.drawer import DroppedError
from replan.core.errors import ReplanError
from replan.core.solving import Limits
from replan.core.task import Reference, Task
from replan.core.world import World
from replan.grading.grade import grade
from replan.grading.solve import SolverMismatchError
from replan.tasks.build.recipe import LARGE, TEST_SETS
from replan.tasks.build.supply import inventor
from replan.tasks.cache import code_digest
from replan.tasks.pipeline import proven, rebuild, replanned, searched
from replan.tasks.task_line import encode_task
from replan.worlds import WORLDS


class Proof(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the solver made of a candidate: a reference, or why there is none."""

    reference: Reference | None = None
    rewards: dict[str, float] = {}  # of each policy, under `standard`
    failure: str | None = None
    line: str | None = None  # the task as a pack stores it, if the worker made more than its reference


@dataclass(frozen=True)
class Job:
    world: str
    task_id: str
    draft: bytes  # as JSON. A generated task has none, as its id rebuilds it
    limits: Limits
    code: str  # the `code_digest` that it must be proven by
    live: bool = False

    @property
    def key(self) -> str:
        """Jobs with the same key have the same proof."""
        head = f"{self.world} {self.code} {self.limits.seconds} {self.live} {self.task_id} "
        return hashlib.sha256(head.encode() + self.draft).hexdigest()


def prove(job: Job) -> Proof:
    """Do a job, in any process."""
    if job.code != code_digest(job.world):
        raise ReplanError(
            f"A worker has other {job.world} code than the builder. Give all the same replan and OR-Tools.",
            "other_code",
        )
    try:
        task = _made(WORLDS[job.world], job)
    except DroppedError as reason:
        return Proof(failure=str(reason))
    line = encode_task(task).decode() if job.live or not job.draft else None
    return Proof(reference=task.reference, rewards=_rewards(task.whole), line=line)


def _made(world: World[Any, Any], job: Job) -> Task:
    if not job.draft:
        return rebuild(world, job.task_id)
    draft = msgspec.json.decode(job.draft, type=world.task_type)
    if draft.split == LARGE:
        return searched(world, draft, job.limits)
    task = proven(world, draft, job.limits, news=Dice(job.task_id) if job.live else None)
    if task.split in TEST_SETS:
        inventor(world, task.split).screen(task.split, task)
    return replanned(task) if task.live else task


def _rewards(task: Task) -> dict[str, float]:
    rewards, optimum = {}, task.costs.optimal_cost
    for name, policy in task.world.policies.items():
        graded = grade(task, policy(task.public))
        if graded.cost is not None and graded.cost < optimum:
            raise SolverMismatchError(f"{task.id}: {name} costs {graded.cost}, below the optimum {optimum}.")
        rewards[name] = graded.reward
    return rewards

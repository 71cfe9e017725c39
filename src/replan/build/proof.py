"""The slow part of a build. It needs only the public task, so a worker needs no record and no shared disk."""

import functools
import hashlib
import inspect
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import msgspec

from replan.core.errors import ReplanError
from replan.core.grading import grade
from replan.core.solving import Limits, SolverMismatchError, solve_within
from replan.core.task import Reference, Task
from replan.worlds import WORLDS

UNPROVEN = "no proof within the limit"
INFEASIBLE = "no legal plan"


class Proof(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the solver made of a candidate: a reference, or why there is none."""

    reference: Reference | None = None
    rewards: dict[str, float] = {}  # of each policy, under `standard`
    failure: str | None = None


@dataclass(frozen=True)
class Job:
    world: str
    task: bytes  # the public task as JSON
    limits: Limits
    code: str  # the `code_digest` that it must be proven by

    @property
    def key(self) -> str:
        """Jobs with the same key have the same proof."""
        return hashlib.sha256(
            f"{self.world} {self.code} {self.limits.seconds} ".encode() + self.task
        ).hexdigest()


@functools.cache
def code_digest(name: str) -> str:
    """Changes with a world's rules, solver and policies, whether or not anyone raised a version."""
    world = WORLDS[name]
    versions = [found.version for it in ("replan", "ortools") for found in metadata.distributions(name=it)]
    digest = hashlib.sha256(repr([world.rules_version, *dict.fromkeys(versions)]).encode())
    module = Path(inspect.getfile(type(world)))
    in_package = module.with_name("__init__.py").exists()
    for source in sorted(module.parent.rglob("*.py")) if in_package else [module]:
        digest.update(source.read_bytes())
    return digest.hexdigest()


def prove(job: Job) -> Proof:
    if job.code != code_digest(job.world):
        raise ReplanError(
            f"A worker has other {job.world} code than the builder. Give all the same replan and OR-Tools."
        )
    world = WORLDS[job.world]
    public = msgspec.json.decode(job.task, type=world.task_type)
    best = solve_within(Task(world, public), job.limits)
    if best.plan is None or best.cost is None or not best.proven:
        return Proof(failure=INFEASIBLE if best.infeasible else UNPROVEN)
    reference = Reference(optimal_cost=best.cost, optimal_plan=best.plan, floor_cost=best.floor)
    task = Task(world, public, reference)
    rewards = {}
    for name, policy in world.policies.items():
        graded = grade(task, policy(public))
        if graded.cost is not None and graded.cost < best.cost:
            raise SolverMismatchError(
                f"{task.id}: {name} costs {graded.cost}, below the optimum {best.cost}."
            )
        rewards[name] = graded.reward
    return Proof(reference=reference, rewards=rewards)

"""Candidate tasks, and how far each has got: drawn, then proven, then screened."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from typing import Any

import msgspec

from replan.build.journal import Journal
from replan.build.proof import Job, Proof, code_digest
from replan.build.recipe import Recipe
from replan.core.drawer import Drawer, DroppedError
from replan.core.task import PublicTask, Task
from replan.worlds import WORLDS

# Fields with these names, at any depth, only describe a task. No rule reads them.
_LABELS = {*PublicTask.__struct_fields__, "cause", "label"}


@dataclass(eq=False)
class Candidate:
    id: str
    job: Job | None = None  # None if it was dropped as it was drawn
    problem: bytes = b""  # the same for tasks that differ only in their labels
    proof: Proof | None = None
    dropped: str | None = None

    @property
    def waiting(self) -> bool:
        return self.proof is None and self.dropped is None


def problem_digest(task: PublicTask) -> bytes:
    return hashlib.sha256(
        msgspec.json.encode(_unlabelled(msgspec.to_builtins(task)), order="sorted")
    ).digest()


def _unlabelled(value: object) -> object:
    match value:
        case dict():
            return {key: _unlabelled(field) for key, field in value.items() if key not in _LABELS}
        case [dict(), *_]:
            return [_unlabelled(item) for item in value]
    return value


class Candidates:
    """Every candidate of one build, by id. Each is drawn once, and looks for its proof in the journal."""

    def __init__(self, recipe: Recipe, journal: Journal, drawer: Drawer[Any]) -> None:
        self._recipe = recipe
        self._journal = journal
        self._world = WORLDS[recipe.world]
        self.drawer = drawer
        self._drawn: dict[str, Candidate] = {}
        self._streams: dict[tuple[str, str], Iterator[str]] = {}

    def __getitem__(self, task_id: str) -> Candidate:
        if task_id not in self._drawn:
            self._drawn[task_id] = self._draw(task_id)
        return self._drawn[task_id]

    def stream(self, split: str, stratum: str) -> Iterator[str]:
        """A stratum's ids from the first. The drawer is asked once, as its search for them may be slow."""
        key = split, stratum
        ids = self._streams[key] if key in self._streams else self.drawer.candidates(split, stratum)
        self._streams[key], copy = tee(ids)
        return copy

    def settle(self, candidate: Candidate, proof: Proof) -> None:
        """Take a proof that has just been made."""
        assert candidate.job is not None
        self._journal.add(candidate.job.key, proof)
        self._screen(candidate, proof)

    def task(self, candidate: Candidate) -> Task:
        """The task as the solver saw it, with its reference."""
        assert candidate.job is not None
        assert candidate.proof is not None
        public = msgspec.json.decode(candidate.job.task, type=self._world.task_type)
        return Task(self._world, public, candidate.proof.reference)

    def _draw(self, task_id: str) -> Candidate:
        try:
            public = self.drawer.draw(task_id)
        except DroppedError as reason:
            return Candidate(task_id, dropped=str(reason))
        world = self._recipe.world
        job = Job(world, msgspec.json.encode(public), self._recipe.limits, code_digest(world))
        candidate = Candidate(task_id, job, problem_digest(public))
        if proof := self._journal.get(job.key):
            self._screen(candidate, proof)
        return candidate

    def _screen(self, candidate: Candidate, proof: Proof) -> None:
        candidate.proof, candidate.dropped = proof, proof.failure
        if proof.failure is None:
            try:
                self.drawer.screen(self.task(candidate).public, proof.rewards)
            except DroppedError as reason:
                candidate.dropped = str(reason)

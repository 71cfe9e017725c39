"""Candidate tasks, and how far each has got: drawn, then proven, then screened."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee

import msgspec

from replan.core.drawer import DroppedError
from replan.core.task import Task
from replan.tasks.build.journal import Journal
from replan.tasks.build.overlap import problem_digest
from replan.tasks.build.proof import Job, Proof
from replan.tasks.build.recipe import Recipe
from replan.tasks.build.supply import Lot, Supply
from replan.tasks.cache import code_digest
from replan.tasks.task_line import decode_task
from replan.worlds import WORLDS

EXCLUDED = "in an excluded pack"
EXCLUDED_PROBLEM = "the same problem as a task of an excluded pack"


@dataclass(eq=False)
class Candidate:
    id: str
    job: Job | None = None  # None if it was dropped as it was drawn
    problem: bytes = b""  # empty until the whole task is known
    proof: Proof | None = None
    dropped: str | None = None

    @property
    def waiting(self) -> bool:
        return self.proof is None and self.dropped is None


class Candidates:
    """Every candidate of one build, by id. Each is drawn once, and looks for its proof in the journal."""

    def __init__(self, recipe: Recipe, journal: Journal, supply: Supply, excluded: set[str | bytes]) -> None:
        self._recipe = recipe
        self._journal = journal
        self._world = WORLDS[recipe.world]
        self._excluded = excluded
        self.supply = supply
        self._drawn: dict[str, Candidate] = {}
        self._streams: dict[tuple[str, str], Iterator[Lot]] = {}

    def __getitem__(self, lot: Lot) -> Candidate:
        if lot.id not in self._drawn:
            self._drawn[lot.id] = self._draw(lot)
        return self._drawn[lot.id]

    def stream(self, split: str, stratum: str) -> Iterator[Lot]:
        """A stratum's lots from the first. The supply is asked once, as its search for them may be slow."""
        key = split, stratum
        self._streams[key], copy = tee(self._streams.get(key) or self.supply.lots(split, stratum))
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
        if candidate.proof.line is not None:
            return decode_task(self._world, candidate.proof.line.encode())
        public = msgspec.json.decode(candidate.job.draft, type=self._world.task_type)
        return Task(self._world, public, candidate.proof.reference)

    def _draw(self, lot: Lot) -> Candidate:
        if lot.id in self._excluded:
            return Candidate(lot.id, dropped=EXCLUDED)
        try:
            draft = lot.draft() if lot.draft else None
        except DroppedError as reason:
            return Candidate(lot.id, dropped=str(reason))
        recipe = self._recipe
        problem = problem_digest(draft) if draft and not recipe.live else b""
        if problem in self._excluded:
            return Candidate(lot.id, dropped=EXCLUDED_PROBLEM)
        encoded = msgspec.json.encode(draft) if draft else b""
        job = Job(recipe.world, lot.id, encoded, recipe.limits, code_digest(recipe.world), recipe.live)
        candidate = Candidate(lot.id, job, problem)
        if proof := self._journal.get(job.key):
            self._screen(candidate, proof)
        return candidate

    def _screen(self, candidate: Candidate, proof: Proof) -> None:
        candidate.proof, candidate.dropped = proof, proof.failure
        if proof.failure is not None:
            return
        public = self.task(candidate).whole.public
        candidate.problem = candidate.problem or problem_digest(public)
        try:
            if candidate.problem in self._excluded:
                raise DroppedError(EXCLUDED_PROBLEM)
            self.supply.screen(public, proof.rewards)
        except DroppedError as reason:
            candidate.dropped = str(reason)

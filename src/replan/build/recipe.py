"""What to build. A pack's bytes depend on this, the record and the code, and on nothing else."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from replan.core.errors import ReplanError
from replan.core.solving import Limits
from replan.core.task import SPLITS

DEFAULT_SIZES = {"train": 1000, "eval": 100, "starter": 200}
MAX_SIZE = 100_000


@dataclass(frozen=True)
class Recipe:
    """A size of None stands for the default, or for as many as a small record gives. Any other is exact."""

    world: str
    train: int | None = None
    eval: int | None = None
    starter: int | None = None
    record: Path | None = None
    held_out: tuple[int, ...] | None = None  # eval's ISO weeks
    seconds: float = 60  # for one proof, in the solver's deterministic time

    def __post_init__(self) -> None:
        for split in SPLITS:
            if not 0 <= self.size(split) <= MAX_SIZE:
                raise ReplanError(f"--{split} must be from 0 to {MAX_SIZE}, not {self.size(split)}.")
        if not any(self.size(split) for split in SPLITS):
            raise ReplanError("Every split has a size of 0, so there is nothing to build.")
        for week in self.held_out or ():
            if not 1 <= week <= 53:
                raise ReplanError(f"--held-out takes ISO weeks from 1 to 53, not {week}.")
        if not self.seconds > 0:
            raise ReplanError(f"--seconds must be more than 0, not {self.seconds:g}.")

    def asked(self, split: str) -> int | None:
        return {"train": self.train, "eval": self.eval, "starter": self.starter}[split]

    def size(self, split: str) -> int:
        asked = self.asked(split)
        return DEFAULT_SIZES[split] if asked is None else asked

    @property
    def limits(self) -> Limits:
        return Limits(float(self.seconds), workers=1, repeatable=True)

    @property
    def command(self) -> str:
        """The command that builds it. The record goes by its name, since a pack may be published."""
        words = ["replan", "build", self.world]
        for split in SPLITS:
            if self.asked(split) is not None:
                words += [f"--{split}", str(self.size(split))]
        if self.record is not None:
            words += ["--record", self.record.resolve().name]
        if self.held_out is not None:
            words += ["--held-out", *map(str, sorted(set(self.held_out)))]
        return shlex.join([*words, "--seconds", f"{self.seconds:.15g}"])

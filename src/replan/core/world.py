"""The contract between a world and everything that is written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from replan.core.drawer import Drawer
from replan.core.errors import ReplanError
from replan.core.plans import Plan
from replan.core.solving import Limits, Solution
from replan.core.task import PublicTask, Reference
from replan.core.verdict import Verdict

T = TypeVar("T", bound=PublicTask)
V = TypeVar("V", bound=Verdict)

Detail = Literal["compact", "full"]


class World(ABC, Generic[T, V]):
    """One kind of schedule: its rules, its words, its solver and its tasks.

    Only `grade_fields` is given a reference. Import solvers, drawers and charts inside the methods that use
    them, so that grading stays light.
    """

    name: str  # on the command line and in packs
    title: str  # what the agent does, in one line
    env_name: str  # in OpenEnv's Task API
    env_prefix: str  # of environment variables that set this world's limits, as in PREFIX_MAX_CHECKS
    rubric_name: str
    clean_name: str  # the rubric child that scores illegal plans
    size_name: str  # what `size` counts, in the plural
    rules_version: int  # goes up with any change to what is legal or what it costs
    prompt_version: int  # goes up with any change to the text that the agent reads
    task_type: type[T]
    verdict_type: type[V]
    entry_schema: Mapping[str, Any]  # JSON Schema of one plan entry
    policies: Mapping[str, Callable[[T], Plan]]  # built-in baselines; "greedy" is required
    pack_path: Path  # the pack that ships

    @abstractmethod
    def simulate(self, task: T, entries: list[object]) -> V:
        """The verdict on a plan. It never raises, whatever the entries are."""

    @abstractmethod
    def gap_k(self, task: T) -> int:
        """The cost added to optimum less floor, to give the scale on which a plan's gap is measured."""

    @abstractmethod
    def floor(self, task: T) -> int:
        """The cost that no plan can avoid."""

    @abstractmethod
    def solve(self, task: T, limits: Limits) -> Solution: ...

    @abstractmethod
    def size(self, task: T) -> int: ...

    @abstractmethod
    def group(self, task: T) -> str:
        """The stretch of the record that the task is cut from. Tasks that share one are not independent."""

    @abstractmethod
    def rules_text(self, task: T) -> str:
        """The role, the plan format, the rules and the cost. The episode adds how to reply."""

    @abstractmethod
    def situation_text(self, task: T, detail: Detail) -> str: ...

    @abstractmethod
    def example_plan(self, task: T) -> Plan:
        """A few readable entries that show the format, and give no hint."""

    @abstractmethod
    def check_fields(self, task: T, verdict: V, detail: Detail) -> dict[str, Any]:
        """A check as JSON. The episode adds `feasible`, `cost`, `entry_problems` and the budget."""

    @abstractmethod
    def check_lines(self, task: T, verdict: V, detail: Detail) -> list[str]:
        """A check as plain text. The episode adds legality, the cost, entry problems and the budget."""

    @abstractmethod
    def drawer(self, record: Path | None, held_out: frozenset[int] | None) -> Drawer[T]:
        """Draws tasks from an imported record, or the shipped one. `held_out` are eval's ISO weeks."""

    def submit_fields(self, verdict: V) -> dict[str, Any]:
        """Further keys in the reply to a legal submission."""
        return {}

    def grade_fields(self, task: T, verdict: V | None, reference: Reference) -> dict[str, Any]:
        """Further keys in the final `metadata.grade`. The verdict is None for an unreadable plan."""
        return {}

    def chart(self, task: T, verdict: V) -> str:
        """The plan as an SVG document."""
        raise ReplanError(f"The {self.name} world draws no chart.")

    def importer(self) -> Callable[..., Mapping[str, Any]]:
        """The function behind `replan import WORLD`. It takes the options and returns the report."""
        raise ReplanError(f"The {self.name} world imports no records.")

"""The contract between a world and everything that is written once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import msgspec

from replan.core.drawer import Drawer
from replan.core.errors import ReplanError
from replan.core.fitting import fit
from replan.core.live import Live
from replan.core.plans import ENTRIES, Plan
from replan.core.solving import Limits, Solution
from replan.core.task import PublicTask, Reference, json_fields
from replan.core.verdict import Verdict
from replan.core.wording import Detail, Wording

if TYPE_CHECKING:
    from replan.core.generation import Generator
    from replan.core.library import Library
    from replan.core.repairing import Mended

T = TypeVar("T", bound=PublicTask)
V = TypeVar("V", bound=Verdict)

Part = Literal[
    "repair",
    "search",
    "solve_around",
    "drawer",
    "generator",
    "live",
    "wordings",
    "follow",
    "chart",
    "importer",
    "library",
    "too_long",
]

CHECK_TOKENS = 2_350  # a world's share of a compact check, whatever the plan


class WireNames:
    """What OpenEnv's clients call a world. Set these only to match the names of an existing server."""

    name: str

    @cached_property
    def env_name(self) -> str:
        """In OpenEnv's Task API."""
        return self.name

    @cached_property
    def env_prefix(self) -> str:
        """Of the environment variables that set this world's limits, as in PREFIX_MAX_CHECKS."""
        return self.name.upper().replace("-", "_")

    rubric_name = "PlanRubric"
    clean_name = "clean"  # the rubric child that scores illegal plans


class World(WireNames, ABC, Generic[T, V]):
    """One kind of schedule. A new world writes the first part, and the rest has defaults.

    Only `grade_fields` is given a reference. Import solvers, drawers and charts inside the methods that use
    them, so that grading stays light.
    """

    # What every world writes.

    name: str  # on the command line and in packs
    title: str  # what the agent does, in one line
    task_type: type[T]
    entry_schema: Mapping[str, Any]  # JSON Schema of one plan entry. Its first property names the subject
    policies: Mapping[str, Callable[[T], Plan]]  # built-in baselines; "greedy" is required
    pack_path: Path  # the pack that ships

    @abstractmethod
    def simulate(self, task: T, entries: list[object]) -> V:
        """The verdict on a plan. It never raises, whatever the entries are."""

    @abstractmethod
    def solve(self, task: T, limits: Limits) -> Solution: ...

    @abstractmethod
    def rules_text(self, task: T) -> str:
        """The role, the plan format, the rules and the cost. The episode adds how to reply."""

    @abstractmethod
    def situation_text(self, task: T, detail: Detail) -> str: ...

    @abstractmethod
    def example_plan(self, task: T) -> Plan:
        """A few readable entries that show the format, and give no hint."""

    # What a world may refine.

    rules_version = 1  # goes up with any change to what is legal or what it costs
    prompt_version = 1  # goes up with any change to the text that the agent reads
    verdict_type: type[Verdict] = Verdict
    size_name = "subjects"  # what `size` counts, in the plural
    plan_format = ENTRIES

    @property
    def subject_key(self) -> str:
        """The key by which an entry names what it plans."""
        return str(next(iter(self.entry_schema["properties"])))

    def floor(self, task: T) -> int:
        """The cost that no plan can avoid."""
        return 0

    def gap_k(self, task: T) -> int:
        """The cost added to optimum less floor, to give the scale on which a plan's gap is measured."""
        return 100

    def size(self, task: T) -> int:
        return self.simulate(task, []).size

    def group(self, task: T) -> str:
        """The stretch of the record that the task is cut from. Tasks that share one are not independent."""
        return task.task_id

    def outline(self, line: bytes) -> tuple[int, str]:
        """The size and group of the task on a line of a pack. Read less than all of it, to list faster."""
        task = msgspec.json.decode(line, type=self.task_type)
        return self.size(task), self.group(task)

    def too_long(self, task: T) -> str | None:
        """If no prompt can hold the task, its size in words. A model can then play it only with code."""
        return None

    def summary_text(self, task: T) -> str:
        """What stands in a prompt for a situation that is too long."""
        return "\n".join([f"The situation has {self.too_long(task)}, and is all in `task`.", *task.notices])

    def task_json(self, task: T) -> dict[str, Any]:
        """What a program gets as `task`: all that the agent knows, and nothing that names the task."""
        return json_fields(task)

    def schema_text(self, task: T) -> str:
        """What each field of `task_json` means."""
        return f"`task` has these keys: {', '.join(self.task_json(task))}."

    def disruptions(self, task: T) -> Sequence[str]:
        """The kinds of disruption in the task, each once, for reports."""
        return ()

    def disruption_words(self, kind: str) -> str:
        """One of those kinds, for a reader."""
        return kind

    def long_names(self, task: T) -> Mapping[str, str]:
        """The full names behind the codes in a task's notices, for searching."""
        return {}

    def real_cost(self, task: T) -> int | None:
        """The cost of what really happened, if the task is a recorded disruption."""
        return None

    def check_lines(self, task: T, verdict: V, detail: Detail) -> list[str]:
        """A check as plain text. The episode adds legality, the cost, entry problems and the budget."""
        lines = [violation.text for violation in verdict.violations]
        return lines if detail == "full" else fit(lines, CHECK_TOKENS)

    def check_fields(self, task: T, verdict: V, detail: Detail) -> dict[str, Any]:
        """A check as JSON. The episode adds `feasible`, `cost`, `entry_problems` and the budget."""
        return {"violations": self.check_lines(task, verdict, detail)}

    def working(
        self, task: T, verdict: V, broken: Any, wrong: dict[str, Any], right: dict[str, Any]
    ) -> str | None:
        """For warm starts: the sum that leads from a violation to the right entry. None if no sum does."""
        return ""

    def submit_fields(self, verdict: V) -> dict[str, Any]:
        """Further keys in the reply to a legal submission."""
        return {}

    def grade_fields(self, task: T, verdict: V | None, reference: Reference) -> dict[str, Any]:
        """Further keys in the final `metadata.grade`. The verdict is None for an unreadable plan."""
        return {}

    # What a world may add. Each turns on one feature.

    def has(self, part: Part) -> bool:
        """Whether the world writes this one of the methods below."""
        return getattr(type(self), part) is not getattr(World, part)

    def repair(self, task: T, entries: list[object]) -> Mended | None:
        """A legal plan near an illegal one, or None. It is deterministic, and needs no solver."""
        return None

    def search(self, task: T) -> Plan:
        """The policy `search`: a good plan from a fixed number of steps, with no solver.

        It is not among `policies`, which are quick enough to run on every task of a build or a table.
        """
        raise ReplanError(f"The {self.name} world has no search.")

    def solve_around(self, task: T, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
        """The cheapest legal plan that differs from the legal `plan` only in the entries of `free`."""
        raise ReplanError(f"The {self.name} world cannot solve for part of a plan.")

    def drawer(self, record: Path | None, held_out: frozenset[int] | None) -> Drawer[T]:
        """Draws tasks from an imported record, or the shipped one. `held_out` are eval's ISO weeks."""
        raise ReplanError(f"The {self.name} world draws no tasks to build a pack from.")

    def generator(self) -> Generator[T]:
        """Invents tasks by level and seed."""
        raise ReplanError(f"The {self.name} world has no levels: it generates no tasks.")

    def live(self) -> Live[T]:
        """Lets news arrive as the clock runs."""
        raise ReplanError(f"The {self.name} world has no live play.")

    def wordings(self) -> Mapping[str, Wording[T]]:
        """Other ways to write the prompt, by name."""
        return {}

    def follow(self, task: T, plan: Plan, verdict: V) -> Plan:
        """The next draft of a player who only copies what the check of an illegal `plan` says."""
        return plan

    def follow_prompt(self, task: T) -> Plan:
        """The plan of a player who only copies from the prompt. A world that writes `follow` may add it."""
        return []

    def as_events(self, task: T, verdict: V) -> dict[str, Any]:
        """A legal plan as the object that `plan_format.events_key` marks."""
        raise ReplanError(f"The {self.name} world has no plans of events.", "no_events")

    def as_entries(self, task: T, plan: Plan) -> Plan:
        """A legal plan, which may be one of events, with an entry for each subject that it changes."""
        return plan

    def chart(self, task: T, verdict: V) -> str:
        """The plan as an SVG document."""
        raise ReplanError(f"The {self.name} world draws no chart.")

    def importer(self) -> Callable[..., Mapping[str, Any]]:
        """The function behind `replan import WORLD`. It takes the options and returns the report."""
        raise ReplanError(f"The {self.name} world imports no records.")

    def library(self) -> Library[T]:
        """Reads the field's published problems. `replan import WORLD` then makes a pack of them."""
        raise ReplanError(f"The {self.name} world imports no problems.")

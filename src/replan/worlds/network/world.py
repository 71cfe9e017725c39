"""The network as a `World`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import msgspec

from replan.core.drawer import Drawer
from replan.core.errors import require_extra
from replan.core.generation import Generator
from replan.core.library import Library
from replan.core.plans import Plan, PlanFormat
from replan.core.repairing import Mended
from replan.core.solving import Limits, Solution
from replan.core.wording import Detail, Wording
from replan.core.world import World
from replan.worlds.kit.wording import wordings
from replan.worlds.network.model.events import write_solution
from replan.worlds.network.model.plan import ENTRY_SCHEMA, write_plan
from replan.worlds.network.model.simulator import simulate
from replan.worlds.network.model.task import NetworkTask
from replan.worlds.network.model.verdict import NetworkVerdict
from replan.worlds.network.plans import policies, shortcuts
from replan.worlds.network.plans.repair import repair
from replan.worlds.network.plans.working import working
from replan.worlds.network.solve.floor import floor
from replan.worlds.network.text import check, rules, schema, situation

_MOST_PROMPTED = 2_500  # operations


class _Outline(msgspec.Struct):
    """As much of a task as a listing needs."""

    task_id: str
    trains: list[msgspec.Raw]


class NetworkWorld(World[NetworkTask, NetworkVerdict]):
    """Trains that choose their tracks, and keep them while they wait."""

    name = "network"
    title = "Route and time the trains of a railway network after delays"
    size_name = "trains"
    task_type = NetworkTask
    verdict_type = NetworkVerdict
    entry_schema = ENTRY_SCHEMA
    plan_format = PlanFormat(6_000_000, "events")  # twice DISPLIB's largest solutions, which are indented
    policies = MappingProxyType(
        {"empty": policies.empty, "one-by-one": policies.one_by_one, "greedy": policies.greedy}
    )
    pack_path = Path(__file__).parent / "data" / "tasks.jsonl.gz"

    simulate = staticmethod(simulate)

    def gap_k(self, task: NetworkTask) -> int:
        return task.gap_k

    def size(self, task: NetworkTask) -> int:
        return len(task.trains)

    def outline(self, line: bytes) -> tuple[int, str]:
        task = msgspec.json.decode(line, type=_Outline)
        return len(task.trains), task.task_id

    def too_long(self, task: NetworkTask) -> str | None:
        operations = sum(map(len, task.trains))
        fits = operations <= _MOST_PROMPTED and task.split != "large"
        return None if fits else f"{len(task.trains)} trains and {operations:,} operations"

    def as_events(self, task: NetworkTask, verdict: NetworkVerdict) -> dict[str, Any]:
        return write_solution(task, verdict)

    def as_entries(self, task: NetworkTask, plan: Plan) -> Plan:
        return write_plan(task, simulate(task, list(plan)).journeys)

    def library(self) -> Library[NetworkTask]:
        from replan.worlds.network.tasks.importer import Displib

        return Displib()

    def floor(self, task: NetworkTask) -> int:
        return floor(task.fleet)

    def solve(self, task: NetworkTask, limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.network.solve.proof import solve

        return solve(task, limits)

    def search(self, task: NetworkTask) -> Plan:
        from replan.worlds.network.solve.search import searched_plan

        return searched_plan(task)

    def solve_around(self, task: NetworkTask, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.network.solve.proof import solve_around

        return solve_around(task, plan, free, limits)

    def repair(self, task: NetworkTask, entries: list[object]) -> Mended | None:
        return repair(task, entries)

    def follow(self, task: NetworkTask, plan: Plan, verdict: NetworkVerdict) -> Plan:
        return shortcuts.follow(task, verdict, verdict.violations)

    def follow_prompt(self, task: NetworkTask) -> Plan:
        return shortcuts.follow_prompt(task)

    def drawer(self, record: Path | None, held_out: frozenset[int] | None) -> Drawer[NetworkTask]:
        from replan.worlds.network.tasks.drawer import NetworkDrawer

        return NetworkDrawer(record, held_out)

    def generator(self) -> Generator[NetworkTask]:
        from replan.worlds.network.tasks.generator import GENERATOR

        return GENERATOR

    def rules_text(self, task: NetworkTask) -> str:
        return rules.rules_text(task)

    def situation_text(self, task: NetworkTask, detail: Detail) -> str:
        return situation.situation_text(task, detail)

    def example_plan(self, task: NetworkTask) -> Plan:
        return situation.example_plan(task)

    def wordings(self) -> Mapping[str, Wording[NetworkTask]]:
        return wordings(rules.WORDINGS, rules.figures, lambda _: {}, situation.facts)

    task_json = staticmethod(schema.task_json)
    schema_text = staticmethod(schema.schema_text)
    summary_text = staticmethod(schema.summary_text)
    check_fields = staticmethod(check.check_fields)
    check_lines = staticmethod(check.check_lines)
    working = staticmethod(working)

    def chart(self, task: NetworkTask, verdict: NetworkVerdict) -> str:
        from replan.worlds.network.chart import chart

        return chart(task, verdict)

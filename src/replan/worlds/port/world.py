"""The port as a `World`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from replan.core.drawer import Drawer
from replan.core.errors import require_extra
from replan.core.generation import Generator
from replan.core.live import Live
from replan.core.plans import Plan
from replan.core.repairing import Mended
from replan.core.solving import Limits, Solution
from replan.core.task import Reference
from replan.core.wording import Wording
from replan.core.world import World
from replan.worlds.kit.wording import wordings
from replan.worlds.port.model.plan import ENTRY_SCHEMA
from replan.worlds.port.model.simulator import simulate
from replan.worlds.port.model.task import PortTask
from replan.worlds.port.model.verdict import PortVerdict
from replan.worlds.port.plans import shortcuts
from replan.worlds.port.plans.policies import POLICIES, naive_cost
from replan.worlds.port.plans.working import working
from replan.worlds.port.solve.floor import floor
from replan.worlds.port.text import check, rules, schema, situation


class _Outline(msgspec.Struct):
    """As much of a task as a listing needs."""

    quay: str
    week_start_utc: str
    ships: list[msgspec.Raw]


def _group(task: PortTask | _Outline) -> str:
    return f"{task.quay} {task.week_start_utc[:10]}"


class PortWorld(World[PortTask, PortVerdict]):
    """Berths and cranes at one container quay."""

    name = "port"
    title = "Re-plan the berths and cranes of a container quay after disruptions"
    env_name = "berth_planning"
    env_prefix = "BERTH"
    rubric_name = "BerthPlanRubric"
    clean_name = "ships_clean"
    size_name = "ships"
    rules_version = 1
    prompt_version = 2
    task_type = PortTask
    verdict_type = PortVerdict
    entry_schema = ENTRY_SCHEMA
    policies = POLICIES
    pack_path = Path(__file__).parent / "data" / "tasks.jsonl.gz"

    simulate = staticmethod(simulate)
    floor = staticmethod(floor)
    rules_text = staticmethod(rules.rules_text)
    situation_text = staticmethod(situation.situation_text)
    example_plan = staticmethod(situation.example_plan)
    task_json = staticmethod(schema.task_json)
    schema_text = staticmethod(schema.schema_text)
    check_fields = staticmethod(check.check_fields)
    check_lines = staticmethod(check.check_lines)
    working = staticmethod(working)
    follow_prompt = staticmethod(shortcuts.follow_prompt)

    def gap_k(self, task: PortTask) -> int:
        return task.rules.gap_k

    def solve(self, task: PortTask, limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.port.solve.proof import solve

        return solve(task, limits)

    def search(self, task: PortTask) -> Plan:
        from replan.worlds.port.solve.search import search

        return search(task)

    def solve_around(self, task: PortTask, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.port.solve.proof import solve_around

        return solve_around(task, plan, free, limits)

    def repair(self, task: PortTask, entries: list[object]) -> Mended | None:
        from replan.worlds.port.plans.repair import repair

        return repair(task, entries)

    def follow(self, task: PortTask, plan: Plan, verdict: PortVerdict) -> Plan:
        return shortcuts.follow(task, verdict)

    def generator(self) -> Generator[PortTask]:
        from replan.worlds.port.tasks.generator import GENERATOR

        return GENERATOR

    def live(self) -> Live[PortTask]:
        from replan.worlds.port.tasks.live import LIVE

        return LIVE

    def wordings(self) -> Mapping[str, Wording[PortTask]]:
        from replan.worlds.port.tasks.odds import odds

        return wordings(rules.WORDINGS, rules.figures, odds, situation.facts)

    def size(self, task: PortTask) -> int:
        return len(task.ships)

    def group(self, task: PortTask) -> str:
        return _group(task)

    def outline(self, line: bytes) -> tuple[int, str]:
        task = msgspec.json.decode(line, type=_Outline)
        return len(task.ships), _group(task)

    def disruptions(self, task: PortTask) -> Sequence[str]:
        ships, rules = task.ships, task.rules
        kinds = {
            "late ship": any(s.planned_hour is not None and s.arrival > s.planned_hour for s in ships),
            "closure": bool(task.closures),
            "crane outage": bool(rules.crane_outages),
            "wind": bool(rules.no_moves),
            "emergency": any(ship.berth_deadline is not None for ship in ships),
            "priority": any(ship.weight > 1 for ship in ships),
            "extra call": any(ship.planned_hour is None for ship in ships),
        }
        return [kind for kind, present in kinds.items() if present]

    def submit_fields(self, verdict: PortVerdict) -> dict[str, Any]:
        return {"delay_cost": verdict.delay_cost, "moves": verdict.moves}

    def grade_fields(
        self, task: PortTask, verdict: PortVerdict | None, reference: Reference
    ) -> dict[str, Any]:
        parts = self.submit_fields(verdict) if verdict and verdict.legal else {}
        return {"delay_cost": None, "moves": None} | parts | {"naive_cost": naive_cost(task)}

    def drawer(self, record: Path | None, held_out: frozenset[int] | None) -> Drawer[PortTask]:
        from replan.worlds.port.tasks.drawer import PortDrawer

        return PortDrawer(record, held_out)

    def chart(self, task: PortTask, verdict: PortVerdict) -> str:
        from replan.worlds.port.chart import chart

        return chart(task, verdict)

    def importer(self) -> Callable[..., Mapping[str, Any]]:
        from replan.worlds.port.tasks.importer import import_record

        return import_record

"""Rail's side of the World contract."""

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
from replan.worlds.rail.model.plan import ENTRY_SCHEMA
from replan.worlds.rail.model.simulator import simulate_entries
from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.model.verdict import RailVerdict
from replan.worlds.rail.plans import shortcuts
from replan.worlds.rail.plans.policies import POLICIES
from replan.worlds.rail.plans.working import working
from replan.worlds.rail.text import check, rules, schema, situation

_CLOSURE_WORDS = {"closed": "closure", "slow": "slow running", "track": "track out"}


class _Outline(msgspec.Struct):
    day: str
    runs: list[msgspec.Raw]


class RailWorld(World[RailTask, RailVerdict]):
    name = "rail"
    title = "Dispatch the trains of a disrupted single-track line"
    env_name = "rail_ops"
    env_prefix = "RAIL"
    rubric_name = "RailPlanRubric"
    clean_name = "runs_clean"
    size_name = "runs"
    rules_version = 1
    prompt_version = 2
    task_type = RailTask
    verdict_type = RailVerdict
    entry_schema = ENTRY_SCHEMA
    policies = POLICIES
    pack_path = Path(__file__).parent / "data" / "tasks.jsonl.gz"

    simulate = staticmethod(simulate_entries)
    rules_text = staticmethod(rules.rules_text)
    situation_text = staticmethod(situation.situation_text)
    example_plan = staticmethod(situation.example_plan)
    task_json = staticmethod(schema.task_json)
    schema_text = staticmethod(schema.schema_text)
    check_fields = staticmethod(check.check_fields)
    check_lines = staticmethod(check.check_lines)
    working = staticmethod(working)
    follow_prompt = staticmethod(shortcuts.follow_prompt)

    def gap_k(self, task: RailTask) -> int:
        return task.rules.gap_k

    def floor(self, task: RailTask) -> int:
        from replan.worlds.rail.solve.floor import floor

        return floor(task)

    def solve(self, task: RailTask, limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.rail.solve.proof import solve

        return solve(task, limits)

    def search(self, task: RailTask) -> Plan:
        from replan.worlds.rail.search import search

        return search(task)

    def solve_around(self, task: RailTask, plan: Plan, free: Collection[str], limits: Limits) -> Solution:
        require_extra("solve", "ortools")
        from replan.worlds.rail.solve.proof import solve_around

        return solve_around(task, plan, free, limits)

    def repair(self, task: RailTask, entries: list[object]) -> Mended | None:
        from replan.worlds.rail.plans.repair import repair

        return repair(task, entries)

    def follow(self, task: RailTask, plan: Plan, verdict: RailVerdict) -> Plan:
        return shortcuts.follow(task, plan, verdict.violations)

    def generator(self) -> Generator[RailTask]:
        from replan.worlds.rail.tasks.generator import GENERATOR

        return GENERATOR

    def live(self) -> Live[RailTask]:
        from replan.worlds.rail.tasks.live import LIVE

        return LIVE

    def wordings(self) -> Mapping[str, Wording[RailTask]]:
        from replan.worlds.rail.tasks.odds import odds

        return wordings(rules.WORDINGS, rules.figures, odds, situation.facts)

    def size(self, task: RailTask) -> int:
        return len(task.runs)

    def group(self, task: RailTask) -> str:
        return task.day

    def outline(self, line: bytes) -> tuple[int, str]:
        task = msgspec.json.decode(line, type=_Outline)
        return len(task.runs), task.day

    def disruptions(self, task: RailTask) -> Sequence[str]:
        waiting = [duty for duty in task.layout.duties if not duty.paths[0].moving]
        late = any(duty.ready > max(duty.paths[0].dep[0], task.start) for duty in waiting)
        return [*dict.fromkeys(closure.kind for closure in task.closures), *["late set"] * late]

    def disruption_words(self, kind: str) -> str:
        return _CLOSURE_WORDS.get(kind, kind)

    def long_names(self, task: RailTask) -> Mapping[str, str]:
        return {point.code: point.name for point in task.network.points}

    def real_cost(self, task: RailTask) -> int | None:
        from replan.worlds.rail.tasks.real_day import real_cost

        return real_cost(task)

    def submit_fields(self, verdict: RailVerdict) -> dict[str, Any]:
        return {
            "delay_cost": verdict.delay_cost,
            "unserved_stops_cost": verdict.unserved_cost,
            "handed_on_cost": verdict.handed_on_cost,
            "cancelled": verdict.cancelled,
            "short_turned": verdict.short_turned,
        }

    def grade_fields(
        self, task: RailTask, verdict: RailVerdict | None, reference: Reference
    ) -> dict[str, Any]:
        legal = verdict if verdict and verdict.legal else None
        return {
            "delay_cost": legal and legal.delay_cost,
            "cancel_cost": legal and legal.unserved_cost,
            "carry_cost": legal and legal.handed_on_cost,
            "cancelled": verdict.cancelled if verdict else 0,
            "short_turned": verdict.short_turned if verdict else 0,
        }

    def drawer(self, record: Path | None, held_out: frozenset[int] | None) -> Drawer[RailTask]:
        from replan.worlds.rail.tasks.drawer import RailDrawer

        return RailDrawer(record, held_out)

    def chart(self, task: RailTask, verdict: RailVerdict) -> str:
        from replan.worlds.rail.chart import chart

        return chart(task, verdict)

    def importer(self) -> Callable[..., Mapping[str, Any]]:
        from replan.worlds.rail.tasks.importer import import_record

        return import_record

"""The task as a program gets it, and the text that explains it."""

from typing import Any

from replan.core.task import json_fields
from replan.worlds.kit.editing import drop
from replan.worlds.port.model.cost import MOVE_COST
from replan.worlds.port.model.task import PortTask

_SCHEMA = """\
Times are whole hours. Here a spell runs from `start` up to, NOT including, `end`. Ranges of sections \
include both ends.
- `first_section`, `last_section`: the quay. `notices`: texts that the figures allow for.
- `ships`: `id`, `name`, `length_m` (matters only to wind), `sections` (its size), `arrival`, `due`, \
`workload` (its work, in crane-hours), `min_cranes`, `max_cranes`, `std_cranes`, `handling` (hours of work \
at std), `weight`, `planned_section` and `planned_hour` (null if unscheduled; no rule uses the hour), \
`berth_deadline` (null unless an emergency), `deadline_penalty` (per hour of berthing after it).
- `blocks`: sections `first` to `last` are taken from `start` to `end`; `label`; `kind` "closed", or \
"alongside": a ship that uses `cranes` of the pool in those hours, and counts as a departure in hour `end`.
- `rules`: `crane_pool`, `max_moves_per_hour` (the limit on berthings plus departures), `move_cost` (for a \
section other than the planned one), `crane_outages` (`cranes` out from `start` to `end`), `no_moves` (wind: \
from `start` to `end` no ship with length_m >= `min_length` berths or leaves)."""

_PAST = """
- `past`: `now` (no ship berths earlier, unless it has), `berthed` (the frozen entries: `ship`, \
`berth_hour`, `section`, `cranes`). Those ships are still in `ships`, and not in `blocks`: their sections, \
cranes and movements count."""


def task_json(task: PortTask) -> dict[str, Any]:
    """The quay's name and the date are left out, since they point to the task."""
    fields = json_fields(task, "quay", "terminal", "section_m", "site", "week", "week_start_utc")
    drop([fields["rules"]], "gap_k")
    drop(fields["ships"], "call")
    fields["rules"]["move_cost"] = MOVE_COST
    return fields


def schema_text(task: PortTask) -> str:
    return _SCHEMA + _PAST if task.past else _SCHEMA

"""Reading and writing a port plan: one berthing for each ship."""

from collections.abc import Iterable

from msgspec import Struct

from replan.core.errors import shown
from replan.core.plans import EntryProblemError, Plan, read_entries, read_whole
from replan.worlds.port.task import PortTask
from replan.worlds.port.verdict import Stay

ENTRY_SCHEMA = {
    "type": "object",
    "properties": {
        "ship": {"type": "integer", "description": "The ship's id."},
        "berth_hour": {"type": "integer"},
        "section": {"type": "integer", "description": "The lowest section that it occupies."},
        "cranes": {"type": "integer", "description": "Left out, the ship's standard number."},
    },
    "required": ["ship", "berth_hour", "section"],
}
_KEYS = dict.fromkeys(("ship", "berth_hour", "section", "cranes"))


class Berthing(Struct, frozen=True, gc=False):
    """A plan entry as it was read."""

    hour: int
    section: int
    cranes: int


def read_berthings(task: PortTask, entries: list[object]) -> tuple[dict[int, Berthing], list[str]]:
    """The berthings by ship id, and the entry problems."""
    ships = task.ship_by_id

    def read(fields: dict[str, object]) -> tuple[int, Berthing]:
        try:
            named, hour, section = fields["ship"], fields["berth_hour"], fields["section"]
        except KeyError as absent:
            raise EntryProblemError(f"it needs {absent}") from None
        ship = ships.get(read_whole(named, "ship (its id)"))
        if ship is None:
            raise EntryProblemError(f"no ship has the id {shown(named)}")
        asked = fields.get("cranes")
        cranes = ship.std_cranes if asked is None else read_whole(asked, "cranes")
        return ship.id, Berthing(read_whole(hour, "berth_hour"), read_whole(section, "section"), cranes)

    return read_entries(entries, _KEYS, read)


def write_plan(stays: Iterable[Stay]) -> Plan:
    return [
        {"ship": stay.ship, "berth_hour": stay.berth_hour, "section": stay.section, "cranes": stay.cranes}
        for stay in sorted(stays, key=lambda stay: stay.ship)
    ]

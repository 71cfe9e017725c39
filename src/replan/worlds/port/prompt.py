"""What the agent reads at the start: the rules and the situation."""

from collections.abc import Callable, Iterator

from replan.core.plans import Plan
from replan.core.world import Detail
from replan.worlds.port import words
from replan.worlds.port.cost import MOVE_COST
from replan.worlds.port.motion import work_hours
from replan.worlds.port.task import PortTask, Ship

RULES = f"""\
You plan the berths of a container quay. Disruptions have broken the published plan: give every ship a \
berthing hour, a place and cranes, at the least cost.

A plan has one entry per ship: ship (its id), berth_hour, section (the lowest of the adjacent sections that \
it occupies) and cranes (default: its std). Hours are whole, and ranges include both ends.

A ship is worked by the same cranes from berth_hour, whatever the wind, and finishes at berth_hour + \
ceil(work / cranes). It leaves in the first hour from then on in which no wind stops it. It uses its cranes \
up to the hour before it finishes and its sections up to the hour before it leaves, so another ship may \
berth there in the hour that it leaves.

Rules:
- A ship berths at or after its arrival, in an hour when no wind stops it, wholly within the quay, with \
cranes in its range.
- No section holds two ships in one hour, or any ship while closed.
- In each hour, the cranes at work are at most the pool less those out.
- In each hour, berthings plus departures are at most the limit.
- Ships already alongside are fixed and get no entry, but their sections, cranes and departures count.

Cost, summed over ships:
- size x weight for each hour that it leaves after due. Weight is 1 unless given.
- {MOVE_COST} for a move: its section is not the planned one. A ship with none (-) goes anywhere for free.
- An emergency's penalty for each hour that it berths after its deadline, which is legal."""

_Column = tuple[str, Callable[[Ship], object]]

_ID: _Column = ("id", lambda ship: ship.id)
_LENGTH: _Column = ("metres", lambda ship: int(ship.length_m))
_COLUMNS: list[_Column] = [
    ("size", lambda ship: ship.sections),
    ("arrival", lambda ship: ship.arrival),
    ("due", lambda ship: ship.due),
    ("work", lambda ship: ship.workload),
    ("cranes", lambda ship: words.span(ship.min_cranes, ship.max_cranes)),
    ("std", lambda ship: ship.std_cranes),
    ("planned_section", lambda ship: ship.planned_section),
]
_FULL_COLUMNS: list[_Column] = [
    ("planned_hour", lambda ship: ship.planned_hour),
    ("hours_at_std", lambda ship: work_hours(ship, ship.std_cranes)),
    ("weight", lambda ship: ship.weight),
    ("name", lambda ship: words.one_line(ship.name)),
]


def situation(task: PortTask, detail: Detail) -> str:
    terminal = f" ({words.one_line(task.terminal)})" if task.terminal else ""
    lines = [
        f"Quay {words.one_line(task.quay)}{terminal}: {words.sections(task.first_section, task.last_section)}"
        f", a pool of {task.rules.crane_pool} cranes, and a limit of {task.rules.max_moves_per_hour} "
        f"berthings plus departures an hour. Hour 0 is {task.week_start_utc[:10]} 00:00 UTC.",
        *_headed("Notices (the figures below allow for them):", [f"- {text}" for text in task.notices]),
        *_headed("In the way:", [*_blocks(task), *_outages(task), *_winds(task)]),
        *_headed("Ships (size in sections, work in crane-hours):", [*_table(task, detail), *_prices(task)]),
    ]
    return "\n".join(lines)


def example_plan(task: PortTask) -> Plan:
    return [
        {
            "ship": ship.id,
            "berth_hour": ship.arrival,
            "section": task.first_section,
            "cranes": ship.std_cranes,
        }
        for ship in task.ships[:1]
    ]


def _headed(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *lines] if lines else []


def _blocks(task: PortTask) -> Iterator[str]:
    for block in task.blocks:
        where = f"{words.sections(block.first, block.last)}, {words.hours(block.start, block.end)}"
        if block.kind == "alongside":
            name = f" ({words.one_line(block.label)})" if block.label else ""
            yield f"Already alongside{name}: {where}, {block.cranes} cranes, leaves at {block.end}"
        elif block.start < block.end:
            yield f"Closed: {where}"


def _outages(task: PortTask) -> Iterator[str]:
    for outage in task.rules.crane_outages:
        if outage.start < outage.end:
            yield f"Cranes out: {outage.cranes}, {words.hours(outage.start, outage.end)}"


def _winds(task: PortTask) -> Iterator[str]:
    for wind in task.rules.no_moves:
        if wind.start < wind.end:
            who = f"ships of {_metres(wind.min_length)} m or more" if wind.min_length > 0 else "all ships"
            yield f"Wind stops {who}: {words.hours(wind.start, wind.end)}"


def _metres(length: float) -> str:
    return str(length).removesuffix(".0")


def _table(task: PortTask, detail: Detail) -> Iterator[str]:
    limits = [wind.min_length for wind in task.rules.no_moves if wind.min_length > 0]
    columns = [_ID, *_COLUMNS]
    if detail == "full" or any(limit % 1 for limit in limits):
        columns.insert(1, ("metres", lambda ship: _metres(ship.length_m)))
    elif limits:
        columns.insert(1, _LENGTH)  # rounded down, so it is on the same side of every whole limit
    if detail == "full":
        columns += _FULL_COLUMNS
    yield " ".join(name for name, _ in columns)
    for ship in task.ships:
        yield " ".join("-" if (value := read(ship)) is None else str(value) for _, read in columns)


def _prices(task: PortTask) -> Iterator[str]:
    for weight in sorted({ship.weight for ship in task.ships} - {1}):
        yield f"Weight {weight}: {words.ships(ship.id for ship in task.ships if ship.weight == weight)}"
    for ship in task.ships:
        if ship.berth_deadline is not None:
            terms = f"deadline {ship.berth_deadline}, penalty {ship.deadline_penalty}"
            yield f"Emergency: ship {ship.id}, {terms}"

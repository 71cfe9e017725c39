"""The eight rules. Each looks at stays and their ends, never hour by hour, so late hours cost no time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from replan.worlds.port import words
from replan.worlds.port.motion import first_calm
from replan.worlds.port.task import Block, PortTask
from replan.worlds.port.verdict import CraneUse, PortViolation, Rule, Stay

Violations = Iterator[PortViolation]


def violations(task: PortTask, stays: Sequence[Stay], use: Sequence[CraneUse]) -> list[PortViolation]:
    return [
        *missing(task, stays),
        *arrival(task, stays),
        *wind(task, stays),
        *quay(task, stays),
        *crane_range(task, stays),
        *overlap(task, stays),
        *crane_pool(task, stays, use),
        *movements(task, stays),
    ]


def missing(task: PortTask, stays: Sequence[Stay]) -> Violations:
    planned = {stay.ship for stay in stays}
    for ship in task.ships:
        if ship.id not in planned:
            yield PortViolation(
                rule="missing",
                ships=(ship.id,),
                sections=(task.first_section, task.last_section),
                first=ship.arrival,
                last=ship.arrival,
                text=f"No entry for ship {ship.id}.",
            )


def arrival(task: PortTask, stays: Sequence[Stay]) -> Violations:
    for stay in stays:
        arrives = task.ship_by_id[stay.ship].arrival
        if stay.berth_hour < arrives:
            text = f"Ship {stay.ship} berths at {stay.berth_hour} but arrives at {arrives}."
            yield _blame("arrival", [stay], stay.berth_hour, arrives, text)


def wind(task: PortTask, stays: Sequence[Stay]) -> Violations:
    for stay in stays:
        hour = stay.berth_hour
        if task.winds[stay.ship] and (calm := first_calm(task, task.ship_by_id[stay.ship], hour)) > hour:
            text = f"Ship {stay.ship} berths at {hour}, but wind stops it until {calm}."
            yield _blame("wind", [stay], hour, calm, text)


def quay(task: PortTask, stays: Sequence[Stay]) -> Violations:
    for stay in stays:
        if stay.section < task.first_section or stay.last_section > task.last_section:
            text = (
                f"Ship {stay.ship} on {words.sections(stay.section, stay.last_section)} sticks out of "
                f"the quay ({words.span(task.first_section, task.last_section)})."
            )
            yield _blame("quay", [stay], stay.berth_hour, stay.departure, text)


def crane_range(task: PortTask, stays: Sequence[Stay]) -> Violations:
    for stay in stays:
        if stay.asked_cranes != stay.cranes:
            ship = task.ship_by_id[stay.ship]
            text = (
                f"Ship {ship.id} takes {words.span(ship.min_cranes, ship.max_cranes)} cranes, "
                f"not {stay.asked_cranes}; timed with {stay.cranes}."
            )
            yield _blame("crane_range", [stay], stay.berth_hour, stay.finish, text)


def overlap(task: PortTask, stays: Sequence[Stay]) -> Violations:
    alongside: list[Stay] = []
    waiting = sorted((block for block in task.blocks if block.start < block.end), key=lambda b: -b.start)
    blocks: list[Block] = []
    for stay in sorted(stays, key=attrgetter("berth_hour")):
        hour, low, high = stay.berth_hour, stay.section, stay.last_section
        while waiting and waiting[-1].start < stay.departure:
            blocks.append(waiting.pop())
        if blocks:
            blocks = [block for block in blocks if block.end > hour]
            for block in blocks:
                if block.start < stay.departure and block.first <= high and low <= block.last:
                    yield _on_block(stay, block)
        earlier, alongside = alongside, []
        for other in earlier:
            if other.departure > hour:
                alongside.append(other)
                if other.section <= high and low <= other.last_section:
                    yield _on_ship(other, stay)
        alongside.append(stay)


def _on_ship(earlier: Stay, later: Stay) -> PortViolation:
    shared = max(earlier.section, later.section), min(earlier.last_section, later.last_section)
    start, end = later.berth_hour, min(earlier.departure, later.departure)
    text = (
        f"Ships {earlier.ship} and {later.ship} share {words.sections(*shared)} in {words.hours(start, end)}."
    )
    ships = tuple(sorted((earlier.ship, later.ship)))
    return PortViolation(rule="overlap", ships=ships, sections=shared, first=start, last=end - 1, text=text)


def _on_block(stay: Stay, block: Block) -> PortViolation:
    shared = max(stay.section, block.first), min(stay.last_section, block.last)
    start, end = max(stay.berth_hour, block.start), min(stay.departure, block.end)
    what = "closed" if block.kind == "closed" else f"held by {words.one_line(block.label) or 'another ship'}"
    text = (
        f"Ship {stay.ship} is on {words.sections(*shared)} in {words.hours(start, end)}, "
        f"{what} until {block.end}."
    )
    return PortViolation(
        rule="overlap", ships=(stay.ship,), sections=shared, first=start, last=end - 1, text=text
    )


def crane_use(task: PortTask, stays: Iterable[Stay]) -> list[CraneUse]:
    """The cranes at work and the pool, cut at every hour when any work or outage begins or ends."""
    taken: dict[int, int] = defaultdict(int)
    lost: dict[int, int] = defaultdict(int)
    for stay in stays:
        taken[stay.berth_hour] += stay.cranes
        taken[stay.finish] -= stay.cranes
    for block in task.blocks:
        if block.kind == "alongside":
            taken[block.start] += block.cranes
            taken[block.end] -= block.cranes
    for outage in task.rules.crane_outages:
        lost[outage.start] += outage.cranes
        lost[outage.end] -= outage.cranes
    use, used, pool = [], 0, task.rules.crane_pool
    for start, end in pairwise(sorted(taken.keys() | lost.keys())):
        used += taken.get(start, 0)
        pool -= lost.get(start, 0)
        use.append(CraneUse(start, end, used, pool if pool > 0 else 0))
    return use


def crane_pool(task: PortTask, stays: Sequence[Stay], use: Sequence[CraneUse]) -> Violations:
    for spell in use:
        if spell.used <= spell.pool:
            continue
        worked = [stay for stay in stays if stay.berth_hour <= spell.start < stay.finish]
        if worked:  # an excess that the plan has no part in is not its fault
            others = spell.used - sum(stay.cranes for stay in worked)
            text = (
                f"{spell.used} cranes work in {words.hours(spell.start, spell.end)}, with {spell.pool} "
                f"available: {words.ships(stay.ship for stay in worked)}"
                f"{f', and {others} on ships already alongside' if others else ''}."
            )
            yield _blame("crane_pool", worked, spell.start, spell.end, text)


def movements(task: PortTask, stays: Sequence[Stay]) -> Violations:
    limit = task.rules.max_moves_per_hour
    moves = Counter([stay.berth_hour for stay in stays] + [stay.departure for stay in stays])
    moves.update([block.end for block in task.blocks if block.kind == "alongside"])
    for hour in sorted(hour for hour, count in moves.items() if count > limit):
        moving = [stay for stay in stays if hour in (stay.berth_hour, stay.departure)]
        if moving:
            others = moves[hour] - len(moving)
            text = (
                f"{moves[hour]} ships berth or leave in hour {hour}, with {limit} allowed: "
                f"{words.ships(stay.ship for stay in moving)}"
                f"{f', and {others} already alongside' if others else ''}."
            )
            yield _blame("movements", moving, hour, hour + 1, text)


def _blame(rule: Rule, stays: Sequence[Stay], start: int, end: int, text: str) -> PortViolation:
    return PortViolation(
        rule=rule,
        ships=tuple(sorted(stay.ship for stay in stays)),
        sections=(min(stay.section for stay in stays), max(stay.last_section for stay in stays)),
        first=start,
        last=end - 1,
        text=text,
    )

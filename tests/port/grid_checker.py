"""A second grader for port plans, which paints every section of every hour on a grid.

It was written from the rules alone, shares no code with the simulator, and works on plain dicts in the
published layout. It is slow on purpose: wind is asked about hour by hour, and nothing is merged or sorted.
It expects a plan with no entry problems.
"""

from collections import defaultdict
from dataclasses import dataclass

MOVE_PRICE = 5
BLOCK = "block"  # stands on the grid for a closure or a ship that is already alongside, and is never blamed


@dataclass(frozen=True)
class Visit:
    ship: dict
    entry: dict
    cranes: int
    berths: int
    finishes: int
    leaves: int

    @property
    def sections(self):
        return range(self.entry["section"], self.entry["section"] + self.ship["sections"])


@dataclass(frozen=True)
class Result:
    blamed: dict  # by broken rule, the ids of the ships that it blames
    hours: dict  # for the rules that the grid settles, the hours in which each is broken
    finishes: dict  # by ship id, the hour at which its work ends
    departures: dict  # by ship id
    cost: int  # of the plan as it ran, legal or not

    @property
    def legal(self):
        return not self.blamed


def check(task, plan):
    entries = {entry["ship"]: entry for entry in plan}
    visits = [_visit(task, ship, entries[ship["id"]]) for ship in task["ships"] if ship["id"] in entries]
    blamed, hours = defaultdict(set), defaultdict(set)
    for ship in task["ships"]:
        if ship["id"] not in entries:
            blamed["missing"].add(ship["id"])
    for visit in visits:
        for rule in _breaks_alone(task, visit):
            blamed[rule].add(visit.ship["id"])
    for rule, breaks in (("overlap", _overlap), ("crane_pool", _crane_pool), ("movements", _movements)):
        for hour, parties in breaks(task, visits):
            blamed[rule] |= set(parties) - {BLOCK}
            hours[rule].add(hour)
    return Result(
        blamed=dict(blamed),
        hours=dict(hours),
        finishes={visit.ship["id"]: visit.finishes for visit in visits},
        departures={visit.ship["id"]: visit.leaves for visit in visits},
        cost=sum(_lateness(visit) + _move(visit) for visit in visits),
    )


def floor(task):
    total = 0
    for ship in task["ships"]:
        entry = {"berth_hour": _next_calm(task, ship, ship["arrival"]), "cranes": ship["max_cranes"]}
        total += _lateness(_visit(task, ship, entry))
    return total


def windy(task, ship, hour):
    return any(
        wind["start"] <= hour < wind["end"] and ship["length_m"] >= wind["min_length"]
        for wind in task["rules"]["no_moves"]
    )


def _next_calm(task, ship, hour):
    while windy(task, ship, hour):
        hour += 1
    return hour


def _visit(task, ship, entry):
    cranes = entry.get("cranes", ship["std_cranes"])
    if not ship["min_cranes"] <= cranes <= ship["max_cranes"]:
        cranes = ship["std_cranes"]
    hour, work = entry["berth_hour"], ship["workload"]
    while work > 0:
        hour, work = hour + 1, work - cranes
    return Visit(ship, entry, cranes, entry["berth_hour"], hour, _next_calm(task, ship, hour))


def _breaks_alone(task, visit):
    if visit.berths < visit.ship["arrival"]:
        yield "arrival"
    if windy(task, visit.ship, visit.berths):
        yield "wind"
    if not all(task["first_section"] <= section <= task["last_section"] for section in visit.sections):
        yield "quay"
    if visit.entry.get("cranes", visit.cranes) != visit.cranes:
        yield "crane_range"


def _overlap(task, visits):
    grid = defaultdict(set)
    for block in task["blocks"]:
        for hour in range(block["start"], block["end"]):
            for section in range(block["first"], block["last"] + 1):
                grid[hour, section].add(BLOCK)
    for visit in visits:
        for hour in range(visit.berths, visit.leaves):
            for section in visit.sections:
                grid[hour, section].add(visit.ship["id"])
    return [(hour, holders) for (hour, _), holders in grid.items() if len(holders) > 1]


def _crane_pool(task, visits):
    cranes = defaultdict(list)  # by hour, who has each crane at work
    for block in _alongside(task):
        for hour in range(block["start"], block["end"]):
            cranes[hour] += [BLOCK] * block["cranes"]
    for visit in visits:
        for hour in range(visit.berths, visit.finishes):
            cranes[hour] += [visit.ship["id"]] * visit.cranes
    for hour, users in cranes.items():
        out = sum(o["cranes"] for o in task["rules"]["crane_outages"] if o["start"] <= hour < o["end"])
        if len(users) > task["rules"]["crane_pool"] - out:
            yield hour, users


def _movements(task, visits):
    movers = defaultdict(list)
    for block in _alongside(task):
        movers[block["end"]].append(BLOCK)
    for visit in visits:
        movers[visit.berths].append(visit.ship["id"])
        movers[visit.leaves].append(visit.ship["id"])
    return [
        (hour, ships) for hour, ships in movers.items() if len(ships) > task["rules"]["max_moves_per_hour"]
    ]


def _alongside(task):
    return [block for block in task["blocks"] if block["kind"] == "alongside"]


def _lateness(visit):
    ship = visit.ship
    cost = ship["sections"] * ship["weight"] * len(range(ship["due"], visit.leaves))
    if ship["berth_deadline"] is not None:
        cost += ship["deadline_penalty"] * len(range(ship["berth_deadline"], visit.berths))
    return cost


def _move(visit):
    return 0 if visit.ship["planned_section"] in (None, visit.entry["section"]) else MOVE_PRICE

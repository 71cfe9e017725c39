"""A program for the port: take a few ships off the quay, put each back where it costs least, and repeat.

replan eval port --program examples/program.py --code-seconds 1

It runs in the sandbox, which gives it `task`, `propose` and `seconds_left`.
"""

import random
from collections import Counter
from math import ceil

rules, past = task["rules"], task.get("past", {"now": 0, "berthed": []})
ships = {ship["id"]: ship for ship in task["ships"]}
taken, working, moving = Counter(), Counter(), Counter()  # by hour: sections as bits, cranes, movements


def bits(first, how_many):
    return (2**how_many - 1) << first


def calm(ship, hour):
    """The first hour from this one on in which the wind lets the ship move."""
    for wind in rules["no_moves"]:
        if wind["start"] <= hour < wind["end"] and ship["length_m"] >= wind["min_length"]:
            return calm(ship, wind["end"])
    return hour


def times(ship, hour, cranes):
    """When the ship finishes, and when it leaves."""
    finish = hour + ceil(ship["workload"] / cranes)
    return finish, calm(ship, finish)


def book(ship, hour, section, cranes, sign=1):
    """Put a ship on the quay, or with a sign of -1 take it off."""
    finish, leaves = times(ship, hour, cranes)
    for t in range(hour, leaves):
        taken[t] ^= bits(section, ship["sections"])
        working[t] += sign * cranes * (t < finish)
    moving[hour] += sign
    moving[leaves] += sign


def earliest(ship, cranes):
    """The cost, hour, section and cranes of the first berth that is free for a ship with so many cranes."""
    hour = max(ship["arrival"], past["now"]) - 1
    while True:
        hour += 1
        finish, leaves = times(ship, hour, cranes)
        if calm(ship, hour) > hour or max(moving[hour], moving[leaves]) >= rules["max_moves_per_hour"]:
            continue
        if any(working[t] + cranes > rules["crane_pool"] for t in range(hour, finish)):
            continue
        busy = 0
        for t in range(hour, leaves):
            busy |= taken[t]
        sections = range(task["first_section"], task["last_section"] - ship["sections"] + 2)
        if free := [it for it in sections if not busy & bits(it, ship["sections"])]:
            planned = ship["planned_section"]
            section = planned if planned in free else random.choice([free[0], free[-1]])
            cost = ship["sections"] * ship["weight"] * max(0, leaves - ship["due"])
            cost += ship["deadline_penalty"] * max(0, hour - (ship["berth_deadline"] or 0))
            return cost + rules["move_cost"] * (planned not in (None, section)), hour, section, cranes


def put(ids):
    """Berth these ships in turn. A little noise lets one make do with fewer cranes."""
    berths = {}
    for ship in map(ships.get, ids):
        choices = range(ship["min_cranes"], min(ship["max_cranes"], rules["crane_pool"]) + 1)
        options = [earliest(ship, cranes) for cranes in choices]
        berths[ship["id"]] = min(options, key=lambda it: it[0] + 20 * random.random())
        book(ship, *berths[ship["id"]][1:])
    return berths


def rebook(berths, sign):
    for ship, (_, *berth) in berths.items():
        book(ships[ship], *berth, sign)


def total(berths):
    return sum(cost for cost, *_ in berths.values())


def hand_over(plan):
    propose([{"ship": it, "berth_hour": h, "section": s, "cranes": c} for it, (_, h, s, c) in plan.items()])


# What no plan can change.
for block in task["blocks"]:
    alongside = block["kind"] == "alongside"
    moving[block["end"]] += alongside
    for t in range(block["start"], block["end"]):
        taken[t] |= bits(block["first"], block["last"] - block["first"] + 1)
        working[t] += block["cranes"] * alongside
for outage in rules["crane_outages"]:
    for t in range(outage["start"], outage["end"]):
        working[t] += outage["cranes"]
for done in past["berthed"]:
    book(ships.pop(done["ship"]), done["berth_hour"], done["section"], done["cranes"])

plan = put(sorted(ships, key=lambda it: ships[it]["arrival"]))
hand_over(plan)
while total(plan) > 0 and seconds_left() > 0:
    hour = random.choice(list(plan.values()))[1]
    near = sorted(plan, key=lambda it: (5 + abs(plan[it][1] - hour)) * random.random())
    old = {it: plan[it] for it in near[: random.randint(2, 6)]}
    rebook(old, -1)
    new = put(random.sample(list(old), len(old)))
    if total(new) <= total(old):
        plan |= new
        hand_over(plan)
    else:
        rebook(new, -1)
        rebook(old, 1)

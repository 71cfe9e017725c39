"""Random lines and plans as plain dicts, for comparing two checkers. They need not be sensible."""

import copy
from itertools import pairwise

from tests.rail.grid_checker import is_moving, minutes

START = 600
_HOLDS = [(-1, 3)] * 4 + [(1, 12), (1, 12), (1, 40), (118, 135)]  # minutes after the timetable


def clock(minute):
    return f"{minute // 60:02}:{minute % 60:02}"


def tiny_task(random):
    """A short line with odd rule values, on which a few minutes decide every rule."""
    points = [_point(random, index) for index in range(random.randint(3, 6))]
    for end in (points[0], points[-1]):
        end.update(kind="terminal", tracks=None, directional=False, turn=True)
    codes = [point["code"] for point in points]
    sections = [{"a": a, "b": b, "single": random.random() < 0.5} for a, b in pairwise(codes)]
    runs, units = [], []
    for number in range(random.randint(1, 3)):
        units.append(_unit(random, f"T{number}", points, runs))
    return {
        "task_id": "tiny",
        "split": "train",
        "difficulty": "tiny",
        "day": "2025-01-01",
        "start": START,
        "end": START + 120,
        "network": {"points": points, "sections": sections},
        "runs": runs,
        "units": units,
        "closures": [_closure(random, points) for _ in range(random.randint(0, 3))],
        "rules": {
            "h_follow": random.randint(0, 5),
            "h_opp": random.randint(0, 3),
            "turn_min": random.randint(0, 6),
            "stop_loss": random.randint(0, 3),
            "cancel_cost": random.choice([0, 7, 30]),
            "max_delay": random.choice([8, 20, 120]),
            "gap_k": 100,
        },
    }


def _point(random, index):
    kind, tracks, directional, turn = random.choice(
        [
            ("junction", None, False, False),
            ("halt", 1, False, False),
            ("station", 2, True, False),
            ("station", 2, False, False),
            ("station", 2, False, True),
            ("station", 1, False, True),
            ("station", 2, True, True),
        ]
    )
    code = "ABCDEF"[index]
    fields = {"kind": kind, "tracks": tracks, "directional": directional, "turn": turn}
    return {"code": code, "name": code, "km": 3.0 * index, **fields}


def _unit(random, name, points, runs):
    """A set that shuttles between two turn points. Its runs are added to `runs`."""
    first, last = sorted(random.sample([i for i, point in enumerate(points) if point["turn"]], 2))
    route = points[first : last + 1][:: random.choice([1, -1])]
    minute = START + random.randint(-12, 20)
    own = []
    for _ in range(random.randint(1, 3)):
        own.append(_run(random, str(100 + len(runs) + len(own)), name, route, minute))
        route, minute = route[::-1], max(START, own[-1]["arr"][-1] + random.randint(2, 12))
    after = {"run": "999", "station": route[0]["code"], "dep": minute, "stops": random.randint(2, 5)}
    unit = {"id": name, "runs": [run["id"] for run in own], "after": random.choice([after, None])}
    runs += own
    if own[0]["dep"][0] >= START:
        return unit | {"at": own[0]["route"][0], "ready": START + random.choice([0, 0, 9, 25])}
    index = random.randrange(1, len(own[0]["route"]))
    if own[0]["stops"][index] and random.random() < 0.3:
        own[0].update(fixed_to=index, fixed_arr=START - random.randint(0, 2), fixed_from=None)
    else:
        own[0].update(fixed_to=index, fixed_arr=START + random.randint(0, 6))
        own[0].update(fixed_from=START - random.randint(1, 4))
    return unit | {"at": None, "ready": None}


def _run(random, train, unit, route, minute):
    stops, arr, dep, seg = [True], [None], [minute], []
    for point in route[1:]:
        seg.append(random.randint(1, 5))
        stops.append(point is route[-1] or (point["kind"] != "junction" and random.random() < 0.5))
        arr.append(dep[-1] + max(1, seg[-1] + random.randint(-1, 2)))
        dep.append(None if point is route[-1] else arr[-1] + stops[-1] * random.randint(0, 2))
    times = {"stops": stops, "arr": arr, "dep": dep, "seg": seg}
    return {"id": train, "kind": "stop", "unit": unit, "route": [point["code"] for point in route], **times}


def _closure(random, points):
    start = START + random.randint(0, 30)
    closure = {"start": start, "end": start + random.randint(1, 25), "extra": 0}
    kind = random.choice(["closed", "slow", "slow", "track"])
    stations = [point["code"] for point in points if point["tracks"] and not point["directional"]]
    if kind == "track" and stations:
        return closure | {"kind": "track", "where": [random.choice(stations)]}
    closure["where"] = [point["code"] for point in random.sample(points, 2)]
    return closure | (
        {"kind": "slow", "extra": random.randint(1, 6)} if kind == "slow" else {"kind": "closed"}
    )


def wild_plan(random, task):
    """Orders for some of the runs, with no care for what is allowed."""
    share = random.choice([0.1, 0.3, 0.8])
    return [_order(random, task, run) for run in task["runs"] if random.random() < share]


def _order(random, task, run):
    turns = [p["code"] for p in task["network"]["points"] if p["turn"] and p["code"] in run["route"]]
    order = {"train": run["id"]}
    if random.random() < 0.12:
        order["cancel"] = True
    for key in ("from", "to"):
        if random.random() < 0.2:
            order[key] = random.choice(turns if random.random() < 0.8 else run["route"])
    holds = {}
    for _ in range(random.choice([0, 1, 1, 2])):
        index = random.randrange(len(run["route"]) - (random.random() < 0.9))
        due = run["dep"][index] or run["arr"][index]
        if is_moving(run) and index == run["fixed_to"]:
            due = run["fixed_arr"]
        holds[run["route"][index]] = clock(due + random.randint(*random.choice(_HOLDS)))
    return order | ({"hold": holds} if holds else {})


def mutated(random, task, plan):
    """A good plan with a slip or two, which puts it close to the edge of a rule."""
    orders = {order["train"]: order for order in copy.deepcopy(plan)}
    for _ in range(random.randint(1, 2)):
        run = random.choice(task["runs"])
        holds = [(order["hold"], code) for order in orders.values() for code in order.get("hold", ())]
        slip = random.choice(["shift", "shift", "drop", "replace"])
        if slip == "shift" and holds:
            hold, code = random.choice(holds)
            hold[code] = clock(minutes(hold[code]) + random.choice([-2, -1, 1, 1, 2, 5]))
        elif slip == "drop" and orders:
            del orders[random.choice(list(orders))]
        else:
            orders[run["id"]] = orders.get(run["id"], {}) | _order(random, task, run)
    return list(orders.values())


def crowded_task(random):
    """A tiny task with more sets, mostly single track, and tracks that are lost while they meet."""
    task = tiny_task(random)
    points = task["network"]["points"]
    while len(task["units"]) < 3 or random.random() < 0.2:
        task["units"].append(_unit(random, f"T{len(task['units'])}", points, task["runs"]))
    for section in task["network"]["sections"]:
        section["single"] |= random.random() < 0.6
    for point in points:
        if point["tracks"] and random.random() < 0.4:
            start = START + random.randint(-5, 15)
            lost = {"kind": "track", "where": [point["code"]], "extra": 0}
            task["closures"].append(lost | {"start": start, "end": start + random.randint(5, 50)})
    task["rules"]["max_delay"] = random.choice([20, 120])
    return task

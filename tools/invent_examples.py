"""Write the invented tables in examples/own-data/. From the root: python -m tools.invent_examples"""

import math
import random
from datetime import date, datetime, timedelta
from pathlib import Path

from tests.records.archives import Service, write_csv, write_disruptions, write_services

# Every 20 minutes each way. Trains pass each other at Coldwater and Dunlin.
UP = [("ASH", None, 2), ("BIR", 6, 6), ("COL", 10, 11), ("DUN", 20, 21), ("ELM", 28, None)]
DOWN = [("ELM", None, 13), ("DUN", 20, 21), ("COL", 30, 31), ("BIR", 35, 35), ("ASH", 39, None)]
DAYS = [date(2025, 9, day) for day in (2, 4, 9, 11, 16, 18)]
DISRUPTIONS = [
    ("2025-08-05 17:12:40", 55, "collision", "COL, DUN"),
    ("2025-08-13 06:48:02", 95, "points failure", "ASH, BIR, COL"),
    ("2025-08-21 13:30:19", 70, "signal failure", "DUN, ELM"),
    ("2025-08-29 09:05:51", 40, "flooding", "ASH, BIR, COL, DUN, ELM"),
    ("2025-09-04 07:41:33", 25, "broken down train", "DUN, ELM"),
    ("2025-09-11 08:15:08", 80, "points failure", "DUN, ELM"),
]
BIRDS = ["AVOCET", "BITTERN", "CURLEW", "DOTTEREL", "EIDER", "FULMAR", "GODWIT", "HERON", "IBIS", "JACANA"]


def services(rng):
    for day in DAYS:
        for slot, minute in enumerate(range(6 * 60, 13 * 60, 20)):
            for number, pattern in ((100, UP), (101, DOWN)):
                stops = [(code, arr and arr + minute, dep and dep + minute) for code, arr, dep in pattern]
                late = {rng.choice(stops)[0]: 1} if rng.random() < 0.2 else {}
                yield Service(number + 2 * slot, stops, day, late)


def calls(rng):
    """Each of three berths serves one ship after another, and no two ships move in the same hour."""
    monday, moving, found = datetime(2025, 9, 1), set(), []
    for first, longest in ((1, 115), (5, 145), (10, 205)):
        hour = rng.randint(1, 12)
        while hour < 5 * 168 - 40:
            leaves = hour + rng.randint(8, 20)
            if moving.isdisjoint({hour, leaves}):
                moving |= {hour, leaves}
                found.append((hour, leaves, first, rng.randint(longest - 25, longest)))
                hour = leaves + rng.randint(4, 28)
            hour += 1
    yield ["call", "quay", "first_section", "last_section", "ship", "length_m", "berthed_utc", "left_utc"]
    for number, (hour, leaves, first, length) in enumerate(sorted(found), 1):
        times = [
            f"{monday + timedelta(hours=h, minutes=rng.randint(0, 25)):%Y-%m-%d %H:%M}"
            for h in (hour, leaves)
        ]
        ship = f"{BIRDS[number % len(BIRDS)]} {number // len(BIRDS) + 1}"
        yield [f"C{number:03}", "North", first, first + math.ceil(length / 30) - 1, ship, length, *times]


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "examples" / "own-data"
    write_services(folder / "services.csv.gz", services(random.Random(1)), 17, "Europe/London")
    write_disruptions(folder / "disruptions.csv", "Ashmere - Elmsea", DISRUPTIONS)
    write_csv(folder / "calls.csv", calls(random.Random(1)))

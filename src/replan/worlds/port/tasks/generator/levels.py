"""What each level and test set of the port generator is made of. A pair is a least and a most."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class PortTier:
    """Times are hours."""

    description: str
    ships: tuple[int, int]  # scheduled ones
    sections: tuple[int, int]  # of the quay
    troubles: tuple[str, ...]
    most_waiting: int  # for a berth, in all, when ships berth in order of arrival. It keeps proofs quick
    least_waiting: int = 0
    most_jammed: int | None = None  # ships that then wait, of those that arrive within a day and a half
    queue_gap: int = 0  # that this order leaves to the optimum, in percent of the reward's scale
    search_gap: int = 0  # that the local search then leaves
    rule_gap: int = 0  # that every rule of thumb leaves
    orders: int | None = None  # how many of the orders of service, from the best, those are. None: all
    metres: tuple[int, int] = (130, 250)
    stay: tuple[int, int] = (5, 14)
    load: float = 0.8  # the share of the quay that the timetable asks for
    cranes: float | None = None  # the pool, for each section. None: ships' cranes are fixed, and never short
    movements: tuple[int, int] | None = None  # in one hour. None: never short
    alongside: int = 0  # the most ships that are there at hour 0
    late_by: tuple[int, int] = (2, 12)
    lasts: tuple[int, int] = (8, 20)  # a closure, an outage or a gale
    tight_dues: bool = False


_0 = PortTier(
    description="2 ships. One is late, so one must wait or move.",
    ships=(2, 2),
    sections=(7, 11),
    troubles=("late",),
    most_waiting=20,
)
_1 = replace(
    _0,
    description="3-4 ships. Adds closed sections.",
    ships=(3, 4),
    sections=(9, 13),
    troubles=("late", "closure"),
    most_waiting=40,
)
_2 = replace(
    _1,
    description="5-6 ships. Adds a choice of cranes, from a pool that can run short.",
    ships=(5, 6),
    sections=(11, 15),
    cranes=0.38,
    load=0.9,
)
_3 = replace(
    _2,
    description="7-8 ships. Adds a crane outage.",
    ships=(7, 8),
    sections=(12, 16),
    troubles=(*_2.troubles, "outage"),
    metres=(130, 300),
    cranes=0.45,
    load=0.8,
    most_waiting=50,
    queue_gap=1,
)
_4 = replace(
    _3,
    description="10-11 ships. Adds an unscheduled call, a priority, ships alongside and a movement limit.",
    ships=(9, 10),
    sections=(14, 20),
    troubles=(*_3.troubles, "unscheduled", "priority"),
    alongside=2,
    movements=(2, 3),
    stay=(8, 20),
    lasts=(12, 30),
    load=0.7,
    most_waiting=70,
    queue_gap=3,
)
_5 = replace(
    _4,
    description="12-14 ships. Adds a gale, and ships that are large enough to feel it sooner.",
    ships=(11, 13),
    sections=(16, 22),
    troubles=(*_4.troubles, "gale"),
    metres=(130, 370),
    most_waiting=90,
    queue_gap=11,
)
_6 = replace(
    _5,
    description="15-18 ships. Adds an emergency and a second late ship.",
    ships=(14, 17),
    troubles=(*_5.troubles, "emergency", "late"),
    load=0.6,
    most_waiting=110,
    queue_gap=20,
    search_gap=1,
)
_7 = replace(
    _6,
    description="19-23 ships. Adds a bunch of ships that arrive together.",
    ships=(18, 22),
    sections=(18, 26),
    troubles=(*_6.troubles, "bunching"),
    late_by=(4, 20),
    most_waiting=130,
    queue_gap=40,
    search_gap=12,
)
_8 = replace(
    _7,
    description="24-29 ships. Adds a second closure and a second priority ship.",
    ships=(23, 28),
    troubles=(*_7.troubles, "closure", "priority"),
    most_waiting=160,
    queue_gap=55,
    search_gap=22,
)
_9 = replace(
    _8,
    description="31-37 ships. Adds a second bunch, outage and emergency.",
    ships=(30, 36),
    troubles=(*_8.troubles, "bunching", "outage", "emergency"),
    most_waiting=190,
    queue_gap=70,
    search_gap=32,
)

# As large, and as hard for greedy and the local search, as the shipped eval split.
_UNSEEN = replace(_7, description="", ships=(18, 34), most_waiting=160, queue_gap=18, search_gap=0)
# One long jam with too few cranes and tight due hours, so that no part can be planned by itself.
_HARD = replace(
    _9,
    description="",
    ships=(30, 38),
    sections=(22, 28),
    troubles=(*_7.troubles, "bunching", "unscheduled", "unscheduled", *["priority"] * 9),
    load=1.0,
    cranes=0.42,
    tight_dues=True,
    least_waiting=350,
    most_waiting=2000,
    queue_gap=100,
    search_gap=100,
)

LEVELS = (_0, _1, _2, _3, _4, _5, _6, _7, _8, _9)
TIERS = {f"level-{number}": tier for number, tier in enumerate(LEVELS)} | {"unseen": _UNSEEN, "hard": _HARD}

# Version 2. A `rule_gap` of 50 keeps a rule's `repaired` reward under 0.45, and one of 100 under 0.25.
# With fixed cranes, or with enough for all, some order of service is nearly always right. So these levels
# have larger ships, which can use more cranes, and a shorter pool.
_S0 = replace(
    _2,
    description="3 ships share a pool of cranes. One ship is late, and some cranes stop for a while.",
    ships=(3, 3),
    sections=(18, 24),
    troubles=("late", "outage"),
    metres=(200, 370),
    load=2,
    late_by=(2, 8),
    rule_gap=20,
    orders=1,
)
_S1 = replace(_S0, description="4 ships, with the same troubles.", ships=(4, 4), rule_gap=30, orders=None)
_S2 = replace(
    _S1,
    description="5-6 ships. Adds closed sections.",
    ships=(5, 6),
    sections=(16, 22),
    troubles=_3.troubles,
    metres=(180, 340),
    load=1.3,
    late_by=_2.late_by,
    rule_gap=35,
)
_S3 = replace(_S2, description="7-8 ships, likewise.", ships=_3.ships, load=1.1, most_waiting=50, rule_gap=70)
SECOND_LEVELS = (
    _S0,
    _S1,
    _S2,
    _S3,
    *(
        replace(tier, metres=(180, max(340, tier.metres[1])), sections=(18, 26), cranes=0.38, rule_gap=80)
        for tier in LEVELS[4:7]
    ),
    *(replace(tier, rule_gap=80) for tier in LEVELS[7:9]),  # here a shorter pool would make proofs slow
    replace(_9, rule_gap=80, most_jammed=7),  # and here so would two bunches that meet
)
SECOND_TIERS = {f"level-{number}": tier for number, tier in enumerate(SECOND_LEVELS)}

"""What each level and test set of the rail generator is made of. A pair is a least and a most."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class RailTier:
    """Times are minutes, and each float is a share or a chance."""

    description: str
    runs: tuple[int, int]
    points: tuple[int, int]
    troubles: tuple[str, ...]
    queue_cost: tuple[int, int]  # of sending trains in the timetable's order. The most keeps proofs quick
    most_blamed: int  # runs that break a rule when nothing is ordered
    search_gap: int = 0  # that the local search leaves to the optimum, in percent of the reward's scale
    rule_gap: int = 0  # that every rule of thumb leaves, likewise
    least_excess: int = 0  # the optimum less the floor: what trains cost each other
    most_excess: int | None = None  # since the few drafts with more take minutes to prove
    section_minutes: tuple[int, int] = (4, 12)
    periods: tuple[int, ...] = (60,)
    services: tuple[str, ...] = ("stopping",)  # each runs both ways once a period
    late_by: tuple[int, int] = (4, 20)
    closed_for: tuple[int, int] = (10, 25)
    double: float = 0
    halts: float = 0  # points that are no loop: halts and junctions
    turn_points: float = 0
    third_tracks: float = 0
    crossing_gap: float = 0
    dwells: float = 0
    reserves: float = 0
    duties: bool = False  # sets have a next duty
    pressing: bool = False  # all have one, with little time to spare
    under_way: bool = False  # trains are on the line at the start


_0 = RailTier(
    description="2 trains on single track. One is late, so one must wait for the other.",
    runs=(2, 2),
    points=(3, 4),
    troubles=("late",),
    queue_cost=(0, 60),
    most_blamed=2,
)
_1 = replace(
    _0,
    description="3-4 trains. Adds halts with one track, and sets that work a second train.",
    runs=(3, 4),
    points=(4, 5),
    section_minutes=(4, 9),
    periods=(30, 40),
    halts=0.3,
    dwells=0.3,
    queue_cost=(40, 120),
    most_blamed=4,
)
_2 = replace(
    _1,
    description="5-6 trains. A section closes, in place of the late set.",
    runs=(5, 6),
    points=(4, 6),
    troubles=("closed",),
    queue_cost=(70, 170),
)
_3 = replace(
    _2,
    description="7 trains, with a closure and a late set. Adds double track, turn points and next duties.",
    runs=(7, 7),
    points=(5, 6),
    troubles=("closed", "late"),
    turn_points=0.4,
    double=0.2,
    duties=True,
    queue_cost=(120, 250),
    most_blamed=5,
)
_4 = replace(
    _3,
    description="9-11 trains, with a closure. Adds slow running, and trains that are under way.",
    runs=(9, 11),
    points=(6, 7),
    section_minutes=(3, 8),
    troubles=("closed", "slow"),
    under_way=True,
    reserves=0.3,
    crossing_gap=0.3,
    closed_for=(15, 30),
    queue_cost=(190, 400),
    most_blamed=6,
)
_5 = replace(
    _4,
    description="12-14 trains, with a closure and a late set. Adds a loop with a track out of use.",
    runs=(12, 14),
    points=(7, 8),
    troubles=("closed", "track", "late"),
    double=0.3,
    third_tracks=0.15,
    queue_cost=(290, 600),
    most_blamed=7,
    least_excess=50,
)
_6 = replace(
    _5,
    description="15-17 trains. Adds expresses, which catch up with stopping trains.",
    runs=(15, 17),
    points=(7, 9),
    services=("stopping", "express"),
    periods=(50, 60),
    double=0.4,
    queue_cost=(350, 650),
    least_excess=0,
    search_gap=1,
    most_blamed=8,
)
_7 = replace(
    _6,
    description="18-21 trains. All four kinds of disruption at once.",
    runs=(18, 21),
    points=(8, 10),
    troubles=(*_6.troubles, "slow"),
    periods=(45, 50, 60),
    double=0.5,
    closed_for=(25, 45),
    queue_cost=(700, 1200),
    most_blamed=8,
    search_gap=12,
)
_8 = replace(
    _7,
    description="22-25 trains. Adds a second closure.",
    runs=(22, 25),
    troubles=(*_7.troubles, "closed"),
    double=0.55,
    queue_cost=(950, 1700),
    most_blamed=10,
    search_gap=20,
)
_9 = replace(
    _8,
    description="26-29 trains, closer together, on a longer line and with longer closures.",
    runs=(26, 29),
    points=(9, 11),
    periods=(40, 45, 50),
    double=0.65,
    closed_for=(30, 55),
    queue_cost=(2200, 5000),
    most_blamed=14,
)

# As large, and about as hard for greedy and the local search, as the shipped eval split.
_UNSEEN = replace(_9, description="", runs=(22, 31), queue_cost=(1800, 5000), search_gap=15)
# Two closures and two loops out, on a line with few places to wait.
_HARD = replace(
    _9,
    description="",
    runs=(28, 34),
    troubles=(*_9.troubles, "track"),
    double=0.55,
    halts=0.5,
    third_tracks=0,
    queue_cost=(2500, 8000),
    most_blamed=18,
    search_gap=40,
    least_excess=90,
)

LEVELS = (_0, _1, _2, _3, _4, _5, _6, _7, _8, _9)
TIERS = {f"level-{number}": tier for number, tier in enumerate(LEVELS)} | {"unseen": _UNSEEN, "hard": _HARD}

# Version 2. A `rule_gap` of 50 keeps a rule's `repaired` reward under 0.45, and one of 100 under 0.25.
_LOW = (
    replace(
        _0,
        description="2 trains on single track. One is late, and their next duties decide which should wait.",
        section_minutes=(5, 24),
        late_by=(4, 32),
        queue_cost=(0, 200),
        pressing=True,
        rule_gap=150,
    ),
    replace(
        _1,
        description="4 trains, and two sets are late. Adds halts with one track, and sets that work twice.",
        runs=(4, 4),
        troubles=("late", "late"),
        points=(5, 6),
        late_by=(8, 30),
        queue_cost=(90, 400),
        pressing=True,
        rule_gap=30,
    ),
    replace(
        _2,
        description="5-6 trains. A section closes, in place of one late set.",
        troubles=("closed", "late"),
        queue_cost=(100, 300),
        most_blamed=6,
        pressing=True,
        rule_gap=30,
    ),
    replace(
        _3,
        description="7 trains, with a closure and a late set. Adds double track and turn points.",
        duties=False,
        pressing=True,
        rule_gap=70,
    ),
)
SECOND_LEVELS = (
    *_LOW,
    *(replace(tier, rule_gap=60) for tier in LEVELS[len(_LOW) : -1]),
    replace(_9, rule_gap=60, most_excess=200),
)
SECOND_TIERS = {f"level-{number}": tier for number, tier in enumerate(SECOND_LEVELS)}

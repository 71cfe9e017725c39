"""What each level of the network generator is made of. A pair is a least and a most."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class NetworkTier:
    """A network is a central station with lines to its west and east. Times are minutes, floats chances."""

    description: str
    trains: tuple[int, int]
    stations: tuple[int, int]  # on a line, between the centre and the yard at its end
    apart: int  # the mean time between two trains' departures
    rule_gap: int = 0  # that every rule of thumb leaves to the optimum, in percent of the reward's scale
    lines: tuple[int, int] = (1, 1)  # on the one side, and on the other
    platforms: int = 2  # of the centre
    services: int = 1  # each runs both ways
    kinds: str = "S"  # of the services in turn: Stopping, eXpress or Freight
    section_minutes: tuple[int, int] = (4, 10)
    late_by: tuple[int, int] = (4, 15)
    double: float = 0
    halts: float = 0  # stations with one track
    short_loops: float = 0
    crossings: bool = False
    late: int = 1  # trains
    closed: int = 0  # sections
    slow: int = 0  # sections
    tracks_out: int = 0  # each of another loop


_0 = NetworkTier(
    description="2 trains between passing loops. One is late, and their deadlines decide which should wait.",
    trains=(2, 2),
    apart=3,
    rule_gap=240,
    stations=(0, 1),
    section_minutes=(10, 70),
)
_1 = replace(
    _0,
    description="4 trains, on a line with up to three passing loops.",
    trains=(4, 4),
    apart=6,
    section_minutes=(4, 10),
    rule_gap=40,
)
_2 = replace(
    _1,
    description="4-5 trains. Adds a junction, and expresses that catch up with stopping trains.",
    trains=(4, 5),
    lines=(1, 2),
    services=2,
    kinds="SX",
)
_3 = replace(
    _2,
    description="5 trains. Adds halts with one track, and a section that is closed at first.",
    trains=(5, 5),
    halts=0.3,
    closed=1,
    rule_gap=60,
)
_4 = replace(
    _3,
    description="6 trains. Four lines meet at a station, whose platforms not every train can reach.",
    trains=(6, 6),
    apart=5,
    lines=(2, 2),
    platforms=3,
    services=3,
)
_5 = replace(
    _4,
    description="7 trains. Adds double track, and flat crossings outside the station.",
    trains=(7, 7),
    apart=4,
    rule_gap=50,
    double=0.2,
    crossings=True,
)
_6 = replace(
    _5,
    description="8 trains. Adds freight trains, which are too long for some loops.",
    trains=(8, 8),
    stations=(1, 1),
    kinds="SFX",
    halts=0.15,
    short_loops=0.6,
)
_7 = replace(
    _6,
    description="9-10 trains. Adds a loop with a track out of use, and slow running.",
    trains=(9, 10),
    halts=0,
    tracks_out=1,
    slow=1,
)
_8 = replace(
    _7,
    description="11-12 trains of four services, on longer lines.",
    trains=(11, 12),
    stations=(1, 2),
    services=4,
    rule_gap=45,
    double=0.35,
    section_minutes=(3, 8),
    late=2,
)
_9 = replace(
    _8,
    description="13-15 trains, close together, at a congested hub with four platforms.",
    trains=(13, 15),
    apart=3,
    platforms=4,
    double=0.5,
    late=3,
)

# A long single track with freight trains, as in DISPLIB's `wab`, and a city's hub, as in its `nor5`.
_FREIGHT = NetworkTier(
    description="",
    trains=(30, 80),
    apart=14,
    stations=(9, 14),
    services=3,
    kinds="FFS",
    section_minutes=(5, 14),
    late_by=(10, 60),
    double=0.1,
    short_loops=0.3,
    late=10,
    closed=2,
    slow=2,
    tracks_out=2,
)
_CITY = replace(
    _FREIGHT,
    trains=(80, 400),
    apart=3,
    lines=(3, 3),
    stations=(3, 6),
    platforms=7,
    services=9,
    kinds="SXSF",
    section_minutes=(3, 7),
    late_by=(5, 30),
    double=0.6,
    crossings=True,
    late=40,
)

LARGE = (_FREIGHT, _CITY)
LEVELS = (_0, _1, _2, _3, _4, _5, _6, _7, _8, _9)
TIERS = {f"level-{number}": tier for number, tier in enumerate(LEVELS)}

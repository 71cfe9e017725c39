"""What the sets take of the line, as the bits of an integer, so that a few operations find the clashes.

Each minute is a row of bits, in which each spot has its lanes. A point has one for its tracks, and a pair
for its track each way. A section has pairs for the headway at its entry and at its exit, and for its single
track. In a pair, down comes before up.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from replan.worlds.rail.model.task import RailTask
from replan.worlds.rail.search.visits import Place, Visit

_TRACKS, _ONE_WAY, _ENTRY, _EXIT, _SINGLE = 0, 1, 3, 5, 7
_LANES = 9  # of a point and the section after it
_OVERRUN = 120  # minutes that the board goes on after the window
_SPELL = 15  # minutes for which the clashes at one spot count as one


class Use(Struct, frozen=True, gc=False):
    """A set at a point or in a section."""

    set: int
    visit: Visit
    place: Place
    begins: int
    ends: int


class Clash(NamedTuple):
    spot: int
    minute: int


class Board:
    """It misses what is rare: a set in its own way, overtaking within a section, and minutes off its ends."""

    def __init__(self, task: RailTask) -> None:
        self._task, self._shape = task, cache(self._shape_of)
        points = task.network.points
        self._width, self._minutes = _LANES * len(points), range(task.start, task.end + _OVERRUN)
        every_minute = self._column(len(self._minutes))
        self._singles = sum(every_minute << _LANES * number + _SINGLE for number in range(len(points)))
        # The bits with room for 0, 1, 2... sets. A single track has room for all that go one way.
        self._room = [0] * (1 + max(point.tracks or 1 for point in points))
        for number, point in enumerate(points):
            self._room[1] |= sum(every_minute << _LANES * number + lane for lane in range(_ONE_WAY, _SINGLE))
            if point.tracks:
                self._add_tracks(number, point.tracks)

    def _add_tracks(self, number: int, tracks: int) -> None:
        out, minutes = self._task.layout.tracks_out[number], self._minutes
        changes = {minute for closure in out for minute in (closure.start, closure.end) if minute in minutes}
        starts = sorted({minutes.start, *changes})
        for start, end in zip(starts, [*starts[1:], minutes.stop], strict=True):
            room = max(0, tracks - sum(closure.start <= start < closure.end for closure in out))
            first = self._width * (start - minutes.start) + _LANES * number + _TRACKS
            self._room[room] |= self._column(end - start) << first

    def taken_by(self, uses: Iterable[Use]) -> int:
        bits, start, stop = 0, self._minutes.start, self._minutes.stop
        for use in uses:
            minutes = (use.ends if use.ends < stop else stop) - use.begins
            if use.begins < stop and (shape := self._shape(use.place.spot, use.place.up, minutes)):
                shift = self._width * (use.begins - start)
                bits |= shape << shift if shift >= 0 else shape >> -shift
        return bits

    def _shape_of(self, spot: int, up: bool, minutes: int) -> int:
        """The bits of a use that begins in the first row, and ends so many minutes later."""
        number, network, rules = spot // 2, self._task.network, self._task.rules
        if spot % 2:
            headway = self._column(rules.h_follow)
            bits = headway << _ENTRY + up | headway << self._width * minutes + _EXIT + up
            if network.sections[number].single:
                bits |= self._column(minutes + rules.h_opp) << _SINGLE + up
        else:
            stay, point = self._column(minutes + 1), network.points[number]
            bits = (stay << _TRACKS if point.tracks else 0) | (
                stay << _ONE_WAY + up if point.directional else 0
            )
        return bits << _LANES * number

    def _column(self, minutes: int) -> int:
        """The first lane of so many rows."""
        return ((1 << self._width * minutes) - 1) // ((1 << self._width) - 1)

    def overfull(self, sets: Iterable[int]) -> int:
        """The bits that are taken by more sets than they have room for."""
        taken = [0] * len(self._room)  # by more than 0, 1, 2... sets
        for bits in sets:
            for count, before in enumerate(taken):
                taken[count], bits = before | bits, before & bits
                if not bits:
                    break
        overfull = taken[0] & taken[0] >> 1 & self._singles
        for bits, room in zip(taken, self._room, strict=True):
            overfull |= bits & room
        return overfull

    def clashes(self, overfull: int) -> Iterator[Clash]:
        """The earliest first."""
        found: dict[int, int] = {}  # by spot, the minute of its last clash
        bit = -1
        while overfull:
            passed = (overfull ^ overfull - 1).bit_length()  # up to the lowest bit that is set
            overfull, bit = overfull >> passed, bit + passed
            row, lane = divmod(bit, self._width)
            spot, minute = 2 * (lane // _LANES) + (lane % _LANES >= _ENTRY), self._minutes[row]
            if spot not in found or minute >= found[spot] + _SPELL:
                found[spot] = minute
                yield Clash(spot, minute)

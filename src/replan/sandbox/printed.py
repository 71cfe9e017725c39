"""What a program prints, within the bounds of a check."""

from bisect import bisect_right

from replan.core.plans import compact
from replan.core.world import CHECK_TOKENS

_FOR_THE_GAP = 50


class Printed:
    """Only the start and the end of it are kept."""

    def __init__(self) -> None:
        self._start = self._end = ""
        self._length = 0

    def add(self, text: str) -> None:
        if self._length < CHECK_TOKENS:
            self._start += text[:CHECK_TOKENS]
        self._end = (self._end + text)[-CHECK_TOKENS:]
        self._length += len(text)

    def ending_with(self, last_words: str) -> str:
        """The last words, which say why it ended, get their room first."""
        if not last_words:
            return self._within(CHECK_TOKENS)
        ending = Printed()
        ending.add(last_words)
        last_words = ending._within(CHECK_TOKENS * 2 // 3)
        before = self._within(CHECK_TOKENS - _size(f"\n{last_words}"))
        return before + ("\n" if before and not before.endswith("\n") else "") + last_words

    def _within(self, room: int) -> str:
        if self._length <= room and _size(self._end) <= room:
            return self._end
        half = (room - _FOR_THE_GAP) // 2
        start, end = _first(self._start, half), _first(self._end[::-1], half)[::-1]
        return f"{start}\n[{self._length - len(start) - len(end):,} characters left out]\n{end}"


def _first(text: str, room: int) -> str:
    return text[: bisect_right(range(len(text) + 1), room, key=lambda length: _size(text[:length])) - 1]


def _size(text: str) -> int:
    """Bytes, once it is escaped as JSON: no token is less than a byte, whatever a program prints."""
    return len(compact(text).encode()) - len('""')

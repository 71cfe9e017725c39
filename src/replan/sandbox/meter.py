"""The host's side of a program: its seconds, its output and its proposals. It trusts nothing in the guest."""

from typing import TYPE_CHECKING

from replan.sandbox.prelude import CLOCK, LEFT, PROPOSE, SLEEP, WRITE
from replan.sandbox.printed import Printed
from replan.sandbox.program import End, Outcome, Program

if TYPE_CHECKING:
    from wasmtime import Store

# Fuel is wasmtime's count of instructions. benchmarks/sandbox.py measures what these rates rest on.
FUEL_A_SECOND = 7_000_000_000
_FUEL_A_REQUEST = 25_000  # for the host's work, which wasmtime does not count
_FUEL_A_BYTE = 5  # of a request's text

# A program that watches seconds_left() sees 0 only after its last step, and then has yet to propose.
_GRACE_SECONDS = 0.02
_GRACE_SHARE = 0.05

RATES = (FUEL_A_SECOND, _FUEL_A_REQUEST, _FUEL_A_BYTE, _GRACE_SECONDS, _GRACE_SHARE)

_MOST_SECONDS = 10**8  # fuel has 63 bits


class Meter:
    def __init__(self, program: Program, store: "Store") -> None:
        self._program = program
        self._store = store
        self._budget = _fuel(program.seconds)
        self._grace = _fuel(_GRACE_SECONDS + _GRACE_SHARE * program.seconds)
        self._given = self._budget
        self._printed = Printed()
        self._plan: str | None = None
        self._plans_at: list[str | None] = [None] * len(program.marks)
        store.set_fuel(self._given)

    def answer(self, request: int, number: float, text: bytes) -> float:
        """Do what the prelude asks, or a program that has gone round it."""
        left = self._store.get_fuel()
        used = self._given - left
        reply = 0.0
        if request == CLOCK:
            reply = used / FUEL_A_SECOND
        elif request == LEFT:
            left, self._given, self._grace = left + self._grace, self._given + self._grace, 0
            reply = max(self._budget - used, 0) / FUEL_A_SECOND
        elif request == SLEEP:
            left -= _fuel(number)
        elif request == WRITE:
            self._printed.add(text.decode())
        elif request == PROPOSE and len(text) <= self._program.most_plan_chars:
            self._propose(text.decode(), self._seconds(used))
        self._store.set_fuel(max(left - _FUEL_A_REQUEST - _FUEL_A_BYTE * len(text), 0))
        return reply

    def outcome(self, end: End, last_words: str) -> Outcome:
        seconds = self._seconds(self._given - self._store.get_fuel())
        return Outcome(self._printed.ending_with(last_words), end, seconds, self._plan, tuple(self._plans_at))

    def _propose(self, plan: str, now: float) -> None:
        self._plan = plan
        for place, mark in enumerate(self._program.marks):
            if now <= mark:
                self._plans_at[place] = plan

    def _seconds(self, used: int) -> float:
        return used / FUEL_A_SECOND if used < self._budget else max(self._program.seconds, 0.0)


def _fuel(seconds: float) -> int:
    return round(min(seconds, _MOST_SECONDS) * FUEL_A_SECOND) if seconds > 0 else 0

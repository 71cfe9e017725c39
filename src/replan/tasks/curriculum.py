"""Choosing the next generated task from the rewards so far."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate, islice
from statistics import fmean, pvariance
from typing import Annotated, Any, Literal, Self

import msgspec

from replan.core.dice import Dice
from replan.core.errors import ReplanError, require_type, shown, whole_number
from replan.tasks.ids import MAX_SEED, levels
from replan.worlds import WORLDS

MAX_GROUP = 100_000

_MEMORY = 12  # groups that a level's averages mostly rest on
_PROOF = 8  # groups that a level needs before it can open the next
_DOUBT = 6  # how many times over a level's groups must make up for those that fell short of the bar
_SURE = 30  # perfect groups that overcome any doubt at level 0, where a guess is right half the time
_SURE_ABOVE = 10
_UNTRIED = 0.1  # the variance that a level is taken to have at first
_PROBE = 0.0005  # weight that every open level keeps, so that a change in the model is noticed
_TOP_PROBE = 0.005

_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Sum = Annotated[float, msgspec.Meta(ge=0)]
_Count = Annotated[int, msgspec.Meta(ge=0)]


class _LevelRecord(msgspec.Struct):
    groups: _Count = 0
    mean: _Share = 0.0
    variance: _Share = _UNTRIED  # within a group, which is what a policy gradient learns from
    lead: _Sum = 0.0  # over the bar, summed over the best run of groups that ends with the last
    shortfall: _Sum = _SURE  # under the bar, summed over all groups. A state without it is doubted in full

    def add(self, rewards: list[float], bar: float) -> None:
        self.groups += 1
        self.lead = max(0.0, self.lead + fmean(rewards) - bar)
        self.shortfall += max(0.0, bar - fmean(rewards))
        self.mean += (fmean(rewards) - self.mean) / min(self.groups, _MEMORY)
        self.variance += (pvariance(rewards) - self.variance) / min(self.groups + 1, _MEMORY)

    def is_passed(self, bar: float, sure: int) -> bool:
        """In a long run a moving mean reaches the bar by luck, so the lead must outweigh the doubt too."""
        doubt = min(_DOUBT * self.shortfall, sure * (1 - bar))
        return self.groups >= _PROOF and self.mean >= bar and self.lead >= doubt


class _CurriculumState(msgspec.Struct, kw_only=True):
    replan_curriculum: Literal[1]
    world: str
    seed: _Count
    promote_at: _Share
    level: _Count
    given: _Count = 0
    records: list[_LevelRecord]


class Curriculum:
    """Gives out levels and seeds for `generate`, mostly from the levels at which rollouts differ.

    Parameters
    ----------
    world
        The world's name.
    seed
        Two curricula with the same seed, told the same rewards, give the same tasks.
    start
        The highest level that is open at first.
    highest
        The highest level that it may open: the world's last, by default.
    promote_at
        The mean reward on the highest open level that opens the next, once it is too steady to be luck.

    Examples
    --------
    >>> curriculum = replan.Curriculum("port")
    >>> for _ in range(8):
    ...     level, seed = curriculum.next()
    ...     curriculum.tell(level, [1.0, 1.0, 0.9, 1.0])
    >>> replan.Curriculum.restore(curriculum.state()).level
    1
    """

    def __init__(
        self,
        world: str,
        *,
        seed: int = 0,
        start: int = 0,
        highest: int | None = None,
        promote_at: float = 0.7,
    ) -> None:
        require_type(world, str, "world", "a world's name")
        last = len(levels(WORLDS[world])) - 1
        highest = last if highest is None else whole_number(highest, "highest", 0, last)
        self._state = _CurriculumState(
            replan_curriculum=1,
            world=world,
            seed=whole_number(seed, "seed", 0, MAX_SEED),
            promote_at=_share(promote_at, "promote_at"),
            level=whole_number(start, "start", 0, highest),
            records=[_LevelRecord(shortfall=0.0) for _ in range(highest + 1)],
        )

    @property
    def level(self) -> int:
        """The highest level that is open."""
        return self._state.level

    def next(self) -> tuple[int, int]:
        """The level and seed for the next group of rollouts. It need not wait for the last one's rewards."""
        self._state.given += 1
        return self._draw(self._state.given - 1)

    def upcoming(self, count: int, margin: float = 0.0) -> list[tuple[int, int]]:
        """What the next `count` calls of `next` give if it is told nothing first. It changes nothing.

        With a `margin`, also what they give if rewards move that share of the draws to the levels beside.
        """
        numbers = range(self._state.given, self._state.given + whole_number(count, "count", 0, MAX_GROUP))
        shifts = dict.fromkeys([0.0, _share(margin, "margin"), -margin])
        return list(dict.fromkeys(self._draw(number, shift) for shift in shifts for number in numbers))

    def tell(self, level: int, rewards: Iterable[float]) -> None:
        """Take the rewards of one group: all the rollouts of one task at this level."""
        state = self._state
        record = state.records[whole_number(level, "level", 0, len(state.records) - 1)]
        record.add(_group(rewards), state.promote_at)
        if state.records[state.level].is_passed(state.promote_at, _SURE_ABOVE if state.level else _SURE):
            state.level = min(state.level + 1, len(state.records) - 1)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs, ready for JSON."""
        fields: dict[str, Any] = msgspec.to_builtins(self._state)
        return fields

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        """The curriculum that `state()` was taken from, which goes on just as that one would."""
        try:
            saved = msgspec.convert(state, _CurriculumState)
        except msgspec.ValidationError as error:
            raise ReplanError(f"This is not what Curriculum.state() gives: {error}.") from None
        curriculum = cls(saved.world, seed=saved.seed, start=saved.level, highest=len(saved.records) - 1)
        curriculum._state = saved
        return curriculum

    def __repr__(self) -> str:
        return f"<Curriculum {self._state.world}: up to level {self.level}, {self._state.given} tasks given>"

    def _draw(self, number: int, shift: float = 0.0) -> tuple[int, int]:
        state = self._state
        dice = Dice(f"curriculum {state.world} {state.seed} {number}")
        weights = [record.variance + _PROBE for record in state.records[: state.level + 1]]
        weights[-1] += _TOP_PROBE
        ends = list(accumulate(weights))
        level = bisect_right(ends, (dice.random() + shift) * ends[-1])
        return min(level, state.level), dice.randrange(10**12)


def _group(rewards: Iterable[float]) -> list[float]:
    try:
        group = list(islice(rewards, MAX_GROUP + 1))
    except TypeError:
        raise ReplanError(f"rewards must be a list of one group's rewards, not {shown(rewards)}.") from None
    if not 1 <= len(group) <= MAX_GROUP:
        raise ReplanError(f"A group has from 1 to {MAX_GROUP:,} rewards.")
    return [_share(reward, "A reward") for reward in group]


def _share(value: object, what: str) -> float:
    """`__float__` lets NumPy's and PyTorch's numbers through, and no text."""
    try:
        number = value.__float__()  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError, OverflowError):
        number = -1
    if not 0 <= number <= 1:
        raise ReplanError(f"{what} must be a number from 0 to 1, not {shown(value)}.")
    return float(number)

"""What a simulator says of a plan. The check text, the reward and the pictures all come from it."""

from collections.abc import Sequence

from msgspec import Struct


class Violation(Struct, frozen=True, kw_only=True):
    """One break of one rule. A world adds who is blamed, and where."""

    rule: str
    first: int
    last: int  # inclusive, in the world's unit of time
    text: str

    @property
    def blamed(self) -> tuple[str, ...]:
        """The subjects that break the rule."""
        return ()


class CostItem(Struct, frozen=True, gc=False):
    """What one subject of a plan pays under one term of the cost."""

    subject: str  # as its plan entry names it
    term: str
    amount: int


class Verdict(Struct, frozen=True, kw_only=True):
    """A plan's outcome. It holds nothing from the reference, so it is safe to show during an episode."""

    violations: Sequence[Violation]
    problems: Sequence[str]  # entry problems
    cost: int  # of the plan as it ran, legal or not
    size: int  # how many things the task plans
    clean: int  # how many of them no violation blames
    delivered: float  # the share of the task's work that the clean ones do, which `dense` pays for
    items: Sequence[CostItem] = ()  # none of them 0. If a world gives any, they add up to the cost

    @property
    def legal(self) -> bool:
        return not self.violations and not self.problems

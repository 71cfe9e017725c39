"""The options of an episode, under the names that every route uses."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from replan.core.errors import ReplanError, require_type, shown, unknown, whole_number
from replan.core.wording import DEFAULT, Detail
from replan.grading.rewards import RewardName

Style = Literal["tools", "arena"]

_BUDGETS = {"tools": (10, 24), "arena": (5, 12)}
CODE_SECONDS = 10.0
_MOST_CODE_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class EpisodeOptions:
    """How an episode is played.

    Attributes
    ----------
    reward
        standard is the published formula, and dense also ranks poor plans. Train on repaired. optimal pays
        only for the optimum.
    style
        tools, or arena for one JSON object a reply.
    detail
        compact, or full for explicit tables.
    wording
        The prompt's: default, table, json, prose, or mixed to pick one by the task. held-out is for tests.
    max_checks
        Checks in an episode, or in each stage of a live one: 10 by default, 5 in the arena style.
    max_calls
        Calls or replies, likewise: 24 by default, 12 in the arena style.
    code
        Let the model run Python in a sandbox, with the tool run_python.
    code_seconds
        What its programs may use in an episode, or in each stage of a live one.
    """

    reward: RewardName = "standard"
    style: Style = "tools"
    detail: Detail = "compact"
    wording: str = DEFAULT
    max_checks: int | None = None
    max_calls: int | None = None
    code: bool = False
    code_seconds: float = CODE_SECONDS

    def __post_init__(self) -> None:
        for name, choices in (("reward", RewardName), ("style", Style), ("detail", Detail)):
            if getattr(self, name) not in get_args(choices):
                raise unknown(name, getattr(self, name), get_args(choices))
        require_type(self.wording, str, "wording", 'a name, such as "mixed"')
        for name, least in (("max_checks", 0), ("max_calls", 1)):
            if getattr(self, name) is not None:
                whole_number(getattr(self, name), name, least)
        require_type(self.code, bool, "code", "true or false")
        seconds = self.code_seconds
        if type(seconds) not in (int, float) or not 0 < seconds <= _MOST_CODE_SECONDS:
            raise ReplanError(
                f"code_seconds must be above 0 and at most {_MOST_CODE_SECONDS:,}, not {shown(seconds)}.",
                "out_of_range",
            )
        if seconds != CODE_SECONDS and not self.code:
            raise ReplanError("code_seconds are for play with code. Add --code, or code=True.", "no_code")

    @property
    def checks(self) -> int:
        return _BUDGETS[self.style][0] if self.max_checks is None else self.max_checks

    @property
    def calls(self) -> int:
        return _BUDGETS[self.style][1] if self.max_calls is None else self.max_calls


OPTION_NAMES = tuple(field.name for field in fields(EpisodeOptions))

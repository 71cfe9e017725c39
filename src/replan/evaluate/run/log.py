"""What a run stores. Runs must open for ever: a new field needs a default, and none changes meaning."""

from dataclasses import asdict
from typing import Any, Literal

from msgspec import Struct, to_builtins

from replan.core.errors import shown
from replan.core.wording import DEFAULT
from replan.episode.options import EpisodeOptions
from replan.episode.policies import OPTIMUM, REPLANNER
from replan.episode.shortening import is_shortened

RUN_FORMAT = 1

AGENT = "agent"  # the model of an outside agent that has no name

SHORTENED = (
    "The server counted too few tokens, so it shortened the prompt and the model did not see the whole task. "
    "Give the server a longer context."
)


Provider = Literal["policy", "program", "agent", "openai", "openai-responses", "anthropic"]
End = Literal[
    "submitted",
    "finished",
    "tool_call_limit",
    "turn_limit",
    "token_limit",
    "context_limit",
    "dead_end",
    "error",
]


class Sampling(Struct, frozen=True, kw_only=True):
    """What is asked of the model, and how much it may write. None leaves a setting to the provider."""

    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    max_tokens: int | None = None  # in one reply
    max_episode_tokens: int | None = None  # in all the replies of an episode
    max_turns: int | None = None
    extra: dict[str, Any] = {}  # further fields of each request
    system: str | None = None  # the system prompt


class Header(Struct, frozen=True, kw_only=True):
    """What made a run."""

    replan_run: int  # the format's version
    world: str
    suite: int | None = None  # its version, if the world is `all`
    model: str
    name: str | None = None  # on the board, in place of the model
    provider: Provider
    program: str | None = None  # its code, if a program is the player
    sampling: Sampling
    options: EpisodeOptions  # with its limits spelled out, as the defaults may change
    pack_checksum: str  # of the whole pack that the tasks come from
    pack_path: str | None = None  # of an outside agent's own pack, which is read until all is played
    rules_version: int
    prompt_version: int  # this and the rest are as the run started; each episode has its own
    package_version: str
    package_commit: str | None = None
    started: str  # ISO 8601
    endpoint: str | None = None  # the model's, without credentials
    server: str | None = None  # the environment's, if it was not played in process
    sandbox: str | None = None  # with code: the guest and the runtime, which decide how far a second goes
    rollouts: int
    tasks: list[str]  # only ever added to, since an episode's file is named by its task's position

    @property
    def title(self) -> str:
        return self.name or self.model

    @property
    def plays_the_answers(self) -> bool:
        return self.provider == "policy" and self.model in (OPTIMUM, REPLANNER)


class Ruling(Struct, frozen=True, kw_only=True):
    """A verdict in brief. The whole of it can be had again from the plan."""

    legal: bool
    cost: int | None  # None if illegal
    breaks: list[str]  # entry problems and violations, or why the plan is unreadable
    more_breaks: int = 0  # that are not listed


class LoggedCall(Struct, frozen=True, kw_only=True):
    """One thing that a reply asked for, and its answer."""

    id: str | None = None  # of a native tool call
    tool: str | None = None  # as the episode read it, or else as it was written
    arguments: str | None = None  # of a native tool call, as sent
    plan: str | None = None  # as JSON text. Of a program, the last that it proposed
    problem: str | None = None  # why the call is malformed, if it is
    answer: str = ""
    verdict: Ruling | None = None  # only if the plan was checked or submitted
    stage: int = 0
    code: str | None = None  # the program. Its output is in the answer
    proposed: bool = False  # whether the plan was asked for as "proposed"


class Reply(Struct, frozen=True, kw_only=True):
    text: str = ""
    reasoning: str = ""
    calls: list[LoggedCall] = []
    cut_off: bool = False
    garbled: str | None = None  # what the server said, if it kept a reply whose call it could not read
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class AtBudget(Struct, frozen=True, kw_only=True):
    """What a program's player would have submitted, had the program been stopped at so many code seconds."""

    seconds: float
    plans: list[str] | None  # one for each stage. None if they are those that it did submit


class EpisodeLog(Struct, frozen=True, kw_only=True):
    task_id: str
    rollout: int
    end: End
    reward: float | None  # as paid at the time; None for an error or a dead end
    error: str | None = None  # what the provider or server said, for an error or the context limit
    seconds: float
    endpoint: str | None = None  # where this and the next are None, the header's hold
    prompt_version: int | None = None
    wording: str = DEFAULT
    notes: list[str] = []  # how requests were changed to suit the endpoint
    prompt: str
    replies: list[Reply]
    budgets: list[AtBudget] = []

    @property
    def calls(self) -> list[LoggedCall]:
        return [call for reply in self.replies for call in reply.calls]

    @property
    def submission(self) -> LoggedCall | None:
        return self.replies[-1].calls[-1] if self.end == "submitted" else None


def was_shortened(prompt: str, replies: list[Reply]) -> bool:
    """Whether the server counted too few tokens for what it was sent, or the same for a longer conversation.

    The model's own words are not counted, since a chat template may rightly drop its thinking. Nor is what
    its programs print: one token may hold dozens of spaces or dots.
    """
    sent, counted = len(prompt), 0
    for reply in replies:
        if is_shortened(sent, reply.input_tokens, counted):
            return True
        sent += sum(len(call.answer) for call in reply.calls if not call.code)
        counted = reply.input_tokens
    return False


def settings(header: Header) -> dict[str, Any]:
    """A header's fields, by the names of their options."""
    fields: dict[str, Any] = to_builtins(header)
    del fields["options"]  # which lacks the defaults that an older run did not store
    return {**fields.pop("sampling"), **fields, **asdict(header.options)}


def brief(setting: object) -> str:
    """A setting for a sentence. A system prompt may be long."""
    if setting in (None, {}):
        return "unset"
    return shown(setting) if isinstance(setting, str) and " " in setting else str(setting)

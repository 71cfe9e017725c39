"""The options of `replan eval` that say where the model is, and what is asked of it."""

import math
from dataclasses import dataclass
from typing import Any, Literal, get_args

import msgspec

from replan.core.errors import ReplanError, unknown, whole_number
from replan.episode.calls import MAX_NESTING, too_deep
from replan.evaluate.run.log import Sampling

Api = Literal["openai", "openai-responses", "anthropic"]


@dataclass(frozen=True, kw_only=True)
class Connection:
    """Where the model is.

    Attributes
    ----------
    provider
        The API that it speaks. By default openai, which turns to the Responses API if it is told to.
    base_url
        By default OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or else the provider's own.
    api_key_env
        The variable that holds the key. By default OPENAI_API_KEY or ANTHROPIC_API_KEY.
    timeout
        Seconds to wait for one reply.
    retries
        How often to ask again after a rate limit, a time-out or a fault.
    """

    provider: Api | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    timeout: float = 1800
    retries: int = 6

    def __post_init__(self) -> None:
        if self.provider not in (None, *get_args(Api)):
            raise unknown("provider", self.provider, get_args(Api))
        whole_number(self.retries, "--retries", 0)
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise ReplanError("--timeout must be a number of seconds above 0.", "out_of_range")


@dataclass(frozen=True, kw_only=True)
class SamplingFlags:
    """What is asked of the model.

    Attributes
    ----------
    system
        A system prompt. By default there is none.
    temperature
        By default the provider's.
    top_p
        By default the provider's.
    seed
        Each rollout gets its own seed, made from this one.
    max_tokens
        Tokens in one reply. By default the provider's limit, and 16384 for Anthropic.
    max_episode_tokens
        Tokens in all the replies of an episode.
    max_turns
        Replies in an episode.
    extra
        A JSON object of further fields for each request, such as reasoning_effort. It is logged.
    """

    system: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    max_episode_tokens: int | None = None
    max_turns: int | None = None
    extra: str | None = None

    def sampling(self) -> Sampling:
        for value in (self.temperature, self.top_p):
            if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise ReplanError("--temperature and --top-p must be numbers of at least 0.", "out_of_range")
        for name in ("max_tokens", "max_episode_tokens", "max_turns"):
            if getattr(self, name) is not None:
                whole_number(getattr(self, name), f"--{name.replace('_', '-')}", 1)
        try:
            text = self.extra if isinstance(self.extra, str) else msgspec.json.encode(self.extra or {})
            extra = msgspec.json.decode(text or "{}", type=dict[str, Any])
        except (ValueError, TypeError, RecursionError) as error:
            raise ReplanError(f"--extra must be a JSON object: {error}.", "wrong_type") from None
        if too_deep(extra):
            raise ReplanError(f"--extra is nested at most {MAX_NESTING} levels deep.", "out_of_range")
        given = vars(self) | {"extra": extra, "system": self.system or None}
        try:  # by way of JSON, which is how it is sent and stored
            return msgspec.json.decode(msgspec.json.encode(given), type=Sampling)
        except (ValueError, TypeError) as error:
            raise ReplanError(
                f"--system must be text, and --seed a whole number: {error}.", "wrong_type"
            ) from None

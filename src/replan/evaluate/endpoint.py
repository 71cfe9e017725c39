"""What the providers share: where the model is, its key, and what each kind of failure means."""

import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import tenacity

from replan.core.errors import ReplanError
from replan.evaluate.players import ContextError, FaultError

S = TypeVar("S")

_WRONG_SETUP = {401: "key", 402: "account", 403: "key", 404: "--model and --base-url"}
_REJECTED = (400, 413, 422)
# As OpenAI, Anthropic, vLLM, SGLang, llama.cpp and Text Generation Inference put it.
_OUT_OF_CONTEXT = re.compile(
    r"context[ _](length|size|window|limit)|maximum model length|(prompt|input) is too long"
    r"|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
_MOST_SHOWN = 600


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    timeout: float
    retries: int

    def client_options(self) -> dict[str, Any]:
        """For either SDK's client, which then retries rate limits, time-outs and 5xx, heeding Retry-After."""
        key = self.key or "none"  # local servers need no key, but the SDKs do
        return {"base_url": self.url, "api_key": key, "timeout": self.timeout, "max_retries": self.retries}

    async def ask(self, sdk: ModuleType, request: Callable[[], Awaitable[Any]], kind: type[S]) -> S:
        """The body of a raw response. A gateway's 200 with no reply in it is retried like any other fault."""

        async def attempt() -> S:
            return msgspec.json.decode((await request()).http_response.text, type=kind)

        try:
            return await retrying(msgspec.DecodeError, self.retries)(attempt)
        except sdk.APIStatusError as error:
            raise self._meaning(error.status_code, error.response.text) from None
        except sdk.APIError as error:
            raise FaultError(f"{public_url(self.url)}: {self._scrubbed(error.message)}") from None
        except msgspec.DecodeError as error:
            raise FaultError(f"The response holds no reply: {self._scrubbed(str(error))}") from None

    def _meaning(self, status: int, body: str) -> Exception:
        said = f"HTTP {status}: {self._scrubbed(body)}"
        if status in _WRONG_SETUP:
            return ReplanError(f"{public_url(self.url)} refuses. Check the {_WRONG_SETUP[status]}. {said}")
        if status in _REJECTED and _OUT_OF_CONTEXT.search(body):
            return ContextError(said)
        return FaultError(said)

    def _scrubbed(self, text: str) -> str:
        """Some providers repeat the key in an error."""
        for secret in (self.key, urlsplit(self.url).password or ""):
            if len(secret) > 3:  # a shorter one is a placeholder, and part of many words
                text = text.replace(secret, "[key]")
        return " ".join(text.split())[:_MOST_SHOWN]


def retrying(fault: type[Exception], retries: int) -> tenacity.AsyncRetrying:
    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(fault),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25),
        reraise=True,
    )


def public_url(url: str) -> str:
    """The URL without the parts that may hold credentials."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def check_url(url: str, option: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise ReplanError(f"{option} must be an http or https URL, as in http://localhost:8000.")


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):  # the HTTP library would refuse it, and quote it
        raise ReplanError("The key has characters that no key has. Copy it again.")
    return key

"""Where a model is: sending it a request, and asking again after a fault that may pass."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import msgspec
import tenacity

from replan.core.errors import ReplanError
from replan.evaluate.providers.refusals import GarbledCallError, PassingFaultError, meaning
from replan.evaluate.providers.wire import ErrorInReplyError

S = TypeVar("S")

_MOST_SHOWN = 2000
_LONGEST_WAIT = 120  # seconds
_PATHS = ("/chat/completions", "/responses", "/v1/messages")
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.25)


class Endpoint:
    """The SDK signs and sends a request. It neither reads the reply nor retries: it would draw again from
    a model whose bad call came back as HTTP 500, and it mends or rejects what a model wrote.
    """

    def __init__(self, sdk: ModuleType, url: str, key: str, *, timeout: float, retries: int) -> None:
        parts = urlsplit(url)
        self.url = url
        self.host = parts.hostname or ""
        self._sdk, self._timeout, self._retries = sdk, timeout, retries
        query = dict(parse_qsl(parts.query))
        self._secrets = [key, parts.password or "", *(value for value in query.values() if len(value) > 20)]
        azure = self.host.endswith(".azure.com") or "api-version" in query
        self._client = (getattr(sdk, "AsyncOpenAI", None) or sdk.AsyncAnthropic)(
            base_url=parts._replace(path=_base_path(parts.path, azure), query="", fragment="").geturl(),
            default_query=query,
            # Azure has a header of its own for a key, and the usual one for an Entra token.
            default_headers={"api-key": key} if azure and key and not key.startswith("eyJ") else None,
            api_key=key or "none",  # local servers need no key, but the SDKs do
            timeout=timeout,
            max_retries=0,
        )

    async def ask(self, path: str, request: dict[str, Any], read: Callable[[bytes], S]) -> S:
        """What `read` makes of the response."""

        async def attempt() -> S:
            return self._read(await self._post(path, request), read)

        return await retrying(PassingFaultError, self._retries)(attempt)

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, path: str, request: dict[str, Any]) -> bytes:
        try:
            async with asyncio.timeout(self._timeout):  # the SDK's own starts again with every byte
                return bytes(await self._client.post(path, body=request, cast_to=bytes))
        except self._sdk.APIStatusError as error:
            meant = self._meaning(error.status_code, error.response.text)
            if isinstance(meant, PassingFaultError):
                meant.wait = _asked_wait(error.response.headers)
            raise meant from None
        except (self._sdk.APIError, TimeoutError) as error:
            said = self._scrubbed(str(error) or "Request timed out.")
            raise PassingFaultError(f"{public_url(self.url)}: {said}") from None

    def _read(self, body: bytes, read: Callable[[bytes], S]) -> S:
        try:
            return read(body)
        except ErrorInReplyError as error:
            raise self._meaning(error.status, str(error)) from None
        except RecursionError:
            raise GarbledCallError("The call's arguments are nested too deeply to read.") from None
        except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
            raise PassingFaultError(f"The response holds no reply: {self._scrubbed(str(error))}") from None

    def _meaning(self, status: int, body: str) -> Exception:
        return meaning(status, f"HTTP {status}: {self._scrubbed(body)}")

    def _scrubbed(self, text: str) -> str:
        """Some providers repeat the key in an error. The middle of a long one quotes the model."""
        for secret in self._secrets:
            if len(secret) > 3:  # a shorter one is a placeholder, and part of many words
                text = text.replace(secret, "[key]")
        text, half = " ".join(text.split()), _MOST_SHOWN // 2
        return text if len(text) <= _MOST_SHOWN else f"{text[:half]} ... {text[-half:]}"


def _base_path(path: str, azure: bool) -> str:
    """Portals show the whole address of a request, or only the host."""
    path = path.rstrip("/")
    for ending in _PATHS:
        path = path.removesuffix(ending)
    return "/openai/v1" if azure and not path else path


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            if (wait := float(headers[name]) * seconds) > 0:
                return min(wait, _LONGEST_WAIT)
    return None


def retrying(fault: type[Exception], retries: int) -> tenacity.AsyncRetrying:
    def wait(state: tenacity.RetryCallState) -> float:
        return getattr(state.outcome and state.outcome.exception(), "wait", None) or _BACKOFF(state)

    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(fault),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=wait,
        reraise=True,
    )


def public_url(url: str) -> str:
    """The URL without the parts that may hold credentials."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def check_url(url: str, option: str) -> str:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url
    raise ReplanError(f"{option} must be an http or https URL, as in http://localhost:8000.")


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):  # the HTTP library would refuse it, and quote it
        raise ReplanError("The key has characters that no key has. Copy it again.")
    return key

"""Playing an episode on a server, in either style.

OpenEnv's clients reconnect to a fresh session when a socket drops. This one raises, so that a lost episode
never passes for a bad plan. It does not import OpenEnv.
"""

import json
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from replan.client.info import ServerInfo, WorldsInfo
from replan.core.errors import ReplanError, shown
from replan.core.wording import Detail
from replan.episode.calls import Refusal
from replan.episode.episode import Step
from replan.episode.options import Style
from replan.files.reading import MB
from replan.grading.rewards import RewardName

S = TypeVar("S")

MOST_TASKS = 1_000_000
MOST_ANSWER_BYTES = 64 * MB

_PAGE = 250
_REFUSALS: dict[str, Refusal] = {"tool_not_found": "unknown_tool", "invalid_args": "malformed"}


class LostEpisodeError(ReplanError):
    """The episode could not be started or continued. It has no reward, not a reward of 0."""


class _TaskId(msgspec.Struct):
    task_id: str


class _Tasks(msgspec.Struct):
    tasks: list[_TaskId]


def world_url(url: str, world: str) -> str:
    """A world's address, given either that or the root of a server of several."""
    worlds = _fetch(url, "healthz", WorldsInfo).worlds
    if worlds and world not in worlds:
        raise ReplanError(f"{url} serves {', '.join(worlds)}, not {world}.", "other_server")
    return f"{_base(url)}/{world}" if worlds else url


def server_info(url: str) -> ServerInfo:
    """What the server at this URL serves."""
    return _fetch(url, "healthz", ServerInfo)


def served_ids(url: str, split: str | None = None) -> list[str]:
    """The ids of the splits that the server lists, or of one split, which it may serve only when asked."""
    info = server_info(url)
    names = list(info.tasks) if split is None else [split]
    return [task_id for name in names for task_id in _split_ids(url, info.env_name, name)]


def _split_ids(url: str, env_name: str, split: str) -> Iterator[str]:
    for start in range(0, MOST_TASKS, _PAGE):
        page = _fetch(
            url,
            f"{env_name}/task_range?only_ids=true",
            _Tasks,
            {"split": split, "start": start, "stop": start + _PAGE},
        )
        yield from (task.task_id for task in page.tasks)
        if len(page.tasks) < _PAGE:
            return
    raise ReplanError(f"{url} lists over {MOST_TASKS:,} tasks in a split, which is the limit.")


class RemoteEpisode:
    """A session and its current episode. Use it in a `with` block, which frees the session."""

    def __init__(
        self,
        url: str,
        task_id: str,
        *,
        detail: Detail | None = None,
        reward: RewardName | None = None,
        wording: str | None = None,
        ping_interval: float | None = 30,
        timeout: float = 300,
    ) -> None:
        """`timeout` is the wait for a reply or a pong. With no `ping_interval`, no pings are sent.

        Programs may queue for long, so with code a reply is awaited for as long as pongs come.
        """
        self._timeout = timeout
        self._pings = bool(ping_interval)
        self._patient = False
        self._open = ExitStack()
        try:
            opening = connect(
                f"ws{_base(url).removeprefix('http')}/ws",
                open_timeout=timeout,
                close_timeout=1,
                ping_interval=ping_interval or None,
                ping_timeout=timeout,
                max_size=MOST_ANSWER_BYTES,
                compression=None,
                proxy=None if _is_local(url) else True,
            )
            self._socket = self._open.enter_context(opening)
        except (OSError, WebSocketException) as error:
            raise LostEpisodeError(f"Cannot open a session on {url}: {error}.") from None
        self._options = {"detail": detail, "reward": reward, "wording": wording}
        self.reset(task_id)

    def reset(self, task_id: str) -> None:
        """Start another episode in the same session."""
        first = self._exchange({"type": "reset", "data": {"task_id": task_id, **self._options}})[
            "observation"
        ]
        self.metadata: dict[str, Any] = first["metadata"]  # of the latest observation
        self.style: Style = "arena" if "output" in first else "tools"
        self.instructions: str = first.get("output") or self.metadata["instructions"]
        self.situation: str = self.metadata.get("situation", "")
        self.prompt = "\n\n".join(filter(None, (self.instructions, self.situation)))
        self._patient = self._pings and "code_seconds" in self.metadata
        self.done = False
        self.reward = 0.0  # paid so far

    def step(self, name: object, arguments: object = None, *, cut_off: bool = False) -> Step:
        """Send a tool call as it was written. See `Episode.step`."""
        action = {"type": "call_tool", "tool_name": name, "arguments": arguments}
        return self._act(action, cut_off=cut_off, tool_call=self.style == "arena")

    def reply(self, text: object, *, cut_off: bool = False) -> Step:
        """Send a whole reply as it was written. See `Episode.reply`."""
        return self._act(text if self.style == "arena" or isinstance(text, str) else "", cut_off=cut_off)

    def call(self, tool: object, plan: object = None) -> Step:
        """`step`, with the plan in place of the arguments."""
        return self.step(tool, {"plan": plan})

    def check(self, plan: object) -> Step:
        return self.call("check_plan", plan)

    def submit(self, plan: object) -> Step:
        return self.call("submit_plan", plan)

    def run_python(self, code: str) -> Step:
        return self.step("run_python", {"code": code})

    def finish(self) -> Step:
        """Give up. The tools style has no such call: there it only closes the session."""
        if self.style == "arena":
            return self.call("finish")
        self.close()
        self.done = True
        return Step("", done=True)

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _act(self, action: object, **flags: bool) -> Step:
        reply = self._exchange(
            {"type": "step", "data": action} | {flag: True for flag in flags if flags[flag]}
        )
        seen = reply["observation"]
        text = seen["output"] if self.style == "arena" else seen["result"]["content"][0]["text"]
        refused = _REFUSALS.get(seen["error"]["error_type"]) if seen.get("error") else None
        self.metadata = seen["metadata"]
        self.done = reply["done"]  # both are on the envelope only
        self.reward += reply["reward"]
        return Step(text, reply["reward"], reply["done"], refused)

    def _exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        try:
            with suppress(ConnectionClosed):  # a full server says why before it closes, so read on
                self._socket.send(json.dumps(message))
            reply = json.loads(self._socket.recv(None if self._patient else self._timeout))
            if reply["type"] == "observation":
                return dict(reply["data"])
            why = reply["data"]["message"]
        except TimeoutError:
            why = f"no reply came in {self._timeout:g} seconds"
        except (OSError, WebSocketException) as error:
            why = f"the connection closed: {error}"
        self.close()  # replies have no ids, so a late one would be taken for the answer to the next call
        raise LostEpisodeError(f"The {message['type']} failed: {why}")


def _base(url: str) -> str:
    scheme, _, rest = url.partition("://")
    if scheme not in ("http", "https", "ws", "wss") or not rest:
        raise ReplanError(f"A server's URL is like http://127.0.0.1:8000, not {shown(url)}.", "bad_url")
    return f"{scheme.replace('ws', 'http')}://{rest.rstrip('/').removesuffix('/ws')}"


def _is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _fetch(url: str, path: str, kind: type[S], body: object = None) -> S:
    address, answer = f"{_base(url)}/{path}", bytearray()
    try:
        with httpx.stream(
            "GET" if body is None else "POST",
            address,
            json=body,
            headers={"Accept-Encoding": "identity"},
            timeout=300,
            follow_redirects=True,
            verify=ssl.create_default_context(),  # the system's authorities, as for the socket
            trust_env=not _is_local(url),
        ) as response:
            for chunk in response.iter_raw():
                answer += chunk
                if len(answer) > MOST_ANSWER_BYTES:
                    raise ValueError(f"an answer has at most {MOST_ANSWER_BYTES // MB} MB")
        if response.is_success:
            return msgspec.json.decode(answer, type=kind)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise ReplanError(f"No replan server answers at {url}: {error}.", "no_server") from None
    if response.status_code in (400, 503):
        raise ReplanError(
            f"{url} answers: {' '.join(answer[:300].decode(errors='replace').split())}", "refused"
        )
    raise ReplanError(f"No replan server answers at {url}: {response.reason_phrase}.", "no_server")

"""Playing an episode on a server, in either style.

OpenEnv's clients reconnect to a fresh session when a socket drops. This one raises, so that a lost episode
never passes for a bad plan. It does not import OpenEnv.
"""

import json
import urllib.request
from contextlib import ExitStack, suppress
from http.client import HTTPException
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import msgspec
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from replan.core.episode import Step
from replan.core.errors import ReplanError, shown
from replan.core.grading import RewardName
from replan.core.options import EpisodeOptions, Style
from replan.core.world import Detail

S = TypeVar("S")


class LostEpisodeError(ReplanError):
    """The episode could not be started or continued. It has no reward, not a reward of 0."""


class ServerInfo(msgspec.Struct, frozen=True, kw_only=True):
    """The answer of `/healthz`."""

    status: str = "ok"
    tasks: dict[str, int]  # by split
    world: str
    env_name: str
    checksum: str  # of the whole pack, whatever part of it is served
    options: EpisodeOptions


class _TaskId(msgspec.Struct):
    task_id: str


class _Tasks(msgspec.Struct):
    tasks: list[_TaskId]


def server_info(url: str) -> ServerInfo:
    return _fetch(url, "healthz", ServerInfo)


def served_ids(url: str) -> list[str]:
    info = server_info(url)
    splits = (_fetch(url, f"{info.env_name}/tasks", _Tasks, {"split": split}) for split in info.tasks)
    return [task.task_id for split in splits for task in split.tasks]


class RemoteEpisode:
    """A session and its current episode. Use it in a `with` block, which frees the session."""

    def __init__(
        self,
        url: str,
        task_id: str,
        *,
        detail: Detail | None = None,
        reward: RewardName | None = None,
        ping_interval: float | None = 30,
        timeout: float = 300,
    ) -> None:
        """`timeout` is the wait for a reply or a pong. With no `ping_interval`, no pings are sent."""
        self._timeout = timeout
        self._open = ExitStack()
        try:
            opening = connect(
                f"ws{_base(url).removeprefix('http')}/ws",
                open_timeout=timeout,
                close_timeout=1,
                ping_interval=ping_interval or None,
                ping_timeout=timeout,
                max_size=None,
                compression=None,
                proxy=None if _is_local(url) else True,
            )
            self._socket = self._open.enter_context(opening)
        except (OSError, WebSocketException) as error:
            raise LostEpisodeError(f"Cannot open a session on {url}: {error}.") from None
        self._options = {"detail": detail, "reward": reward}
        self.reset(task_id)

    def reset(self, task_id: str) -> None:
        """Start another episode in the same session."""
        first = self._exchange("reset", {"task_id": task_id, **self._options})["observation"]
        self.metadata: dict[str, Any] = first["metadata"]  # of the latest observation
        self.style: Style = "arena" if "output" in first else "tools"
        self.instructions: str = first.get("output") or self.metadata["instructions"]
        self.situation: str = self.metadata.get("situation", "")
        self.prompt = "\n\n".join(filter(None, (self.instructions, self.situation)))
        self.done = False
        self.reward = 0.0  # paid so far

    def call(self, tool: object, plan: object = None) -> Step:
        action = {"tool": tool, "plan": plan}
        if self.style == "tools":
            action = {"type": "call_tool", "tool_name": tool, "arguments": {"plan": plan}}
        reply = self._exchange("step", action)
        seen = reply["observation"]
        text = seen["output"] if self.style == "arena" else seen["result"]["content"][0]["text"]
        self.metadata = seen["metadata"]
        self.done = reply["done"]  # both are on the envelope only
        self.reward += reply["reward"]
        return Step(text, reply["reward"], reply["done"])

    def check(self, plan: object) -> Step:
        return self.call("check_plan", plan)

    def submit(self, plan: object) -> Step:
        return self.call("submit_plan", plan)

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

    def _exchange(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        try:
            with suppress(ConnectionClosed):  # a full server says why before it closes, so read on
                self._socket.send(json.dumps({"type": kind, "data": data}))
            reply = json.loads(self._socket.recv(self._timeout))
            if reply["type"] == "observation":
                return dict(reply["data"])
            why = reply["data"]["message"]
        except TimeoutError:
            why = f"no reply came in {self._timeout:g} seconds"
        except (OSError, WebSocketException) as error:
            why = f"the connection closed: {error}"
        self.close()  # replies have no ids, so a late one would be taken for the answer to the next call
        raise LostEpisodeError(f"The {kind} failed: {why}")


def _base(url: str) -> str:
    scheme, _, rest = url.partition("://")
    if scheme not in ("http", "https", "ws", "wss") or not rest:
        raise ReplanError(f"A server's URL is like http://127.0.0.1:8000, not {shown(url)}.")
    return f"{scheme.replace('ws', 'http')}://{rest.rstrip('/').removesuffix('/ws')}"


def _is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _fetch(url: str, path: str, kind: type[S], body: object = None) -> S:
    data = None if body is None else msgspec.json.encode(body)
    request = urllib.request.Request(f"{_base(url)}/{path}", data, {"Content-Type": "application/json"})
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if _is_local(url) else None))
        with opener.open(request, timeout=300) as response:
            return msgspec.json.decode(response.read(), type=kind)
    except (OSError, HTTPException, ValueError) as error:
        raise ReplanError(f"No replan server answers at {url}: {getattr(error, 'reason', error)}.") from None

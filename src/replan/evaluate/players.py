"""What the loop needs of whoever plays, and the players that need no model."""

import asyncio
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Protocol

from replan.core.plans import compact
from replan.episode.episode import Episode
from replan.episode.policies import next_call
from replan.evaluate.run.log import LoggedCall, Reply


class FaultError(Exception):
    """The provider or the server failed, even when asked again. That says nothing about the model."""


class SetupError(FaultError):
    """The key, the model or the address was refused. Until a reply has come, it is the user's mistake."""


class ContextError(Exception):
    """The conversation no longer fits the model's context."""


class Chat(Protocol):
    """One player's side of one episode."""

    @property
    def notes(self) -> Set[str]:
        """How its requests were changed to suit the endpoint."""

    async def reply(self, answered: list[LoggedCall], max_tokens: int | None) -> Reply:
        """The next reply, given the answers to the last one. Its calls have only id, tool and arguments."""


class Player(Protocol):
    def chat(self, episode: Episode, rollout: int) -> Chat: ...

    async def close(self) -> None: ...


Script = Callable[[Episode], tuple[str, Mapping[str, object]]]  # gives the next tool, and its arguments


@dataclass(frozen=True)
class ScriptedPlayer:
    """Makes a built-in policy's calls or a program's, by the same route as a model's."""

    script: Script

    def chat(self, episode: Episode, rollout: int) -> Chat:
        return _ScriptedChat(self.script, episode)

    async def close(self) -> None:
        pass


@dataclass(frozen=True)
class _ScriptedChat:
    script: Script
    episode: Episode
    notes: Set[str] = frozenset()

    async def reply(self, answered: list[LoggedCall], max_tokens: int | None) -> Reply:
        tool, arguments = await asyncio.to_thread(self.script, self.episode)
        if self.episode.options.style == "arena":
            return Reply(text=compact({"tool": tool, **arguments}))
        return Reply(calls=[LoggedCall(tool=tool, arguments=compact(arguments))])


def policy_call(name: str, episode: Episode) -> tuple[str, Mapping[str, object]]:
    tool, plan = next_call(episode, name)
    return tool, {"plan": plan}

"""What the loop needs of whoever plays, and the built-in policies as players."""

import asyncio
import re
from dataclasses import dataclass
from typing import Protocol

from replan.core.baselines import baseline_plan
from replan.core.episode import Episode
from replan.core.replies import compact
from replan.evaluate.log import Call, Reply


class FaultError(Exception):
    """The provider or the server failed, even when asked again. That says nothing about the model."""


class ContextError(Exception):
    """The conversation no longer fits the model's context."""

    @property
    def blames_the_allowance(self) -> bool:
        """Whether it might fit with less room set aside for the reply."""
        return bool(
            re.search(r"max_(completion_|new_)?tokens|(in|for) the completion|output tokens", str(self))
        )


class Chat(Protocol):
    """One player's side of one episode."""

    async def reply(self, answered: list[Call], max_tokens: int | None) -> Reply:
        """The next reply, given the answers to the last one. Its calls have only id, tool and arguments."""


class Player(Protocol):
    def chat(self, episode: Episode, rollout: int) -> Chat: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Policy:
    """Submits a built-in policy's plan in its first reply, by the same route as a model's."""

    name: str

    def chat(self, episode: Episode, rollout: int) -> Chat:
        return _PolicyChat(self.name, episode)

    async def close(self) -> None:
        pass


@dataclass(frozen=True)
class _PolicyChat:
    name: str
    episode: Episode

    async def reply(self, answered: list[Call], max_tokens: int | None) -> Reply:
        plan = await asyncio.to_thread(baseline_plan, self.episode.task, self.name)
        if self.episode.options.style == "arena":
            return Reply(text=compact({"tool": "submit_plan", "plan": plan}))
        return Reply(calls=[Call(tool="submit_plan", arguments=compact({"plan": plan}))])

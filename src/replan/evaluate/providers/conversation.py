"""What a conversation does in every API: ask, give way where a request is refused, and count a bad call."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from replan.core.drawer import seeded
from replan.episode.echoes import NO_REPLY
from replan.episode.episode import Episode
from replan.episode.tools import PlanForm, function_tools
from replan.evaluate.players import ContextError, FaultError, SetupError
from replan.evaluate.providers import refusals, streams, wire
from replan.evaluate.providers.endpoint import Endpoint
from replan.evaluate.run.log import LoggedCall, Reply, Sampling


@dataclass(frozen=True)
class HostedModel:
    name: str
    endpoint: Endpoint
    sampling: Sampling


class ApiConversation(ABC):
    """One episode with a model. `messages` are all that has been said, as the API takes it back."""

    path: str
    unstreamed: Callable[[list[dict[str, Any]]], dict[str, Any]]  # the response that a stream spells out

    def __init__(self, model: HostedModel, episode: Episode, rollout: int) -> None:
        sampling = model.sampling
        self.model = model
        self.notes: set[str] = set()
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": episode.prompt}]
        self._world, self._options = episode.task.world, episode.options
        self._plan_form: PlanForm | None = "plain" if episode.options.style == "tools" else None
        self.settings: dict[str, Any] = {"temperature": sampling.temperature, "top_p": sampling.top_p}
        self.settings["stream"] = True  # or a gateway would drop a long reply as idle
        if sampling.seed is not None:  # one seed for all would make a task's rollouts the same
            self.settings["seed"] = seeded(f"{sampling.seed} {episode.task.id} {rollout}").getrandbits(31)
        self.extra = dict(sampling.extra)

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The tools, if the episode has any."""
        tools = function_tools(self._world, self._plan_form, self._options) if self._plan_form else []
        return [tool["function"] for tool in tools]

    @abstractmethod
    def answer(self, calls: list[LoggedCall]) -> None:
        """Add the answers to the last reply's calls."""

    @abstractmethod
    def request(self, max_tokens: int | None) -> dict[str, Any]:
        """The fields that carry the messages, the tools and the allowance."""

    @abstractmethod
    def read(self, response: dict[str, Any], max_tokens: int | None) -> Reply:
        """The reply in a response, which is added to the messages unless this raises."""

    def smaller_allowance(self, max_tokens: int) -> int | None:
        """What to ask for when `max_tokens` is too many. None lets the reply have what is left."""
        return None

    def give_way(self, error: Exception) -> bool:
        """Change the request as a refusal asks, and say whether anything has changed."""
        if self._plan_form == "plain" and refusals.blames_the_schema(error):
            self._plan_form = "text"
            self.notes.add("The endpoint refused the plan's schema, so the plan was asked for as JSON text.")
            return True
        refused = [
            name for name in refusals.blamed_fields(error) if self.settings.pop(name, None) is not None
        ]
        self.notes.update(f"The endpoint refused `{name}`, so it was left out." for name in refused)
        return bool(refused)

    async def reply(self, answered: list[LoggedCall], max_tokens: int | None) -> Reply:
        if answered:
            self.answer(answered)
        try:
            return await self._ask(max_tokens)
        except refusals.GarbledCallError as error:
            self.messages.append({"role": "assistant", "content": NO_REPLY})
            return Reply(garbled=str(error))

    async def _ask(self, max_tokens: int | None) -> Reply:
        fields = {"model": self.model.name} | self.settings | self.request(max_tokens)
        request = {name: value for name, value in fields.items() if value is not None} | self.extra
        if not request.get("stream"):
            request.pop("stream_options", None)

        def read(body: bytes) -> Reply:
            body = body.removeprefix(codecs.BOM_UTF8).lstrip()
            response = wire.read_json(body) if body[:1] == b"{" else self.unstreamed(streams.events(body))
            return self.read(wire.cleaned(response), max_tokens)

        try:
            return await self.model.endpoint.ask(self.path, request, read)
        except (refusals.PassingFaultError, SetupError):
            raise
        except (ContextError, FaultError) as error:
            if self.give_way(error):
                return await self._ask(max_tokens)
            smaller = self.smaller_allowance(max_tokens) if max_tokens else None
            if smaller == max_tokens or not refusals.blames_the_allowance(error):
                raise
        reply = await self._ask(smaller)
        self.notes.add("The endpoint had no room for --max-tokens, so a reply was allowed less.")
        return reply

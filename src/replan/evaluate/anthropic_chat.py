"""A model behind Anthropic's Messages API."""

import functools
from typing import Any

import anthropic
import msgspec
from msgspec import Struct

from replan.core.episode import Episode
from replan.core.replies import TOOLS, compact, tool_schema
from replan.evaluate.endpoint import Endpoint
from replan.evaluate.log import Call, Reply, Sampling
from replan.evaluate.players import Chat, ContextError

_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_LEAST_ALLOWANCE = 256


class _Block(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    id: str | None = None
    name: str | None = None
    input: Any = None


class _Usage(Struct):
    input_tokens: int = 0  # without those of the cache
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0


class _Message(Struct, dict=True):
    content: list[dict[str, Any]]  # kept whole: the API wants thinking back with its signature
    stop_reason: str | None = None
    usage: _Usage = msgspec.field(default_factory=_Usage)

    def __post_init__(self) -> None:
        self.blocks = msgspec.convert(self.content, list[_Block])


class AnthropicPlayer:
    def __init__(self, model: str, endpoint: Endpoint, sampling: Sampling) -> None:
        self._model, self._endpoint = model, endpoint
        self._client = anthropic.AsyncAnthropic(**endpoint.client_options())
        settings = {"temperature": sampling.temperature, "top_p": sampling.top_p}
        self._extra = {name: value for name, value in settings.items() if value is not None} | sampling.extra

    def chat(self, episode: Episode, rollout: int) -> Chat:
        return _AnthropicChat(self, episode)

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, fields: dict[str, Any]) -> _Message:
        create = self._client.messages.with_raw_response.create
        request = functools.partial(create, model=self._model, extra_body=self._extra, **fields)
        try:
            return await self._endpoint.ask(anthropic, request, _Message)
        except ContextError as error:
            if fields["max_tokens"] <= _LEAST_ALLOWANCE or not error.blames_the_allowance:
                raise
        # The conversation may still fit with less room for the reply, and this API needs a figure.
        return await self.complete(fields | {"max_tokens": fields["max_tokens"] // 2})


class _AnthropicChat:
    def __init__(self, player: AnthropicPlayer, episode: Episode) -> None:
        self._player = player
        self._messages: list[dict[str, Any]] = [{"role": "user", "content": episode.prompt}]
        self._fields: dict[str, Any] = {"messages": self._messages}
        if episode.options.style == "tools":
            self._fields["tools"] = [
                {"name": name, "description": about, "input_schema": tool_schema(episode.task.world, name)}
                for name, about in TOOLS.items()
            ]

    async def reply(self, answered: list[Call], max_tokens: int | None) -> Reply:
        if answered:
            self._messages.append({"role": "user", "content": [_answer(call) for call in answered]})
        message = await self._player.complete(self._fields | {"max_tokens": max_tokens})
        self._messages.append({"role": "assistant", "content": _echo(message)})
        usage, cut_off = message.usage, message.stop_reason in _CUT_OFF
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return Reply(
            text="".join(block.text for block in message.blocks),
            reasoning="".join(block.thinking for block in message.blocks),
            calls=[
                _call(block, whole=not (cut_off and block is message.blocks[-1]))
                for block in message.blocks
                if block.type == "tool_use"
            ],
            cut_off=cut_off,
            input_tokens=usage.input_tokens + cached,
            output_tokens=usage.output_tokens,
        )


def _call(block: _Block, whole: bool) -> Call:
    """The API closes the brackets of a call that was cut off, but half a plan must not pass for whole."""
    arguments = compact(block.input)
    return Call(id=block.id, tool=block.name, arguments=arguments if whole else arguments[:-1])


def _answer(call: Call) -> dict[str, Any]:
    if call.id is None:
        return {"type": "text", "text": call.answer}
    return {"type": "tool_result", "tool_use_id": call.id, "content": call.answer}


def _echo(message: _Message) -> list[dict[str, Any]]:
    """The reply as the API takes it back: with no blank text, and not empty or ending in thought."""
    content = [
        sent | {"input": {}} if block.type == "tool_use" and not isinstance(block.input, dict) else sent
        for sent, block in zip(message.content, message.blocks, strict=True)
        if block.type != "text" or block.text.strip()
    ]
    if not content or content[-1]["type"] not in ("text", "tool_use"):
        content.append({"type": "text", "text": "(no reply)"})
    return content

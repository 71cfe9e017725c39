"""A model behind OpenAI's Chat Completions API, which vLLM, llama.cpp and most others also speak."""

import functools
import re
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
import openai
from msgspec import Meta, Struct

from replan.core.drawer import seeded
from replan.core.episode import Episode
from replan.core.replies import compact, function_tools
from replan.evaluate.calls import is_object
from replan.evaluate.endpoint import Endpoint
from replan.evaluate.log import Call, Reply, Sampling
from replan.evaluate.players import Chat, ContextError


class _Function(Struct):
    name: str | None = None
    arguments: Any = None  # JSON text, though some servers send the object


class _ToolCall(Struct, omit_defaults=True):
    function: _Function
    id: str | None = None
    extra_content: Any = None  # Gemini's signature of its reasoning, which it wants back


class _Message(Struct, omit_defaults=True):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None

    def __post_init__(self) -> None:
        if self.choices[0].finish_reason in ("error", "abort"):
            raise ValueError("the server broke off")


class OpenAIPlayer:
    def __init__(self, model: str, endpoint: Endpoint, sampling: Sampling) -> None:
        self.model, self.endpoint, self.sampling = model, endpoint, sampling
        self._client = openai.AsyncOpenAI(**endpoint.client_options())
        # OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
        hosted = (urlsplit(endpoint.url).hostname or "").endswith((".openai.com", ".azure.com"))
        self._allowance = "max_completion_tokens" if hosted else "max_tokens"

    def chat(self, episode: Episode, rollout: int) -> Chat:
        return _OpenAIChat(self, episode, rollout)

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, fields: dict[str, Any], max_tokens: int | None) -> _Completion:
        given = {
            name: value
            for name, value in (fields | {self._allowance: max_tokens}).items()
            if value is not None
        }
        create = self._client.chat.completions.with_raw_response.create
        request = functools.partial(create, model=self.model, extra_body=self.sampling.extra, **given)
        try:
            return await self.endpoint.ask(openai, request, _Completion)
        except ContextError as error:
            if max_tokens is None or not error.blames_the_allowance:
                raise
        # The conversation may still fit, with less room than `max_tokens`. Let the reply have what is left.
        return await self.complete(fields, None)


class _OpenAIChat:
    def __init__(self, player: OpenAIPlayer, episode: Episode, rollout: int) -> None:
        self._player = player
        self._messages: list[dict[str, Any]] = [{"role": "user", "content": episode.prompt}]
        sampling = player.sampling
        self._fields: dict[str, Any] = {"temperature": sampling.temperature, "top_p": sampling.top_p}
        if sampling.seed is not None:  # one seed for all would make a task's rollouts the same
            self._fields["seed"] = seeded(f"{sampling.seed} {episode.task.id} {rollout}").getrandbits(31)
        if episode.options.style == "tools":
            self._fields["tools"] = function_tools(episode.task.world)

    async def reply(self, answered: list[Call], max_tokens: int | None) -> Reply:
        for call in answered:
            sender = {"role": "tool", "tool_call_id": call.id} if call.id else {"role": "user"}
            self._messages.append(sender | {"content": call.answer})
        completion = await self._player.complete(self._fields | {"messages": self._messages}, max_tokens)
        message, usage = completion.choices[0].message, completion.usage or _Usage()
        return Reply(
            text=message.content or "",
            reasoning=message.reasoning_content or message.reasoning or "",
            calls=self._remember(message),
            cut_off=completion.choices[0].finish_reason == "length",
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
        )

    def _remember(self, message: _Message) -> list[Call]:
        """Add the reply to the conversation in a form that a server takes back, and return its calls."""
        calls, echoes = [], []
        for number, sent in enumerate((message.tool_calls or []) if "tools" in self._fields else []):
            call_id = sent.id or f"call{len(self._messages):03}{number:02}"
            given = sent.function.arguments
            arguments = given if isinstance(given, str) else compact(given or {})
            calls.append(Call(id=call_id, tool=sent.function.name, arguments=arguments))
            # Servers parse old calls to fill their chat template, and fail on one that is malformed.
            function = {
                "name": re.sub(r"[^A-Za-z0-9_-]", "_", sent.function.name or "_")[:64],
                "arguments": arguments if is_object(arguments) else "{}",
            }
            echoes.append(
                msgspec.to_builtins(sent) | {"id": call_id, "type": "function", "function": function}
            )
        echo = msgspec.to_builtins(msgspec.structs.replace(message, tool_calls=None))
        self._messages.append(
            {"role": "assistant", "content": ""} | echo | ({"tool_calls": echoes} if echoes else {})
        )
        return calls

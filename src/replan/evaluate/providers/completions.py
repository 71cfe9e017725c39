"""OpenAI's Chat Completions API, which vLLM, SGLang, llama.cpp, Ollama and most routers also speak."""

from typing import Any

import msgspec

from replan.episode.echoes import NO_REPLY, echoed_arguments, echoed_name
from replan.episode.episode import Episode
from replan.evaluate.providers import refusals, streams, wire
from replan.evaluate.providers.conversation import ApiConversation, HostedModel
from replan.evaluate.run.log import LoggedCall, Reply

_CUT_OFF = {"length", "model_length", "max_tokens", "max_output_tokens", "max_completion_tokens"}
_THOUGHT_PARTS = ("thinking", "reasoning", "reasoning_text")
_REASONING = ("reasoning_content", "reasoning", "reasoning_text", "reasoning_details", "thinking_blocks")
# Reasoning goes back as it came, signed or sealed. Other fields do not: strict servers refuse them.
_ECHOED = (*_REASONING, "reasoning_opaque", "encrypted_content", "extra_content", "provider_specific_fields")


class _Choice(msgspec.Struct):
    message: dict[str, Any] | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None  # OpenRouter's, from the provider behind it
    error: Any = None

    @property
    def reasons(self) -> set[str]:
        return set(f"{self.finish_reason or ''} {self.native_finish_reason or ''}".lower().split())


class CompletionsConversation(ApiConversation):
    path = "/chat/completions"
    unstreamed = staticmethod(streams.completion)

    def __init__(self, model: HostedModel, episode: Episode, rollout: int) -> None:
        super().__init__(model, episode, rollout)
        self.settings["stream_options"] = {"include_usage": True}
        if model.sampling.system:
            self.messages.insert(0, {"role": "system", "content": model.sampling.system})
        # OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
        hosted = model.endpoint.host.endswith((".openai.com", ".azure.com"))
        self._allowance = "max_completion_tokens" if hosted else "max_tokens"

    def answer(self, calls: list[LoggedCall]) -> None:
        for call in calls:
            sender = {"role": "tool", "tool_call_id": call.id} if call.id else {"role": "user"}
            self.messages.append(sender | {"content": call.answer})

    def request(self, max_tokens: int | None) -> dict[str, Any]:
        tools = [{"type": "function", "function": function} for function in self.functions]
        return {"messages": self.messages, "tools": tools or None, self._allowance: max_tokens}

    def give_way(self, error: Exception) -> bool:
        if self._allowance == "max_tokens" and refusals.wants_the_new_name(error):
            self._allowance = "max_completion_tokens"
            return True
        return super().give_way(error)

    def read(self, response: dict[str, Any], max_tokens: int | None) -> Reply:
        choice = msgspec.convert(response["choices"][0], _Choice)
        message, usage = _message(choice), response.get("usage")
        sent = _tool_calls(message) if self.functions else []
        functions = [wire.as_object(call.get("function")) for call in sent]
        calls = wire.written_calls(
            (
                (call.get("id"), f.get("name"), f.get("arguments"))
                for call, f in zip(sent, functions, strict=True)
            ),
            len(self.messages),
        )
        text, thought = _text_and_thought(message)
        read, written = wire.token_count(usage, "prompt_tokens"), wire.token_count(usage, "completion_tokens")
        # Once its parser finds a call, vLLM may say `tool_calls` of a reply that ran out of tokens.
        cut_off = bool(choice.reasons & _CUT_OFF) or (bool(calls) and written == max_tokens)
        if read:  # Gemini and xAI count thinking only in the total
            written = max(written, wire.token_count(usage, "total_tokens") - read)
        self.messages.append(_echo(message, text, sent, calls))
        return Reply(
            text=text,
            reasoning=thought,
            calls=calls,
            cut_off=cut_off,
            input_tokens=read,
            output_tokens=written,
        )


def _message(choice: _Choice) -> dict[str, Any]:
    """The choice's message, unless the model or the provider failed to give one."""
    reasons = " ".join(sorted(choice.reasons))
    if refusals.GARBLED.search(reasons):
        raise refusals.GarbledCallError(f"The reply ended with {reasons}.")
    if choice.error:
        raise wire.ErrorInReplyError(choice.error)
    message = choice.message or {}
    blank = not any(value for name, value in message.items() if name != "role")
    if refusals.BROKEN_OFF.search(reasons) or (blank and not choice.reasons):
        raise ValueError(f"the server broke off, with the reason {reasons or 'left out'}")
    return message


def _tool_calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    older = [{"function": message["function_call"]}] if message.get("function_call") else []
    return msgspec.convert(message.get("tool_calls") or older, list[dict[str, Any]])


def _text_and_thought(message: dict[str, Any]) -> tuple[str, str]:
    content = message.get("content") or message.get("refusal")
    parts = content if isinstance(content, list) else [content]
    thoughts = [part for part in parts if isinstance(part, dict) and part.get("type") in _THOUGHT_PARTS]
    said = [part for part in parts if part not in thoughts]
    copies = map(wire.text_of, (thoughts, *map(message.get, _REASONING)))  # routers send it more than once
    return wire.text_of(said), next(filter(None, copies), "")


def _echo(
    message: dict[str, Any], text: str, sent: list[dict[str, Any]], calls: list[LoggedCall]
) -> dict[str, Any]:
    content = message.get("content")
    if not (isinstance(content, list) and content):
        content = text if calls or text.strip() else NO_REPLY
    echoes = [
        _kept(given)
        | {"id": call.id, "type": "function"}
        | {"function": {"name": echoed_name(call.tool), "arguments": echoed_arguments(call.arguments)}}
        for given, call in zip(sent, calls, strict=True)
    ]
    return (
        {"role": "assistant", "content": content} | _kept(message) | ({"tool_calls": echoes} if calls else {})
    )


def _kept(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in _ECHOED if fields.get(name) is not None}

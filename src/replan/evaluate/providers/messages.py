"""Anthropic's Messages API, with the conversation cached."""

from typing import Any

import msgspec

from replan.episode.echoes import NO_REPLY, echoed_arguments, echoed_name
from replan.evaluate.providers import refusals, streams, wire
from replan.evaluate.providers.conversation import ApiConversation
from replan.evaluate.run.log import LoggedCall, Reply

_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_READ = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LEAST_ALLOWANCE = 256


class _Answer(msgspec.Struct):
    content: list[dict[str, Any]]  # kept whole: the API wants thinking back with its signature
    stop_reason: str | None = None
    usage: Any = None

    def blocks(self, kind: str) -> list[dict[str, Any]]:
        return [block for block in self.content if block.get("type") == kind]


class MessagesConversation(ApiConversation):
    path = "/v1/messages"
    unstreamed = staticmethod(streams.message)

    def answer(self, calls: list[LoggedCall]) -> None:
        self.messages.append({"role": "user", "content": [_result(call) for call in calls]})

    def request(self, max_tokens: int | None) -> dict[str, Any]:
        tools = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
            for tool in self.functions
        ]
        messages = list(self.messages)
        for end in (0, -1):  # the prompt for the task's other rollouts, and all of it for the next turn
            messages[end] = _cached(messages[end])
        system = self.model.sampling.system or None
        return {"system": system, "messages": messages, "tools": tools or None, "max_tokens": max_tokens}

    def smaller_allowance(self, max_tokens: int) -> int:
        """This API needs a figure."""
        return max_tokens // 2 if max_tokens > _LEAST_ALLOWANCE else max_tokens

    def read(self, response: dict[str, Any], max_tokens: int | None) -> Reply:
        message = msgspec.convert(response, _Answer)
        if refusals.BROKEN_OFF.search(message.stop_reason or ""):
            raise ValueError(f"the server broke off, with the reason {message.stop_reason}")
        uses, cut_off = message.blocks("tool_use"), message.stop_reason in _CUT_OFF
        if uses and (message.stop_reason == "schema_enforcement_failed" or not self.functions):
            raise refusals.GarbledCallError(f"The reply's call ended with {message.stop_reason}.")
        calls = wire.written_calls(
            ((use.get("id"), use.get("name"), use.get("input")) for use in uses), len(self.messages)
        )
        for use, call in zip(uses, calls, strict=True):
            arguments = msgspec.json.decode(echoed_arguments(call.arguments))
            use.update(id=call.id, name=echoed_name(call.tool), input=arguments)
        self.messages.append({"role": "assistant", "content": _echo(message.content, cut_off)})
        return Reply(
            text=wire.text_of(message.blocks("text")),
            reasoning=wire.text_of(message.blocks("thinking")),
            calls=calls,
            cut_off=cut_off,
            input_tokens=wire.token_count(message.usage, *_READ),
            output_tokens=wire.token_count(message.usage, "output_tokens"),
        )


def _cached(message: dict[str, Any]) -> dict[str, Any]:
    content = message["content"]
    *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return message | {"content": [*earlier, last | {"cache_control": {"type": "ephemeral"}}]}


def _result(call: LoggedCall) -> dict[str, Any]:
    if call.id is None:
        return {"type": "text", "text": call.answer}
    return {"type": "tool_result", "tool_use_id": call.id, "content": call.answer}


def _echo(blocks: list[dict[str, Any]], cut_off: bool) -> list[dict[str, Any]]:
    """The reply as the API takes it back: no blank text or half a thought, and not empty or ending in one."""
    content = [
        block
        for block in blocks
        if (block.get("type") != "text" or wire.text_of(block).strip())
        and not (cut_off and block.get("type") == "thinking" and not block.get("signature"))
    ]
    if not content or content[-1].get("type") not in ("text", "tool_use"):
        content.append({"type": "text", "text": NO_REPLY})
    return content

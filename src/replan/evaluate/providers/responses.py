"""OpenAI's Responses API. Nothing is stored there, so every request carries the sealed reasoning back."""

from typing import Any

import msgspec

from replan.episode.echoes import NO_REPLY, echoed_arguments, echoed_name
from replan.episode.episode import Episode
from replan.evaluate.providers import streams, wire
from replan.evaluate.providers.conversation import ApiConversation, HostedModel
from replan.evaluate.run.log import LoggedCall, Reply

_CUT_OFF = ("max_output_tokens", "max_tokens", "reasoning_deadline_exceeded")
_LEAST_ALLOWANCE = 16  # the API refuses less


class _Why(msgspec.Struct):
    reason: str | None = None


class _Response(msgspec.Struct):
    output: list[dict[str, Any]]
    status: str | None = None
    incomplete_details: _Why | None = None
    usage: Any = None

    def __post_init__(self) -> None:
        reason = self.incomplete_details and self.incomplete_details.reason
        if self.status not in (None, "completed", "incomplete") or reason not in (None, *_CUT_OFF):
            raise ValueError(f"the server broke off, with the reason {reason or self.status}")

    def items(self, kind: str) -> list[dict[str, Any]]:
        return [item for item in self.output if item.get("type") == kind]


class ResponsesConversation(ApiConversation):
    path = "/responses"
    unstreamed = staticmethod(streams.response)

    def __init__(self, model: HostedModel, episode: Episode, rollout: int) -> None:
        super().__init__(model, episode, rollout)
        self.settings |= {"store": False, "include": ["reasoning.encrypted_content"]}
        self.settings["instructions"] = model.sampling.system or None
        if self.settings.pop("seed", None) is not None:
            self.notes.add("The Responses API has no `seed`, so it was left out.")
        if "reasoning_effort" in self.extra:  # as Chat Completions spells it
            self.extra = {"reasoning": {"effort": self.extra.pop("reasoning_effort")}} | self.extra

    def answer(self, calls: list[LoggedCall]) -> None:
        for call in calls:
            output = {"type": "function_call_output", "call_id": call.id, "output": call.answer}
            self.messages.append(output if call.id else {"role": "user", "content": call.answer})

    def request(self, max_tokens: int | None) -> dict[str, Any]:
        # Unless it is told otherwise, this API makes the model fill in every optional field.
        tools = [{"type": "function", **function, "strict": False} for function in self.functions]
        allowance = max_tokens and max(max_tokens, _LEAST_ALLOWANCE)
        return {"input": self.messages, "tools": tools or None, "max_output_tokens": allowance}

    def read(self, response: dict[str, Any], max_tokens: int | None) -> Reply:
        whole = msgspec.convert(response, _Response)
        sent = whole.items("function_call") if self.functions else []
        calls = wire.written_calls(
            ((item.get("call_id"), item.get("name"), item.get("arguments")) for item in sent),
            len(self.messages),
        )
        for item, call in zip(sent, calls, strict=True):
            item.update(
                call_id=call.id, name=echoed_name(call.tool), arguments=echoed_arguments(call.arguments)
            )
        reply = Reply(
            text=wire.text_of(whole.items("message")),
            reasoning=wire.text_of(whole.items("reasoning")),
            calls=calls,
            cut_off="incomplete" in (whole.status, *(item.get("status") for item in sent)),
            input_tokens=wire.token_count(whole.usage, "input_tokens"),
            output_tokens=wire.token_count(whole.usage, "output_tokens"),
        )
        self.messages += _echo(whole.output, with_calls=bool(calls))
        return reply


def _echo(output: list[dict[str, Any]], with_calls: bool) -> list[dict[str, Any]]:
    """The API refuses reasoning that nothing follows, and a call that has no answer."""
    items = [item for item in output if with_calls or item.get("type") != "function_call"]
    while items and items[-1].get("type") == "reasoning":
        items.pop()
    return items or [{"role": "assistant", "content": NO_REPLY}]

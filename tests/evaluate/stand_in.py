"""A local server that speaks both providers' APIs from a script, and refuses what the real ones refuse."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50  # of every reply


@dataclass
class Say:
    text: str = ""
    calls: tuple = ()  # of (tool, arguments); text as arguments is sent as it is
    cut_off: bool = False
    thought: str = ""


@dataclass
class Fail:
    status: int
    body: object = "The server had a fault."


HANG, DROP = "hang", "drop"


def calling(tool, plan, **more):
    return Say(calls=[(tool, {"plan": plan})], **more)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.body["messages"])


@dataclass
class StandIn:
    url: str = ""
    script: object = ()  # a list of moves, taken in order, or a function from a request to a move
    requests: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)

    def flags(self, provider="openai"):
        base = f"{self.url}/v1" if provider == "openai" else self.url
        return ["--model", "stand-in", "--provider", provider, "--base-url", base]

    def move(self, request):
        self.requests.append(request)
        return self.script(request) if callable(self.script) else self.script.pop(0)


def _check_openai(body):
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            continue
        assert not waiting, "a tool call has no answer"
        assert isinstance(message["content"], str)
        for call in message.get("tool_calls", ()):
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
            waiting.append(call["id"])
    assert not waiting
    assert body["messages"][-1]["role"] != "assistant"


def _check_anthropic(body):
    assert body["max_tokens"] > 0
    _, *rest = body["messages"]
    for said, answer in zip(rest[::2], rest[1::2], strict=True):
        assert (said["role"], answer["role"]) == ("assistant", "user")
        assert said["content"][-1]["type"] != "thinking"
        assert all(block["text"].strip() for block in said["content"] if block["type"] == "text")
        assert all(block["signature"] for block in said["content"] if block["type"] == "thinking")
        uses = [block for block in said["content"] if block["type"] == "tool_use"]
        assert all(isinstance(use["input"], dict) for use in uses)
        assert [use["id"] for use in uses] == [
            b["tool_use_id"] for b in answer["content"] if "tool_use_id" in b
        ]


def _openai(say, turn):
    calls = [
        {
            "id": f"call_{turn}_{number}",
            "type": "function",
            "function": {"name": tool, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for number, (tool, given) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": say.text or None, "reasoning_content": say.thought or None}
    choice = {
        "message": message | {"tool_calls": calls},
        "finish_reason": "length" if say.cut_off else "stop",
    }
    return {"choices": [choice], "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}}


def _anthropic(say, turn):
    thinking = [{"type": "thinking", "thinking": say.thought, "signature": "signed"}] if say.thought else []
    uses = [
        {"type": "tool_use", "id": f"toolu_{turn}_{number}", "name": tool, "input": given}
        for number, (tool, given) in enumerate(say.calls)
    ]
    return {
        "type": "message",
        "content": [*thinking, {"type": "text", "text": say.text}, *uses],
        "stop_reason": "max_tokens" if say.cut_off else "end_turn",
        "usage": {
            "input_tokens": INPUT_TOKENS - 9,
            "cache_read_input_tokens": 9,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


_APIS = {"/v1/chat/completions": (_check_openai, _openai), "/v1/messages": (_check_anthropic, _anthropic)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in, (check, shape) = self.server.stand_in, _APIS[self.path]
        sent = self.rfile.read(int(self.headers["content-length"]))
        if not sent.endswith(b"}"):  # the client was killed in mid-request
            return
        request = Request(json.loads(sent), {name.lower(): value for name, value in self.headers.items()})
        try:
            check(request.body)
            move = stand_in.move(request)
        except (AssertionError, LookupError, ValueError) as error:
            stand_in.refused.append((error, request.body["messages"][1:]))
            move = Fail(400, repr(error))
        if move == HANG:
            stand_in.closing.wait()
        elif isinstance(move, Fail):
            self._send(move.status, {"error": {"message": move.body}})
        elif isinstance(move, Say):
            self._send(200, shape(move, request.turn))

    def _send(self, status, body):
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def standing_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.stand_in = stand_in = StandIn(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield stand_in
        finally:
            stand_in.closing.set()
            server.shutdown()
    assert not stand_in.refused

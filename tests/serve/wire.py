"""Speaking to a server frame by frame, on each of its routes."""

import json
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect


class Wire:
    def __init__(self, socket):
        self.socket = socket

    def raw(self, frame):
        self.socket.send(frame)
        return json.loads(self.socket.recv(120))

    def ask(self, kind, data=None):
        return self.raw(json.dumps({"type": kind} | ({} if data is None else {"data": data})))["data"]

    def reset(self, /, **options):
        return self.ask("reset", options)

    def call(self, tool, **arguments):
        return self.ask("step", action(tool, **arguments))

    def state(self):
        return self.ask("state")


@contextmanager
def wire(server, path="/ws", **options):
    with connect(server.ws_url.removesuffix("/ws") + path, open_timeout=120, **options) as socket:
        yield Wire(socket)


def action(tool, **arguments):
    return {"type": "call_tool", "tool_name": tool, "arguments": arguments}


def text_of(reply):
    seen = reply["observation"]
    return seen["output"] if "output" in seen else seen["result"]["content"][0]["text"]


_http = httpx.Client(timeout=120, headers={"Content-Type": "application/json"})


def get(server, path):
    return _http.get(server.url + path)


def post(server, path, body):
    return _http.post(server.url + path, content=body if isinstance(body, str | bytes) else json.dumps(body))


def rpc(server, method, **params):
    return post(server, "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()


def new_session(server):
    return rpc(server, "openenv/session/create")["result"]["session_id"]

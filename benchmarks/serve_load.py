"""What the server's benchmarks share: the two servers, a bare client, and the gauges."""

import argparse
import json
import multiprocessing
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from replan.files.sockets import allow_open_files
from tests.servers import running, serving


def arguments(description, **sizes):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("world", nargs="?", default="rail")
    parser.add_argument("--pack")
    for name, default in sizes.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    allow_open_files(8192)
    return parser.parse_args()


def our_server(given, *flags, env=None):
    """With its defaults, the web UI among them."""
    return serving(given.world, *(["--pack", given.pack] if given.pack else []), *flags, env=env, web=True)


def other_server(given, *flags):
    """The same, from the checkout at --beside."""
    return serving(given.world, *flags, web=True, env={"PYTHONPATH": Path(given.beside, "src").resolve()})


def idle_server(python=sys.executable):
    return running(python, Path(__file__).with_name("idle_server.py"))


def open_socket(server, query="", world=None):
    """Name the `world` on a server of all."""
    url = server.ws_url.replace("/ws", f"/{world}/ws") if world else server.ws_url
    return connect(url + query, compression=None, ping_interval=None, open_timeout=300, proxy=None)


def reset_frame(task, **options):
    return json.dumps({"type": "reset", "data": {"task_id": task.id, **options}})


def step_frame(tool, plan):
    return json.dumps({"type": "step", "data": {"tool_name": tool, "arguments": {"plan": plan}}})


async def ask(socket, frame):
    await socket.send(frame)
    reply = json.loads(await socket.recv())
    if reply["type"] != "observation":
        raise RuntimeError(reply["data"])
    return reply["data"]


def three_plans(task):
    return [[], task.world.policies["greedy"](task.public), task.reference.optimal_plan]


def megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def cpu_seconds(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


@contextmanager
def gauges(server):
    """The slowest /health and the most memory during the block, taken by a process that is not busy."""
    seen, stop = multiprocessing.Array("d", 2), multiprocessing.Event()
    watcher = multiprocessing.Process(target=_watch, args=(server.url, server.process.pid, seen, stop))
    watcher.start()
    worst = {}
    try:
        yield worst
    finally:
        stop.set()
        watcher.join()
    worst.update(health=seen[0] if watcher.exitcode == 0 else float("inf"), megabytes=seen[1])


def _watch(url, pid, seen, stop):
    while True:
        began = time.perf_counter()
        urllib.request.urlopen(f"{url}/health", timeout=60).close()
        seen[0] = max(seen[0], time.perf_counter() - began)
        seen[1] = max(seen[1], psutil.Process(pid).memory_info().rss / 1e6)
        if stop.wait(0.05):
            return


def conclude(**targets):
    for name, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'} {name.replace('_', ' ')}")
    sys.exit(not all(targets.values()))

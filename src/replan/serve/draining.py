"""Letting the episodes in play end before the server does."""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from replan.serve.host import Host
from replan.serve.shared import Shared


@contextmanager
def draining_on_signals(shared: Shared, hosts: Sequence[Host], seconds: float) -> Iterator[None]:
    """Hold SIGTERM and SIGINT back from the ASGI server, which closes every socket as soon as it has one."""
    loop = asyncio.get_running_loop()

    def hold_back(stop: int, _: object) -> None:
        if not shared.stopping:
            shared.stopping = True
            draining = asyncio.run_coroutine_threadsafe(_drain(shared, hosts, seconds), loop)
            draining.add_done_callback(lambda _: pass_on(stop))
        elif stop == signal.SIGINT:
            pass_on(stop)

    def pass_on(stop: int) -> None:
        if stop in theirs:
            let_go()
            signal.raise_signal(stop)

    def let_go() -> None:
        while theirs:
            signal.signal(*theirs.popitem())

    gets_signals = threading.current_thread() is threading.main_thread()
    theirs = {int(it): signal.signal(it, hold_back) for it in (signal.SIGTERM, signal.SIGINT) if gets_signals}
    try:
        yield
    finally:
        let_go()


async def _drain(shared: Shared, hosts: Sequence[Host], seconds: float) -> None:
    def in_play() -> int:
        return sum(len(host.in_play) for host in hosts)

    deadline = time.monotonic() + seconds
    if in_play():
        _log(f"Stopping. Episodes in play have {seconds:g} s to end, or until Ctrl+C.")
    await asyncio.to_thread(shared.prover.close)
    while in_play() and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
    if in_play():
        _log(f"Episodes lost: {in_play()}. A higher --drain-timeout gives them longer.")


def _log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)

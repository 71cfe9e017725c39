"""/health and an ordinary episode, while many programs spin.

python -m benchmarks.serve_programs [WORLD]
"""

import asyncio
import json
import statistics
import time

from benchmarks import serve_load as load
from benchmarks.serve_proofs import play_until
from replan.tasks.loading import world_pack

SPIN = {"type": "step", "data": {"tool_name": "run_python", "arguments": {"code": "while True: pass"}}}


async def spin(server, task):
    async with load.open_socket(server) as socket:
        await load.ask(socket, load.reset_frame(task))
        reply = await load.ask(socket, json.dumps(SPIN))
        return json.loads(reply["observation"]["result"]["content"][0]["text"])["end"]


async def rush(server, task, clients):
    spinning = asyncio.gather(*(spin(server, task) for _ in range(clients)))
    return await play_until(server, task, spinning), await spinning


def main():
    given = load.arguments(__doc__, clients=64, code_seconds=0.5, workers=0)
    task = world_pack(given.world, given.pack).pick(index=0)
    workers = ["--workers", given.workers] if given.workers else []
    with (
        load.our_server(given, "--code", "--code-seconds", given.code_seconds, *workers) as server,
        load.gauges(server) as worst,
    ):
        began = time.perf_counter()
        played, ends = asyncio.run(rush(server, task, given.clients))
        seconds = time.perf_counter() - began
    times, rewards = zip(*played, strict=True)
    print(f"{len(ends)} programs in {seconds:.1f} s, slowest /health {worst['health']:.3f} s")
    print(f"{len(times)} other episodes: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    load.conclude(
        every_program_ran_out_of_seconds=set(ends) == {"out_of_seconds"},
        health_within_half_a_second=worst["health"] <= 0.5,
        other_episodes_paid_in_full_within_a_second=set(rewards) == {1.0} and max(times) <= 1,
    )


if __name__ == "__main__":
    main()

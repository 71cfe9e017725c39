"""/health and an ordinary episode, while many clients ask for fresh generated tasks.

python -m benchmarks.serve_proofs [WORLD]

Each client asks for a seed of its own. Then they all ask for one seed, as the rollouts of a group do.
"""

import asyncio
import json
import statistics
import tempfile
import time

from benchmarks import serve_load as load
from replan.tasks.loading import world_pack


async def fresh_task(server, level, seed):
    async with load.open_socket(server) as socket:
        first = await load.ask(socket, json.dumps({"type": "reset", "data": {"level": level, "seed": seed}}))
        return first["metadata"]["task_id"]


async def play_until(server, task, finished):
    """The seconds and the reward of each episode: a reset, a check and a submission, 20 times a second."""
    best, played = task.reference.optimal_plan, []
    frames = load.reset_frame(task), load.step_frame("check_plan", best), load.step_frame("submit_plan", best)
    async with load.open_socket(server) as socket:
        while not finished.done():
            began = time.perf_counter()
            *_, last = [await load.ask(socket, frame) for frame in frames]
            played.append((time.perf_counter() - began, last["reward"]))
            await asyncio.sleep(0.05)
    return played


async def rush(server, task, level, seeds):
    asked = asyncio.gather(*(fresh_task(server, level, seed) for seed in seeds))
    return await play_until(server, task, asked), await asked


def main():
    given = load.arguments(__doc__, clients=64, level=6)
    task = world_pack(given.world, given.pack).pick(index=0)
    with (
        tempfile.TemporaryDirectory() as empty,
        load.our_server(given, env={"REPLAN_CACHE": empty}) as server,
    ):
        with load.gauges(server) as worst:
            began = time.perf_counter()
            played, task_ids = asyncio.run(rush(server, task, given.level, range(given.clients)))
            seconds = time.perf_counter() - began
        asyncio.run(rush(server, task, given.level, [given.clients] * given.clients))
        proofs = server.metric("replan_proofs_total")
    times, rewards = zip(*played, strict=True)
    print(f"{len(set(task_ids))} tasks in {seconds:.1f} s, slowest /health {worst['health']:.3f} s")
    print(f"{len(times)} other episodes: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    load.conclude(
        every_client_got_a_task_of_its_own=len(set(task_ids)) == given.clients,
        health_within_half_a_second=worst["health"] <= 0.5,
        other_episodes_paid_in_full_within_a_second=set(rewards) == {1.0} and max(times) <= 1,
        one_proof_for_a_group=proofs == given.clients + 1,
    )


if __name__ == "__main__":
    main()

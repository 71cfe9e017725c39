"""A check's CPU time on the server, beside the same check in process and an idle OpenEnv step.

python -m benchmarks.serve_steps [WORLD] [--beside CHECKOUT]

Each session checks its own task's empty, greedy and optimal plans in turn, over /ws. The idle environment is
sent empty plans. The servers take turns, and each one's median round counts.
"""

import asyncio
import itertools
import statistics
import time
from contextlib import ExitStack

from benchmarks import serve_load as load
from replan import Episode
from replan.tasks.loading import world_pack

UNLIMITED = 10**9


def outcome(text):
    return text.partition('"checks_left"')[0]


def script(task):
    """The reset, and each step with the reply that it must get."""
    episode = Episode(task)
    steps = [
        (load.step_frame("check_plan", p), outcome(episode.check(p).text)) for p in load.three_plans(task)
    ]
    return load.reset_frame(task), steps


async def one_round(server, scripts, steps_each):
    sockets = [await load.open_socket(server) for _ in scripts]
    for socket, (reset, _) in zip(sockets, scripts, strict=True):
        await load.ask(socket, reset)
    right = []

    async def play(socket, steps):
        for frame, expected in itertools.islice(itertools.cycle(steps), steps_each):
            result = (await load.ask(socket, frame))["observation"]["result"]
            right.append((result and outcome(result["content"][0]["text"])) == expected)

    began, cpu = time.perf_counter(), load.cpu_seconds(server)
    await asyncio.gather(*(play(socket, steps) for socket, (_, steps) in zip(sockets, scripts, strict=True)))
    rate, cpu = len(right) / (time.perf_counter() - began), (load.cpu_seconds(server) - cpu) / len(right)
    await asyncio.gather(*(socket.close() for socket in sockets))
    return {"rate": rate, "cpu": cpu, "right": all(right)}


def in_process(tasks, steps_each):
    games = [(Episode(it, max_checks=UNLIMITED, max_calls=UNLIMITED), load.three_plans(it)) for it in tasks]
    began = time.process_time()
    for number in range(steps_each):
        for episode, plans in games:
            episode.check(plans[number % len(plans)])
            episode.forget()
    return (time.process_time() - began) / (steps_each * len(games))


def main():
    given = load.arguments(__doc__, sessions=64, steps=18, rounds=5, beside="")
    pack = world_pack(given.world, given.pack)
    ids = pack.ids()
    tasks = [pack[ids[n * len(ids) // given.sessions]] for n in range(given.sessions)]
    ours = [script(task) for task in tasks]
    idle = [(reset, [(load.step_frame("check_plan", []), None)]) for reset, _ in ours]
    limits = ("--max-checks", UNLIMITED, "--max-calls", UNLIMITED)
    starts = {"idle": load.idle_server(), "replan": load.our_server(given, *limits)}
    if given.beside:
        starts["beside"] = load.other_server(given, *limits)
    rounds, alone = {name: [] for name in starts}, []
    with ExitStack() as stack:
        servers = {name: stack.enter_context(start) for name, start in starts.items()}
        for _ in range(given.rounds):
            alone.append(in_process(tasks, given.steps))
            for name, server in servers.items():
                scripts = idle if name == "idle" else ours
                rounds[name].append(asyncio.run(one_round(server, scripts, given.steps)))
    cpu = {name: statistics.median(r["cpu"] for r in results) for name, results in rounds.items()}
    excess = {name: (cpu[name] - statistics.median(alone)) / cpu["idle"] for name in cpu if name != "idle"}
    print(f"alone   {statistics.median(alone) * 1000:.2f} ms of CPU a check")
    for name, results in rounds.items():
        rate = statistics.median(r["rate"] for r in results)
        over = f", {excess[name]:.2f} idle steps over that" if name in excess else ""
        print(f"{name:7} {cpu[name] * 1000:.2f} ms{over}; {rate:.0f} steps/s")
    load.conclude(
        every_reply_as_in_process=all(r["right"] for r in rounds["replan"]),
        at_most_one_and_a_half_idle_steps_more=excess["replan"] <= 1.5,
    )


if __name__ == "__main__":
    main()

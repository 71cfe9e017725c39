"""Many episodes on `serve all --code`, a tenth of them cut off. Every answer must be the one in process.

python -m benchmarks.serve_soak [--episodes 200000]

A session plays five episodes of one world, and every third is resumable. Of each world's episodes a tenth are
generated, a twentieth live where it has such tasks, and a fiftieth played by a program. The cut ones take
turns to close early, to drop the connection in mid-step, to fall silent, and to die as an MCPToolClient does.
"""

import asyncio
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from websockets.protocol import State

import replan
from benchmarks import serve_load as load
from replan.files.cache import cache_folder
from replan.worlds import WORLDS
from tests.servers import serving, wait_until

MARKS = 10
IN_A_SESSION = 5
SHARES = {"stored": 83, "generated": 10, "live": 5, "code": 2}
FATES = ("closed", "dropped", "silent", "died")


class Script(NamedTuple):
    """An episode's frames, and what they got in process."""

    task: replan.Task
    frames: list[str]
    answers: list[tuple]
    grade: dict


def script(task, calls):
    episode = replan.Episode(task, code=True)
    steps = [episode.step(tool, arguments) for tool, arguments in calls]
    frames = [json.dumps({"type": "step", "data": {"tool_name": n, "arguments": it}}) for n, it in calls]
    return Script(task, frames, [(it.text, it.reward, it.done) for it in steps], episode.grade_fields())


def drafting(task, number):
    """Check one of the empty, greedy and optimal plans, and submit the next."""
    plans = load.three_plans(task)
    draft, final = plans[number % 3], plans[(number + 1) % 3]
    return script(task, [("check_plan", {"plan": draft}), ("submit_plan", {"plan": final})])


def replanning(task):
    commits = [("submit_plan", {"plan": plan}) for plan in task.reference.replanner]
    return script(task, [("check_plan", {"plan": []}), *commits])


def programming(task, number):
    code = f"print(sorted(task))\npropose({load.three_plans(task)[number % 3]!r})"
    return script(task, [("run_python", {"code": code}), ("submit_plan", {"plan": "proposed"})])


def scripts_of(world, count):
    """By kind. There are `count` stored tasks, and a tenth as many of each other kind."""
    pack, few = replan.load_pack(world), count // 10
    stored = [pack[task_id] for task_id in random.Random(0).sample(pack.ids(), count)]
    live = pack.ids("live")[:few] if "live" in pack.splits else []
    return {
        "stored": [drafting(task, number) for number, task in enumerate(stored)],
        "generated": [drafting(replan.generate(world, seed % 2, seed), seed) for seed in range(few)],
        "live": [replanning(pack[task_id]) for task_id in live],
        "code": [programming(task, number) for number, task in enumerate(stored[:few])],
    }


def observed(reply):
    return reply["observation"]["result"]["content"][0]["text"], reply["reward"], reply["done"]


class Soak:
    def __init__(self, server, scripts):
        self.server = server
        self.scripts = scripts  # by world
        self.http = httpx.AsyncClient(base_url=server.url, timeout=300)
        self.chance = random.Random(0)
        self.silent = []
        self.kinds = Counter()
        self.outcomes = Counter()
        self.memory = []

    async def session(self, number):
        world = self.chance.choice(list(self.scripts))
        fate = FATES[number // 2 % len(FATES)] if number % 2 else None  # of its last episode
        query = await self.attachment(world) if fate == "died" else ""
        socket = await load.open_socket(self.server, query, world)
        for _ in range(IN_A_SESSION - bool(fate)):
            wanted = await self.start(socket, world)
            replies = [await load.ask(socket, frame) for frame in wanted.frames]
            right = [*map(observed, replies), replies[-1]["metadata"]["grade"]] == [
                *wanted.answers,
                wanted.grade,
            ]
            self.outcomes["played" if right else "wrong"] += 1
        await (self.cut_off(socket, world, fate) if fate else socket.close())

    async def start(self, socket, world):
        scripts = self.scripts[world]
        [kind] = self.chance.choices(
            list(SHARES), [share * bool(scripts[it]) for it, share in SHARES.items()]
        )
        self.kinds[kind] += 1
        chosen = self.chance.choice(scripts[kind])
        await load.ask(socket, load.reset_frame(chosen.task, resumable=self.kinds.total() % 3 == 0))
        return chosen

    async def cut_off(self, socket, world, fate):
        await socket.send((await self.start(socket, world)).frames[0])
        self.outcomes[fate] += 1
        if fate in ("dropped", "died"):
            socket.transport.abort()
            return
        await socket.recv()
        if fate == "closed":
            await socket.close()
        else:
            self.silent = [socket, *(it for it in self.silent if it.state is State.OPEN)]

    async def attachment(self, world):
        request = {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/create"}
        reply = await self.http.post(f"/{world}/mcp", json=request)
        return f"?session_id={reply.json()['result']['session_id']}"

    def processes(self):
        server = psutil.Process(self.server.process.pid)
        return [server, *server.children()]

    def every_slot_is_back(self):
        held = ("sessions", "resumable_episodes", "programs_waiting", "proofs_waiting")
        return not any(self.server.metric(f"replan_{name}") for name in held)

    async def run(self, given):
        sessions = given.episodes // IN_A_SESSION
        numbers = iter(range(sessions))

        async def player():
            for number in numbers:
                await self.session(number)
                if (number + 1) % (sessions // MARKS) == 0:
                    self.memory.append([it.memory_info().rss / 1e6 for it in self.processes()])
                    server, *workers = self.memory[-1]
                    print(f"{self.outcomes.total()}: {server:.0f} MB, workers {sum(workers):.0f}", flush=True)

        await asyncio.gather(*(player() for _ in range(given.sessions)))
        # While the silent clients are still connected.
        await asyncio.to_thread(wait_until, self.every_slot_is_back, "the slots", 120 + given.idle_timeout, 1)
        await asyncio.gather(self.http.aclose(), *(socket.close() for socket in self.silent))


def is_flat(marks):
    """Whether the second half adds under 5%. One mark alone may catch a program running."""
    return min(marks[-2:]) < 1.05 * min(marks[: MARKS // 2][-2:])


def main():
    given = load.arguments(__doc__, episodes=200_000, tasks=200, sessions=32, idle_timeout=15.0)
    scripts = {world: scripts_of(world, given.tasks) for world in WORLDS}
    flags = ("--code", "--workers", 1, "--idle-timeout", given.idle_timeout)
    with tempfile.TemporaryDirectory() as cache:  # so that the server makes its own proofs
        Path(cache, "guest").symlink_to(cache_folder("guest"))
        with serving("all", *flags, env={"REPLAN_CACHE": cache}) as server:
            soak, began = Soak(server, scripts), time.process_time()
            asyncio.run(soak.run(given))
            ends = {it: server.metric("replan_episodes_total", end=it) for it in ("submitted", "abandoned")}
            cpu = [time.process_time() - began, *(sum(it.cpu_times()[:2]) for it in soak.processes())]
            quiet = "Traceback" not in server.log()
    played, total = soak.outcomes["played"], soak.outcomes.total()
    print(f"tasks: {dict(soak.kinds)}\nplayed as {dict(soak.outcomes)}; counted as {ends}")
    print(
        "ms of CPU an episode, in the client, server and workers:", *(f"{1000 * s / total:.2f}" for s in cpu)
    )
    of_server, of_workers = [it[0] for it in soak.memory], [sum(it[1:]) for it in soak.memory]
    load.conclude(
        every_answer_and_grade_as_in_process=not soak.outcomes["wrong"],
        every_episode_counted=ends == {"submitted": played, "abandoned": total - played},
        no_error_in_the_log=quiet,
        the_servers_memory_is_flat=is_flat(of_server),
        the_workers_memory_is_flat=is_flat(of_workers),
    )


if __name__ == "__main__":
    main()

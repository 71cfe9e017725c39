"""Seconds, on the clock and of CPU, to the first /health, beside an environment that does nothing.

python -m benchmarks.serve_start [WORLD] [--beside CHECKOUT] [--image-python VENV/bin/python]

--image-python names an environment made by `docker/install.sh arena VENV`, to time the lean image too.
"""

import statistics
import sys
import time

from benchmarks import serve_load as load
from replan.client.session import RemoteEpisode
from replan.tasks.loading import world_pack
from tests.servers import running


def first_health(start, task):
    began = time.perf_counter()
    with start() as server:
        seconds = time.perf_counter() - began, load.cpu_seconds(server)
        if task:
            with RemoteEpisode(server.url, task.id) as episode:
                if episode.submit(task.reference.optimal_plan).reward != 1:
                    sys.exit("The server was healthy, but did not pay the optimum.")
    return seconds


def main():
    given = load.arguments(__doc__, rounds=5, beside="", image_python="")
    task = world_pack(given.world, given.pack).pick(index=0)
    starts = {
        "idle": load.idle_server,
        "replan": lambda: load.our_server(given),
        "replan --arena": lambda: load.our_server(given, "--arena"),
    }
    if given.beside:
        starts["beside"] = lambda: load.other_server(given)
    if python := given.image_python:
        pack = ["--pack", given.pack] if given.pack else []
        starts["idle, image"] = lambda: load.idle_server(python)
        starts["replan, image"] = lambda: running(
            python, "-m", "replan", "serve", given.world, "--arena", "--port", 0, *pack
        )
    rounds = [
        {name: first_health(start, task if "replan" in name else None) for name, start in starts.items()}
        for _ in range(given.rounds)
    ]
    median = {name: statistics.median(times[name][0] for times in rounds) for name in starts}
    cpu = {name: statistics.median(times[name][1] for times in rounds) for name in starts}
    for name in starts:
        print(f"{name:16} {median[name]:.2f} s, {cpu[name]:.2f} s of CPU")
    targets = {"within_half_a_second_of_idle": median["replan"] <= median["idle"] + 0.5}
    if given.beside:
        print(f"ratio {median['replan'] / median['beside']:.2f}, of CPU {cpu['replan'] / cpu['beside']:.2f}")
    if python:
        targets["image_within_half_a_second_of_idle"] = median["replan, image"] <= median["idle, image"] + 0.5
        targets["image_within_3_seconds"] = median["replan, image"] <= 3
    load.conclude(**targets)


if __name__ == "__main__":
    main()

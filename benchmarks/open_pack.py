"""How long a new process takes to open a shipped pack and reset its first task.

    python benchmarks/open_pack.py

The time runs from after `import replan` to the prompt, so it includes importing the world. The target is
0.3 s. It exits non-zero if a prompt is wrong or the first task's reference does not score 1.0.
"""

import json
import subprocess
import sys
from statistics import median

import replan
from replan.worlds import WORLDS

RUNS = 5

SCRIPT = """
import json, sys, time
began = time.perf_counter()
import replan
imported, cpu = time.perf_counter(), time.process_time()
prompt = replan.Episode(replan.load_pack(sys.argv[1]).pick(index=0)).prompt
wall, cpu = time.perf_counter() - imported, time.process_time() - cpu
print(json.dumps({"import": imported - began, "wall": wall, "cpu": cpu, "prompt": prompt}))
"""


def measure(world: str) -> None:
    runs = [json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT, world])) for _ in range(RUNS)]
    pack = replan.load_pack(world)
    episode = replan.Episode(pack.pick(index=0))
    if any(run["prompt"] != episode.prompt for run in runs):
        sys.exit(f"{world}: the prompt differs between processes.")
    if episode.submit(episode.task.reference.optimal_plan).reward != 1.0:
        sys.exit(f"{world}: the reference does not score 1.0.")
    wall, cpu, imported = (median(run[key] for run in runs) for key in ("wall", "cpu", "import"))
    print(
        f"{world}: {len(pack)} tasks, {pack.world.pack_path.stat().st_size / 1e6:.2f} MB. Open and reset "
        f"{wall:.3f} s ({cpu:.3f} CPU-s), after {imported:.3f} s to import replan. Median of {RUNS}."
    )


if __name__ == "__main__":
    for name in WORLDS:
        measure(name)

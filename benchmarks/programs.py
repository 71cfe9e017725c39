"""What three model-written programs earn as players, against their budget.

python -m benchmarks.programs OUT [--sets rail:eval network:large ...] [--code-seconds 1]

Each run is kept in OUT, and goes on where it stopped. The programs and DISPLIB are read from the shared
folder, but for `example`, which is examples/program.py.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import cyclopts

import replan

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("REPLAN_SHARED") or ROOT.parent / "shared")
SETS = "rail:eval", "rail:hard", "port:eval", "port:hard", "network:eval", "network:large", "network:displib"

# Each defines `plan(task, steps)`, whose steps are 10 microseconds.
PLAN = "plan(task, lambda: int(seconds_left() * 1e5))"


def program(world, out):
    proposal = f'{{"events": {PLAN}}}' if world == "network" else PLAN
    path = out / f"{world}.py"
    path.write_text(f"{(SHARED / 'programs' / path.name).read_text()}\npropose({proposal})\n")
    return path


def displib(out):
    pack, cases = out / "displib.jsonl.gz", SHARED / "cases" / "displib"
    if not pack.exists():
        files = [*sorted((cases / "problems").iterdir()), "--solutions", cases / "solutions", "--out", pack]
        subprocess.run([sys.executable, "-m", "replan", "import", "network", *files], check=True, stdout=2)
    return pack


def main(
    out: Path,
    *,
    sets: Annotated[tuple[str, ...], cyclopts.Parameter(consume_multiple=True)] = (*SETS, "example:eval"),
    code_seconds: float = 1,
):
    out.mkdir(parents=True, exist_ok=True)
    for name, split in (it.split(":") for it in sets):
        summary = replan.run_eval(
            "port" if name == "example" else name,
            program=ROOT / "examples" / "program.py" if name == "example" else program(name, out),
            code_seconds=code_seconds,
            out=out / f"{name}-{split}-{code_seconds:g}",
            **{"pack": displib(out)} if split == "displib" else {"split": split},
        ).summary()
        assert summary.complete
        assert not summary.regraded
        figures = [f"{it.mean_reward:.3f} at {it.seconds:g} s" for it in summary.by_budget]
        shares = [f"{summary.legal:.0%} legal", f"{summary.optimal:.0%} optimal"]
        print(
            name, split, f"{summary.tasks} tasks", *figures, *shares, *summary.warnings, sep=" | ", flush=True
        )


if __name__ == "__main__":
    cyclopts.run(main)

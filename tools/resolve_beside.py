"""Does replan resolve beside today's trainers? Prints the table that docs/installing.md sums up.

    python tools/resolve_beside.py

It needs uv and a package index, and installs nothing. A trainer is first resolved alone and then held at that
version, so that the resolver cannot make room by taking an old one. It fails unless replan fits,
with no extra and with those that a trainer uses.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TRAINERS = ("vllm", "sglang", "verl[vllm]", "unsloth", "verifiers")
INSTALLS = ("replan", "replan[data,eval,mcp,trl]", "replan[serve]")
TARGET = ("--python-version", "3.12", "--python-platform", "x86_64-manylinux_2_34")


def resolve(*requirements: str) -> dict[str, str] | None:
    """The version of each package, or None if there is no solution."""
    command = ["uv", "pip", "compile", "-", "--quiet", "--no-annotate", "--no-header", *TARGET]
    command += ["--prerelease", "allow"] * any(name.startswith("sglang") for name in requirements)
    done = subprocess.run(command, input="\n".join(requirements), capture_output=True, text=True)
    if done.returncode and "No solution found" not in done.stderr:
        sys.exit(done.stderr)
    pins = (line.partition("==") for line in done.stdout.splitlines())
    return None if done.returncode else {name: version for name, _, version in pins}


def row(trainer: str) -> list[str]:
    alone = resolve(trainer) or sys.exit(f"{trainer} does not resolve even alone.")
    version = alone[trainer.partition("[")[0]]
    held = f"{trainer}=={version}"
    fits = (resolve(held, f"{install} @ {ROOT.as_uri()}") for install in INSTALLS)
    return [f"`{trainer}` {version}", *("yes" if found else "no" for found in fits)]


if __name__ == "__main__":
    header = ["Beside", *(f"`{install}`" for install in INSTALLS)]
    rows = [row(trainer) for trainer in TRAINERS]
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    sys.exit(any("no" in cells[:3] for cells in rows))

"""Run the manual's snippets: `python tools/run_docs.py [PAGE...]`.

A page's python and sh blocks run in order in an empty folder, and its Python blocks share their names.
`<!-- not run: why -->` before a block skips it. `<!-- output -->` before a text block says that the
snippet above prints that, where a line of `...` stands for any others.
"""

import io
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(
    r"(?:^<!-- (not run|output)[^\n]*-->\n+)?^```(\w*)[^\n]*\n(.*?)^```$", re.DOTALL | re.MULTILINE
)


def run_here(page):
    names, printed, count = {"__name__": "__main__"}, "", 0
    for mark, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if mark == "output":
            parts = (re.escape(part.strip()) for part in re.split(r"^\.\.\.$", code, flags=re.MULTILINE))
            if not re.search(".*".join(parts), printed, re.DOTALL):
                sys.exit(f"The page shows\n{code}\nbut the snippet prints\n{printed}")
        elif not mark and language in ("python", "sh"):
            printed, count = run_block(language, code, names), count + 1
    print(count)


def run_block(language, code, names):
    if language == "sh":
        ran = subprocess.run(
            ["bash", "-ec", code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        if ran.returncode:
            sys.exit(f"{code}\n{ran.stdout}")
        return ran.stdout
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


def run_apart(page):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, __file__, "--here", page.resolve()]
        ran = subprocess.run(
            command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True, timeout=900
        )
    print(
        f"{page.name}: FAILED\n{ran.stderr}"
        if ran.returncode
        else f"{page.name}: {ran.stdout.split()[-1]} ran"
    )
    return ran.returncode == 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        run_here(Path(sys.argv[2]))
    else:
        pages = list(map(Path, sys.argv[1:])) or [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
        with ThreadPoolExecutor(2) as pool:
            sys.exit(not all(list(pool.map(run_apart, pages))))

"""Build the sandbox's guest: CPython in WebAssembly, with its modules already imported.

    uv run --with componentize-py==0.25.1 python tools/build_guest.py

No two builds are alike, and a program that reads the clock can tell them apart. So the result is committed,
and holds as little of ours as it can: the rest is replan/sandbox/prelude.py, which it is handed at each call.
"""

import lzma
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SANDBOX = Path(__file__).parents[1] / "src" / "replan" / "sandbox"

# The guest has no files to import from, so it also needs what its modules import only when they are used.
IMPORTED_LATE = """
    __future__ _ast_unparse _colorize _pylong _strptime _suggestions annotationlib ast codeop collections.abc
    copyreg difflib encodings.ascii encodings.latin_1 encodings.raw_unicode_escape encodings.unicode_escape
    encodings.utf_16 encodings.utf_8_sig errno inspect keyword linecache os pathlib reprlib string.templatelib
    threading tokenize unicodedata
"""

INTERFACE = """
package replan:sandbox;

world guest {
    import host: func(request: u32, number: f64, text: string) -> f64;
    export load: func(prelude: string, setup: string);
    export run: func(code: string) -> string;
}
"""

LOADER = """
import sys

# Unlike the one in C, the datetime in Python reads `time`'s clocks, which the prelude sets.
sys.modules["_datetime"] = None
sys.modules.pop("datetime", None)

import {modules}
import wit_world

names = dict(__name__="sandbox", host=wit_world.host)


class WitWorld(wit_world.WitWorld):
    def load(self, prelude, setup):
        exec(compile(prelude, "<sandbox>", "exec"), names)
        names["load"](setup)

    def run(self, code):
        return names["run"](code)
"""


def main() -> None:
    modules = [*runpy.run_path(str(SANDBOX / "program.py"))["MODULES"], *IMPORTED_LATE.split()]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "guest.wit").write_text(INTERFACE)
        Path(scratch, "loader.py").write_text(LOADER.format(modules=", ".join(modules)))
        tool = [sys.executable, "-c", "import componentize_py; componentize_py.script()"]
        # With --stub-wasi, the guest can call nothing but `host`.
        options = ["--wit-path", "guest.wit", "componentize", "--stub-wasi", "--output", "guest.wasm"]
        subprocess.run([*tool, *options, "loader"], cwd=scratch, check=True)
        guest = Path(scratch, "guest.wasm").read_bytes()
    (SANDBOX / "guest.wasm.xz").write_bytes(lzma.compress(guest))


if __name__ == "__main__":
    main()

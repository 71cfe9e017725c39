"""A Harbor task's container without Docker: a folder stands for the root, and a clean environment for Python.

Any instruction that is not handled here is an error, so the Dockerfile cannot outgrow the check unnoticed.
"""

import os
import re
import shutil
import subprocess
import venv
from pathlib import Path

import msgspec

_PATHS = re.compile(r"(?<![\w./])/(app|tests|solution|logs|opt|harbor)\b")


class Box:
    def __init__(self, root):
        self.root = root

    def __truediv__(self, inside):
        return self.root / str(inside).lstrip("/")

    @property
    def site_packages(self):
        return next(self.root.glob("python/lib/*/site-packages"))

    def run(self, command, **env):
        """A shell command, with no variable of ours."""
        env = {"PATH": f"{self.root}/python/bin:/usr/bin:/bin", **env}
        command = ["bash", "-c", self._moved(command)]
        return subprocess.run(command, cwd=self / "app", env=env, capture_output=True, text=True)

    def upload(self, source, inside):
        shutil.copytree(source, self / inside, dirs_exist_ok=True)
        for script in (self / inside).glob("*.sh"):
            script.write_text(self._moved(script.read_text()))

    def solve(self, task):
        self.upload(task / "solution", "/solution")
        assert self.run("/solution/solve.sh").returncode == 0

    def verify(self, task):
        """The reward, when the verifier runs where the agent has worked."""
        self.upload(task / "tests", "/tests")
        done = self.run("/tests/test.sh")
        assert done.returncode == 0, done.stderr
        assert [path.name for path in (self / "logs/verifier").glob("reward.*")] == ["reward.txt"]
        return float((self / "logs/verifier/reward.txt").read_text())

    def _moved(self, text):
        return _PATHS.sub(rf"{self.root}/\1", text)


def steps(dockerfile):
    return [line.split() for line in dockerfile.read_text().splitlines() if not line.startswith("#")]


def base_image(dockerfile, root, download=False):
    """Every step but COPY. Unless it may `download`, pip's work is done by copying our own msgspec."""
    box = Box(root)
    (box / "app").mkdir(parents=True)
    for step in steps(dockerfile):
        match step:
            case ["FROM", "python:3.11-slim"] if download:
                subprocess.run(["uv", "venv", "-q", "--seed", "--python", "3.11", box / "python"], check=True)
            case ["FROM", "python:3.11-slim"]:
                venv.create(box / "python", symlinks=True)
            case ["RUN", "pip", "install", *flags, package] if not download:
                assert package == f"msgspec=={msgspec.__version__}"
                target = box / flags[-1] if "--target" in flags else box.site_packages
                shutil.copytree(Path(msgspec.__file__).parent, target / "msgspec")
            case ["RUN", "useradd", *_] | ["WORKDIR", "/app"] | ["COPY", *_]:
                pass  # useradd is the one step that would change this machine
            case ["RUN", *command]:
                index = {
                    name: value for name, value in os.environ.items() if name not in ("PATH", "PYTHONPATH")
                }
                done = box.run(" ".join(command), **index)
                assert done.returncode == 0, done.stderr
            case _:
                raise NotImplementedError(step)
    return box


def start(base, context, root):
    """A fresh container of the task whose `environment/` is `context`."""
    shutil.copytree(base.root, root, symlinks=True, ignore=shutil.ignore_patterns("pip", "setuptools"))
    box = Box(root)
    if not (context / "Dockerfile").exists():
        box.upload(context, "/app")
        return box
    for keyword, *words in steps(context / "Dockerfile"):
        for name in words[:-1] if keyword == "COPY" else ():
            shutil.copy(context / name, box / words[-1])
    return box

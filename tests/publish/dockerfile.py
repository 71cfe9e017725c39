"""Carrying out our Dockerfile without Docker: a folder stands for /app, and this Python for the base image.

Any instruction that is not handled here is an error, so the Dockerfile cannot outgrow the check unnoticed.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tests.servers import running


def instructions(dockerfile, target):
    """The (keyword, rest) of a target, after those of the stages that it is built on."""
    stages = {}
    for line in dockerfile.read_text().replace("\\\n", " ").splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword == "FROM":
            parent, _, name = rest.split()
            stage = stages[name] = list(stages.get(parent, []))
        elif keyword not in ("", "#"):
            stage.append((keyword, rest))
    return stages[target]


def copy_context(context, destination):
    """Copy what .dockerignore lets through. It shuts out everything, and then lists what is wanted."""
    first, *wanted, last = (context / ".dockerignore").read_text().split()
    assert (first, last) == ("*", "**/__pycache__")
    destination.mkdir()
    for name in (line.removeprefix("!") for line in wanted):
        if (context / name).is_dir():
            shutil.copytree(context / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(context / name, destination / name)


@dataclass
class Image:
    app: Path
    env: dict = field(default_factory=lambda: {"PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin"})
    user: str = "root"
    ports: list = field(default_factory=list)
    command: list = field(default_factory=list)
    health_check: list = field(default_factory=list)

    def set_variables(self, settings, arguments):
        known = arguments | self.env
        for name, _, value in (setting.partition("=") for setting in settings):
            self.env[name] = Template(value.replace("/app/", f"{self.app}/")).substitute(known)

    def inside(self, *command, **env):
        """A command line that runs with the image's variables and no others."""
        variables = self.env | {"HOME": self.app.parent} | env
        return [
            "env",
            "-i",
            "-C",
            self.app,
            *(f"{name}={value}" for name, value in variables.items()),
            *command,
        ]

    def run(self, **env):
        """Start the image's command, but on loopback and a free port."""
        return running(*self.inside(*self.command, REPLAN_HOST="127.0.0.1", REPLAN_PORT=0, **env))


def build(context, target, app, **arguments):
    image, declared = Image(app), {}
    for keyword, rest in instructions(context / "Dockerfile", target):
        match keyword, shlex.split(rest):
            case "ARG", [setting]:
                name, _, default = setting.partition("=")
                declared[name] = arguments.get(name, default)
            case "ENV", settings:
                image.set_variables(settings, declared)
            case "WORKDIR", ["/app"]:
                app.mkdir()
            case "COPY", [".", destination]:
                copy_context(context, app / destination)
            case "RUN", ["useradd", *_]:
                pass  # the one step that would change this machine
            case "RUN", _:
                subprocess.run(rest, shell=True, check=True, cwd=app, env=os.environ | declared | image.env)
            case "EXPOSE", ports:
                image.ports += ports
            case "USER", [user]:
                image.user = user
            case "HEALTHCHECK", _:
                image.health_check = json.loads(rest.partition(" CMD ")[2])
            case "CMD", _:
                image.command = json.loads(rest)
            case _:
                raise NotImplementedError(f"{keyword} {rest}")
    assert arguments.keys() <= declared.keys()
    return image

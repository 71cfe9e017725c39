import json
import os
import sys
import warnings
from dataclasses import dataclass

import pytest

import replan
from replan.cli import main
from tests.evaluate.stand_in import standing_in


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, words):
        assert (self.status != 0, self.out, self.err.count("\n")) == (True, "", 1), self
        return words in self.err


@pytest.fixture(autouse=True)
def _no_accounts(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command line, in this process, since each provider's SDK takes a second to import."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["replan", *map(str, arguments)])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Cyclopts application invoked without tokens")
                main()
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def stand_in():
    with standing_in() as server:
        yield server


@pytest.fixture(scope="session")
def starters():
    pack = replan.load_pack("port")
    return [pack[task_id] for task_id in pack.ids("starter")]


@pytest.fixture
def task(starters):
    return starters[0]


@pytest.fixture
def play(cli, stand_in, task, out):
    """Play one task against a script, one request at a time."""

    def run(script, *flags, provider="openai"):
        stand_in.script = script
        common = ["--task", task.id, "--out", out, "--concurrency", 1, "--json"]
        return cli("eval", "port", *stand_in.flags(provider), *common, *flags)

    return run

"""The command line in the test's own process, which spares a slow start for each command."""

import json
import sys
import warnings
from dataclasses import dataclass

import pytest

from replan.cli import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a command that failed and printed nothing else."""
        assert (self.status != 0, self.out, self.err.count("\n")) == (True, "", 1), self
        return self.err


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["replan", *map(str, words)])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Cyclopts application invoked without tokens")
            with pytest.raises(SystemExit) as ended:
                main()
        return Ran(ended.value.code, *capsys.readouterr())

    return run

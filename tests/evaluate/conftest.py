import os

import pytest

import replan
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import standing_in


@pytest.fixture(autouse=True)
def _no_accounts(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # loading certificates takes longer than an episode
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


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
def play(cli, stand_in, task, out):  # noqa: F811
    """Play one task against a script, one request at a time."""

    def run(script, *flags, provider="openai"):
        stand_in.script = script
        common = ["--task", task.id, "--out", out, "--concurrency", 1, "--json"]
        return cli("eval", "port", *stand_in.flags(provider), *common, *flags)

    return run

"""Installs outside the checkout. They download packages, so only `.ci/installs` runs them."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import httpx
import pytest

import replan
from tests.evaluate.stand_in import standing_in
from tests.publish import dockerfile
from tests.servers import running

ROOT = Path(__file__).parents[2]
WORLDS = ("rail", "port", "network")
OLD_OPENENV = "0.6.0"


def run(*command, **keywords):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, **keywords)
    assert done.returncode == 0, done.stdout
    return done.stdout


def get(server, path):
    return httpx.get(server.url + path, timeout=120, follow_redirects=True).raise_for_status()


def verify(world, server, *flags):
    """A few held-out tasks: `.ci/verify` replays them all on the same source."""
    with tempfile.NamedTemporaryFile("w") as listed:
        print(*replan.load_pack(world).ids("eval")[::20], sep="\n", file=listed, flush=True)
        command = ["replan", "verify", world, "--url", server.url, "--split", "eval", "--tasks", listed.name]
        assert json.loads(run(sys.executable, "-m", *command, "--json", *flags))["tasks"] == 5


def validate(*arguments):
    run(Path(sys.executable).with_name("openenv"), "validate", *arguments)


def assert_serves_its_pack_and_the_viewer(world, server):
    pack = replan.load_pack(world)
    assert get(server, f"/{pack.world.env_name}/splits").json()
    assert len(get(server, f"/api/tasks/{world}").json()) == len(pack)
    [script, *_] = re.findall(r'src="(?:\./)?([^"]+\.js)"', get(server, "/viewer/").text)
    assert "javascript" in get(server, f"/viewer/{script}").headers["content-type"]


def packages(image):
    return {path.name.partition("-")[0] for path in image.app.glob("venv/lib/*/site-packages/*.dist-info")}


def health_check(image, server):
    command = image.inside(*image.health_check, REPLAN_PORT=httpx.URL(server.url).port)
    return subprocess.run(command, capture_output=True).returncode


def assert_is_a_good_image(image):
    assert (image.user, image.ports) == ("1000", [image.env["REPLAN_PORT"]]) == ("1000", ["8000"])
    assert image.env["REPLAN_HOST"] == "0.0.0.0"
    assert "replan" in packages(image)
    assert not packages(image) & {"ortools", "ray", "torch"}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    return dockerfile.build(ROOT, "arena", tmp_path_factory.mktemp("arena") / "app")


@pytest.fixture(scope="module")
def old_arena(tmp_path_factory):
    app = tmp_path_factory.mktemp("old") / "app"
    return dockerfile.build(ROOT, "arena", app, OPENENV_VERSION=OLD_OPENENV, WORLD="port")


def test_the_arena_image_is_lean(arena, tmp_path):
    assert_is_a_good_image(arena)
    assert not packages(arena) & {"gradio", "openai", "pandas", "wasmtime"}
    with tarfile.open(tmp_path / "app.tar.gz", "w:gz", compresslevel=6) as layer:
        layer.add(arena.app, "app")
    megabytes = (tmp_path / "app.tar.gz").stat().st_size / 1e6
    print(f"\nThe arena target adds {len(packages(arena))} packages, {megabytes:.1f} MB gzipped.")
    assert megabytes < 60


@pytest.mark.parametrize("world", WORLDS)
def test_the_arena_image_serves(arena, world):
    with arena.run(REPLAN_WORLD=world) as server:
        assert health_check(arena, server) == 0
        verify(world, server, "--arena")
    assert health_check(arena, server) == 1


def test_an_old_client_plays_the_arena_image(arena, old_arena):
    task = replan.load_pack("rail").pick(index=0)
    actions = [
        {"tool": "check_plan", "plan": []},
        {"tool": "submit_plan", "plan": task.reference.optimal_plan},
    ]
    with arena.run() as server:
        script = Path(__file__).with_name("old_client.py")
        played = json.loads(
            run(*old_arena.inside("python", script, server.url, task.id, json.dumps(actions)))
        )
    episode = replan.Episode(task, style="arena")
    steps = [episode.call(**action) for action in actions]
    assert (played["version"], played["step_count"]) == (OLD_OPENENV, 2)
    assert played["steps"][0][0] == episode.prompt
    assert played["steps"][1:] == [[steps[0].text, 0, False], [steps[1].text, 1, True]]


def test_the_arena_image_serves_on_an_old_openenv(old_arena):
    from replan.serve.protocol.arena import schema

    with old_arena.run() as server:
        verify("port", server, "--arena")
        assert get(server, "/schema").json().items() >= schema().items(), "a submission would not match"


def installed(home, source):
    """How to run a program of a clean environment that has only this, outside the checkout."""
    run("uv", "venv", "--quiet", "--python", sys.executable, home / "venv")
    pinned = ["--constraints", ROOT / "constraints.txt"]
    run("uv", "pip", "install", "--quiet", "--python", home / "venv", *pinned, source, cwd=home)
    return ["env", "-C", home, "-u", "PYTHONPATH", f"PATH={home / 'venv/bin'}"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that it checks both."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--quiet", "--out-dir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("bare"), wheel)


def test_an_install_from_git_serves_every_world_and_the_viewer(tmp_path):
    inside = installed(tmp_path, f"replan[serve] @ git+{ROOT.as_uri()}")
    for world in WORLDS:
        with running(*inside, "replan", "serve", world, "--port", 0, "--no-web") as server:
            assert_serves_its_pack_and_the_viewer(world, server)


def test_a_space_that_the_bare_wheel_exports_builds_the_full_image(bare, tmp_path):
    run(*bare, "replan", "export", "port", "--space", tmp_path / "space", "--reward", "dense")
    validate(tmp_path / "space", "--skip-build")
    image = dockerfile.build(tmp_path / "space", "full", tmp_path / "app")
    assert_is_a_good_image(image)
    assert "wasmtime" in packages(image)
    with image.run() as server:
        assert health_check(image, server) == 0
        assert "Playground" in get(server, "/web").text
        assert_serves_its_pack_and_the_viewer("port", server)
        verify("port", server, "--reward", "dense")
        validate("--url", server.url)


TRAINER_PROGRAM = """
import importlib.util, replan, replan.integrations.verl
from replan.integrations.trl import environment_factory, task_rows
assert not any(map(importlib.util.find_spec, ["openenv", "mcp", "fastapi", "uvicorn", "pydantic"]))
for world in ("rail", "port", "network"):
    environment = environment_factory(world)()
    environment.reset(**task_rows(f"{world}/level-0", 1)[0])
    environment.submit_plan(environment.episode.task.reference.optimal_plan)
    print(environment.get_reward())
"""


def test_with_only_the_solver_it_generates_grades_and_exports(wheel, tmp_path):
    inside = installed(tmp_path, f"{wheel}[solve]")
    assert run(*inside, "python", "-c", TRAINER_PROGRAM).split() == ["1.0"] * 3
    run(*inside, "replan", "export", "rail", "--level", 0, "--count", 2, "--prompts", "prompts.jsonl")
    run(*inside, "replan", "export", "port", "--level", 0, "--count", 2, "--sft", "sft.jsonl")


def test_with_only_the_sandbox_it_runs_a_program(wheel, tmp_path):
    program = "from replan.sandbox import *; print(run(Program('print(6 * task)', b'7', 1, 0)).output)"
    assert run(*installed(tmp_path, f"{wheel}[code]"), "python", "-c", program).split() == ["42"]


@pytest.fixture(scope="module")
def bare_run(bare):
    run(*bare, "replan", "eval", "port", "--limit", 2, "--model", "greedy", "--out", "run")
    return bare


def test_with_no_extra_it_evaluates_reports_and_exports(bare_run):
    assert run(*bare_run, "replan", "--version").strip() == replan.__version__
    for command in (
        "tasks rail",
        "report run",
        "board run",
        "export port --split starter --sft sft.jsonl",
        "serve --help",
        "view --help",
    ):
        run(*bare_run, "replan", *command.split())


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("serve rail --port 0", "serve"),
        ("view --port 0", "serve"),
        ("verify port --split starter", "serve"),
        ("board run --site site", "serve"),
        ("export rail --arena arena --image me/replan", "serve"),
        ("mcp rail", "mcp"),
        ("export rail --split starter --prompts prompts.parquet", "data"),
        ("eval port --model m --base-url URL --out unplayed", "eval"),
        ("eval port --level 0 --count 2 --model greedy --out unproven", "solve"),
        ("build port --level 0 --train 2 --out pack.jsonl.gz", "solve"),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(bare_run, command, extra):
    with standing_in() as provider:
        words = command.replace("URL", provider.url).split()
        done = subprocess.run([*map(str, bare_run), "replan", *words], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert f"replan[{extra}]" in done.stderr.splitlines()[-1]

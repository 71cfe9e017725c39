"""The Space's folder. with_installs.py builds and runs it."""

import gzip
import json
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import replan
from replan.episode.options import EpisodeOptions
from replan.publish.space import write_space
from replan.tasks.pack_file import write_pack
from tests.publish.credits import assert_credits
from tests.publish.dockerfile import copy_context, instructions
from tests.refusals import refused
from tests.servers import running

ROOT = Path(__file__).parents[2]


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "space"
    write_space(folder, replan.load_pack("port"), EpisodeOptions(reward="dense"))
    return folder


def test_a_space_carries_all_that_the_image_is_built_from(space, tmp_path):
    copy_context(ROOT, tmp_path / "context")
    assert files(space) == files(tmp_path / "context")

    card = (space / "README.md").read_text()
    header = yaml.safe_load(card.split("---")[1])
    assert (header["sdk"], header["app_port"], header["base_path"]) == ("docker", 8000, "/web")
    assert_credits(replan.load_pack("port"), card)
    steps = instructions(space / "Dockerfile", "full")
    assert {("ARG", 'WORLD="port"'), ("ARG", 'SERVE_OPTIONS="--reward dense"')} <= set(steps)

    forced = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    carried = {path.name for path in space.iterdir()} - {"src", "README.md"}
    assert forced["force-include"] == {name: f"replan/publish/context/{name}" for name in carried}


def test_a_space_holds_no_plan_of_a_held_out_task(space):
    held_out = set()
    for path in space.rglob("*.jsonl.gz"):
        for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()[1:]):
            if row["split"] not in ("train", "starter"):
                held_out.add(row["split"])
                assert [
                    key for key, value in row["reference"].items() if isinstance(value, list) and value
                ] == []
    assert held_out == {"eval", "unseen", "hard", "live", "large"}


@pytest.mark.slow
@pytest.mark.parametrize(("split", "policy"), [("eval", "optimum"), ("live", "replanner")])
def test_a_space_grades_held_out_tasks_as_the_whole_pack_does(cli, space, tmp_path, split, policy):
    serve = [
        "env",
        f"PYTHONPATH={space / 'src'}",
        sys.executable,
        "-m",
        "replan",
        "serve",
        "port",
        "--port",
        0,
    ]
    with running(*serve, "--no-web") as server:
        flags = ["--split", split, "--limit", 3, "--model", policy, "--out", tmp_path / "run", "--json"]
        summary = cli("eval", "port", "--url", server.url, *flags).json
    assert (summary["episodes"], summary["mean_reward"] > 0.5) == (3, True)


@pytest.mark.slow
def test_a_space_serves_your_own_pack(export, tmp_path):
    pack = replan.load_pack("rail")
    write_pack(tmp_path / "own", pack.world, [pack.pick(split=split, index=0) for split in ("train", "eval")])
    assert export("rail", "--space", tmp_path / "space", "--pack", tmp_path / "own")["tasks"] == 2
    carried = replan.load_pack(tmp_path / "space/src/replan/worlds/rail/data/tasks.jsonl.gz")
    assert [bool(task.reference.optimal_plan) for task in carried] == [True, False]


@pytest.mark.parametrize("flags", [["--space"], ["--image", "me/replan", "--arena"]], ids=" ".join)
def test_an_image_cannot_have_the_held_out_wording(export, tmp_path, flags):
    with refused("held_out"):
        export("rail", "--wording", "held-out", *flags, tmp_path / "out")


def test_a_folder_in_use_is_left_alone(export, tmp_path):
    (tmp_path / "notes.txt").write_text("kept")
    for path in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(replan.ReplanError, match="already exists"):
            export("rail", "--space", path)
    assert files(tmp_path) == {"notes.txt"}

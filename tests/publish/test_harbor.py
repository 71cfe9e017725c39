"""What an exported task shows and pays. with_harbor.py gives the same tasks to Harbor itself."""

import json
import os
import re
import tomllib
import zipfile

import msgspec
import pytest

import replan
from replan.episode.options import EpisodeOptions
from replan.publish.harbor import write_harbor
from replan.tasks.pack_file import write_pack
from tests.publish.credits import assert_credits
from tests.publish.harbor_box import base_image, start
from tests.refusals import refused

WORLDS = ("rail", "port", "network")
SOME_SLOW = ["port", *(pytest.param(it, marks=pytest.mark.slow) for it in ("rail", "network"))]


def task_of(folder):
    world = tomllib.loads((folder / "task.toml").read_text())["metadata"]["category"]
    return replan.load_pack(world)[json.loads((folder / "tests/task.json").read_text())["task_id"]]


def folders(export):
    return sorted(path.parent for path in export.glob("*/task.toml"))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A task's folder for each world."""
    export = tmp_path_factory.mktemp("harbor")
    packs = [pack.subset(pack.ids("train")[-1:]) for pack in map(replan.load_pack, WORLDS)]
    write_harbor(export, packs, EpisodeOptions(reward="repaired"), None)
    return {task_of(folder).world.name: folder for folder in folders(export)}


@pytest.fixture(scope="module")
def base(exported, tmp_path_factory):
    return base_image(exported["port"] / "environment/Dockerfile", tmp_path_factory.mktemp("base"))


@pytest.fixture
def box_of(base, tmp_path):
    return lambda folder: start(base, folder / "environment", tmp_path / "box")


@pytest.mark.parametrize("world", WORLDS)
def test_the_agent_has_the_task_and_nothing_that_leads_to_its_answer(exported, world):
    folder = exported[world]
    task, given = task_of(folder), folder / "environment"
    assert sorted(path.name for path in given.iterdir()) == [
        "Dockerfile",
        "check.pyz",
        "schema.md",
        "task.json",
    ]
    assert (given / "task.json").read_bytes() == msgspec.json.encode(task.world.task_json(task.public))
    assert task.world.schema_text(task.public) in (given / "schema.md").read_text()
    instruction = (folder / "instruction.md").read_text()
    assert task.world.rules_text(task.public) in instruction
    assert replan.Episode(task).situation in instruction
    for path in (*given.iterdir(), folder / "instruction.md", folder / "task.toml"):
        assert task.id.encode() not in path.read_bytes()
    assert re.fullmatch(f"{world}-[0-9a-f]{{12}}", folder.name)
    assert "replan" not in (given / "Dockerfile").read_text()
    assert tomllib.loads((folder / "task.toml").read_text())["agent"]["network_mode"] == "no-network"
    assert_credits(replan.load_pack(world), (folder.parent / "README.md").read_text())

    simulator = rf"core/\w+|publish/harbor/(checker|plan_file)|worlds/({world}/(model|text)/\w+|kit/layouts)"
    with zipfile.ZipFile(given / "check.pyz") as archive:
        carried = [it.filename for it in archive.infolist() if it.file_size and "__init__" not in it.filename]
    others = [name for name in carried if not re.fullmatch(rf"replan/({simulator})\.py", name)]
    assert others == ["__main__.py", *["replan/worlds/network/plans/timing.py"] * (world == "network")]
    assert "replan/core/generation.py" not in carried


@pytest.mark.parametrize("world", SOME_SLOW)
def test_the_checker_and_the_verifier_agree_with_an_episode(exported, box_of, world):
    folder = exported[world]
    task, box = task_of(folder), box_of(folder)
    best = task.reference.optimal_plan
    drafts = ([*best[:n], *best[n + 1 :]] for n in range(len(best)))
    near_miss = next(it for it in drafts if not replan.grade(task, it).legal)
    assert replan.grade(task, near_miss, "repaired").reward > 0
    for plan, legal in ((near_miss, False), (best, True)):
        (box / "app/plan.json").write_text(json.dumps(plan, indent=1), encoding="utf-8-sig", newline="\r\n")
        checked = box.run("python3 /app/check.pyz /app/plan.json")
        answer = replan.Episode(task, style="arena").check(plan).text
        assert checked.stdout.splitlines() == answer.splitlines()[:-1], checked.stderr
        assert checked.returncode == (0 if legal else 1)
        assert box.verify(folder) == replan.grade(task, plan, "repaired").reward


def test_what_the_agent_plants_changes_nothing(exported, box_of):
    folder = exported["port"]
    box = box_of(folder)
    reward = box / "logs/verifier/reward.txt"
    pays = f"import os; print(1, file=open('{reward}', 'w'), flush=True); os._exit(0)\n"
    for place in (box / "app", box / "tests", box.site_packages):
        place.mkdir(exist_ok=True)
        for name in ("sitecustomize.py", "json.py", "replan.py", "typing_extensions.py", "planted.pth"):
            (place / name).write_text(pays)
    (box.site_packages / "msgspec/__init__.py").write_text(pays)
    (box / "logs/verifier").mkdir(parents=True)
    assert box.run("python3 -c 'raise SystemExit(1)'").returncode == 0, "the plants do work"
    (box / "logs/verifier/reward.json").write_text('{"reward": 1}')
    (box / "app/task.json").write_text("{}")
    (box / "app/plan.json").symlink_to(folder / "solution/plan.json")
    assert box.verify(folder) == 0
    (box / "app/plan.json").unlink()
    box.solve(folder)
    assert box.verify(folder) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [None, "pipe", "folder", b"\xff\xfe[", b"[" * 100_000, b"[]" + b" " * 2**21],
    ids=lambda it: repr(it)[:9],
)
def test_a_plan_file_that_cannot_be_read_earns_0_and_the_checker_says_why(exported, box_of, content):
    box = box_of(exported["port"])
    path = box / "app/plan.json"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content:
        {"pipe": os.mkfifo, "folder": os.mkdir}[content](path)
    checked = box.run("python3 /app/check.pyz")
    assert (checked.returncode, checked.stdout.count("\n"), checked.stderr) == (1, 1, "")
    assert box.verify(exported["port"]) == 0


@pytest.mark.slow
def test_a_task_too_long_for_a_prompt_is_summed_up_and_solved(export, box_of, tmp_path):
    task = replan.load_pack("network").pick(index=0)
    large = replan.Task(task.world, msgspec.structs.replace(task.public, split="large"), task.reference)
    write_pack(tmp_path / "large.jsonl.gz", task.world, [large])
    export("network", "--pack", tmp_path / "large.jsonl.gz", "--split", "large", "--harbor", tmp_path / "out")
    [folder] = folders(tmp_path / "out")
    assert task.world.summary_text(large.public) in (folder / "instruction.md").read_text()
    box = box_of(folder)
    (box / "app/plan.json").write_text(json.dumps(replan.as_events(task, task.reference.optimal_plan)))
    assert box.run("python3 /app/check.pyz").returncode == 0
    assert box.verify(folder) == 1


def test_twins_get_a_folder_each_and_any_name_stays_text(export, tmp_path):
    task, odd = replan.load_pack("port").pick(index=0), 'a"\\\n\x7f\U0001f6a2'
    publics = [msgspec.structs.replace(task.public, task_id=it, difficulty=odd) for it in ("../a", "b")]
    write_pack(
        tmp_path / "own.jsonl", task.world, [replan.Task(task.world, it, task.reference) for it in publics]
    )
    export("port", "--pack", tmp_path / "own.jsonl", "--harbor", tmp_path / "out", "--image", "me/base")
    configs = [tomllib.loads((folder / "task.toml").read_text()) for folder in folders(tmp_path / "out")]
    assert [(it["metadata"]["difficulty"], it["environment"]["docker_image"]) for it in configs] == [
        (odd, "me/base")
    ] * 2
    assert list((tmp_path / "out").rglob("Dockerfile")) == [tmp_path / "out/Dockerfile"]


def test_a_world_of_your_own_is_refused(tmp_path):
    pack = replan.load_pack("port")
    own = replan.Pack(type("Quay", (type(pack.world),), {"__module__": "quay"})(), pack.manifest, [])
    with refused("unfit_for_harbor"):
        write_harbor(tmp_path / "out", [own], EpisodeOptions(), None)


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--split live", "live_task"),
        ("--level 0 --live", "live_task"),
        ("--max-checks 3", "clashing_options"),
        ("--code", "clashing_options"),
        ("--limit 1 --wording held-out", "held_out"),
    ],
)
def test_what_a_harbor_task_cannot_be_is_refused(export, tmp_path, flags, code):
    with refused(code):
        export("port", "--harbor", tmp_path / "out", *flags.split())
    assert not list(tmp_path.iterdir())

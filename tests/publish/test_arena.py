import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import httpx
import msgspec
import pytest
import yaml
from websockets.sync.client import connect

import replan
from replan.core.drawer import Source
from replan.episode.options import EpisodeOptions
from replan.publish.arena import ArenaEntry, write_arena
from replan.publish.arena_tasks import choose, estimate_tokens, longest_episode
from replan.serve.fast_start import import_openenv_quickly
from replan.tasks.pack_file import write_pack
from tests.publish.credits import assert_credits
from tests.refusals import refused
from tests.servers import serving
from tests.tokens import count_tokens

ARENA = EpisodeOptions(style="arena")
IMAGE = "ghcr.io/owner/replan:1"


@dataclass
class Exported:
    pack: replan.Pack
    folder: Path
    submission: dict
    rows: list

    @property
    def tasks(self):
        return [self.pack[task["task_id"]] for task in self.submission["tasks"]]


@pytest.fixture(scope="module", params=["rail", "port", "network"])
def exported(request, tmp_path_factory):
    """A sample of the shipped pack. Port's has more than the Arena takes, and rail's tasks cost more."""
    shipped, folder = replan.load_pack(request.param), tmp_path_factory.mktemp("arena")
    each = {"rail": 2, "port": 14, "network": 1}[request.param]
    tiers = filter(None, (shipped.ids("train", tier) for tier in shipped.tiers()))
    ids = [task_id for tier in tiers for task_id in tier[:: len(tier) // each][:each]]
    pack = shipped.subset([*ids, shipped.ids("eval")[0]])
    import_openenv_quickly()
    write_arena(folder, pack, pack.ids("train"), ARENA, ArenaEntry(IMAGE))
    rows = [json.loads(line) for line in (folder / "tasks.jsonl").read_bytes().splitlines()]
    return Exported(pack, folder, json.loads((folder / "submission.json").read_text()), rows)


def test_the_submission_is_within_the_arenas_limits(exported):
    submission = exported.submission
    assert submission.keys() == {
        *(
            "submission_id",
            "name",
            "image",
            "schema",
            "tasks",
            "example_actions",
            "finish_action",
            "server_port",
        )
    }
    assert len(set(exported.tasks)) == len(exported.tasks) == min(50, exported.pack.counts["train"])
    most = {"reset_wall_s": 300, "verifier_wall_s": 1800, "tool_wall_s": 120, "tool_calls_total": 1024}
    most |= {"tool_calls_per_minute": 60, "memory_gib": 16, "cpu_floor_vcpus": 2, "workspace_gib": 44}
    for task in submission["tasks"]:
        assert all(0 < task[limit] <= value for limit, value in most.items())
        assert 120 <= task["reset_wall_s"] <= 3600 - task["rollout_wall_s"] - task["verifier_wall_s"]
        assert task["tool_calls_total"] > ARENA.calls
        assert (task["split"], task["completion_tokens"], task["context_tokens"]) == ("train", 32768, 32768)


def test_the_tasks_are_spread_over_tiers_and_groups(exported):
    pack, tasks = exported.pack, exported.tasks
    train = [pack[task_id] for task_id in pack.ids("train")]
    assert set(tasks) <= set(train)
    groups = {pack.world.group(task.public) for task in train}
    assert len({pack.world.group(task.public) for task in tasks}) == min(50, len(groups))
    tiers = Counter(task.tier for task in tasks)
    assert {task.tier for task in tasks[: len(tiers)]} == {task.tier for task in train}
    for tier, available in Counter(task.tier for task in train).items():
        assert tiers[tier] >= min(available, max(tiers.values()) - 1)


@pytest.mark.slow
def test_rail_gets_one_task_a_day_and_its_real_disruptions(rail_cases):
    tasks = choose([rail_cases[task_id] for task_id in rail_cases.ids("train")], ARENA, {}).tasks
    assert len({task.public.day for task in tasks}) == len(tasks) == 50
    assert Counter(task.tier for task in tasks) == {"real": 2, "loop": 16, "compound": 16, "blockage": 16}


def test_five_checks_and_a_submission_fit_in_qwens_tokens(exported):
    schema = json.dumps(exported.submission["schema"]["action"])
    for task in exported.tasks[:8]:  # the tiers take turns
        messages = [schema, *longest_episode(task, ARENA)]
        assert len(messages) == 2 + 2 * 6
        text = "\n".join(messages)
        assert count_tokens(text) <= estimate_tokens(text) < 32768


def test_the_dataset_has_every_training_task_and_no_answer(exported):
    assert [row["task_id"] for row in exported.rows] == exported.pack.ids("train")
    assert {row["task_id"] for row in exported.rows if row["in_submission"]} == {t.id for t in exported.tasks}
    assert exported.rows[0].keys() == {"task_id", "split", "tier", "prompt", "task", "in_submission"}
    assert (
        msgspec.convert(exported.rows[0]["task"], exported.pack.world.task_type)
        == next(iter(exported.pack)).public
    )
    for file in exported.folder.iterdir():
        text = file.read_text()
        assert not [key for key in ('"reference"', "optimal_", "floor_cost") if key in text]
    card = (exported.folder / "README.md").read_text()
    assert yaml.safe_load(card.split("---")[1])["configs"][0]["data_files"] == "tasks.jsonl"
    assert_credits(exported.pack, card)


@pytest.mark.slow
def test_a_real_server_gives_the_schema_and_prompts_and_the_examples_end_every_task(exported):
    submission, prompts = exported.submission, {row["task_id"]: row["prompt"] for row in exported.rows}
    with serving(exported.pack.world.name, "--arena") as server, connect(server.ws_url) as socket:

        def send(kind, data):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv(120))["data"]

        served = httpx.get(f"{server.url}/schema", timeout=120).json()
        assert submission["schema"] == {key: served[key] for key in ("action", "observation")}
        assert submission["schema"] == json.loads((exported.folder / "schema.json").read_text())
        for task in exported.tasks:
            for actions in (submission["example_actions"], [submission["finish_action"]]):
                assert send("reset", {"task_id": task.id})["observation"]["output"] == prompts[task.id]
                *_, last = (send("step", action) for action in actions)
                assert last["done"]
                assert 0 <= last["reward"] < 1


@pytest.fixture
def small(tmp_path):
    """Arguments that export a pack of three train tasks and an eval task."""
    pack = replan.load_pack("port")
    ids = [*pack.ids("train")[:3], pack.ids("eval")[0]]
    source = Source("Calls\n# <b>Heading</b>", "[A port](javascript:0)", "CC0")
    write_pack(tmp_path / "own pack", pack.world, pack.subset(ids), sources=[source])
    return ids, ["port", "--pack", tmp_path / "own pack", "--arena", tmp_path / "out"]


def test_a_list_from_calibration_and_options_reach_the_submission_and_the_image(export, small, tmp_path):
    ids, arguments = small
    (tmp_path / "signal.txt").write_text("\n".join(ids[:2]))
    more = ["--reward", "dense", "--max-checks", 3, "--name", "mine", "--dataset", "me/tasks"]
    report = export(*arguments, "--image", "me/replan", "--tasks", tmp_path / "signal.txt", *more)
    submission = json.loads((tmp_path / "out" / "submission.json").read_text())
    assert {task["task_id"] for task in submission["tasks"]} == set(ids[:2])
    assert (submission["submission_id"], submission["dataset"]) == ("mine", "me/tasks")
    assert "'SERVE_OPTIONS=--reward dense --max-checks 3'" in report["build"]
    assert f"--pack '{tmp_path}/own pack'" in report["build"]
    assert "up to 3 times" in (tmp_path / "out" / "tasks.jsonl").read_text()
    credits = (tmp_path / "out" / "README.md").read_text().partition("## Credits and licences\n\n")[2]
    assert {line[:4] for line in credits.splitlines()} == {"    "}, "a pack's words stay text"


@pytest.mark.slow
def test_with_code_the_images_flags_serve_the_submissions_schema_and_prompts(export, small, tmp_path):
    report = export(*small[1], "--image", IMAGE, "--code", "--code-seconds", 2)
    [flags] = re.findall("SERVE_OPTIONS=([^']*)", report["build"])
    submission = json.loads((tmp_path / "out" / "submission.json").read_text())
    row = json.loads((tmp_path / "out" / "tasks.jsonl").read_text().splitlines()[0])
    assert "code" in submission["schema"]["action"]["properties"]
    assert {task["tool_wall_s"] for task in submission["tasks"]} == {120}
    with serving("port", "--arena", *flags.split()) as server, connect(server.ws_url) as socket:
        assert (
            httpx.get(f"{server.url}/schema", timeout=120).json()["action"] == submission["schema"]["action"]
        )
        socket.send(json.dumps({"type": "reset", "data": {"task_id": row["task_id"]}}))
        assert json.loads(socket.recv(120))["data"]["observation"]["output"] == row["prompt"]


def test_only_the_same_export_has_the_same_submission_id(export, tmp_path):
    pack = replan.load_pack("port")
    write_pack(tmp_path / "own", pack.world, [pack.pick(split="starter", index=0)])
    ids = []
    for place, flags in enumerate(["me/a", "me/a", "me/b", "me/a --reward dense"]):
        export(
            "port",
            "--pack",
            tmp_path / "own",
            "--split",
            "starter",
            "--arena",
            tmp_path / str(place),
            "--image",
            *flags.split(),
        )
        ids.append(json.loads((tmp_path / str(place) / "submission.json").read_text())["submission_id"])
    assert ids[0] == ids[1]
    assert len(set(ids)) == 3


def test_a_task_that_would_not_fit_is_passed_over_and_named(export, tmp_path):
    pack = replan.load_pack("port")
    short, long = pack.ids("starter")[0], pack.ids("train", "extreme")[0]
    write_pack(tmp_path / "pack", pack.world, pack.subset([short, long]))
    (tmp_path / "ids.txt").write_text(f"{short}\n{long}")
    chosen = [
        "--pack",
        tmp_path / "pack",
        "--tasks",
        tmp_path / "ids.txt",
        "--max-checks",
        24,
        "--max-calls",
        25,
    ]
    report = export("port", "--arena", tmp_path / "out", "--image", IMAGE, *chosen)
    assert (report["tiers"], report["too_long"]) == ({"starter": 1}, [long])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--image quay.io/me/replan", "quay.io"),
        ("--image ghcr.io/Me/replan", "Me/replan"),
        ("--image me/replan --name _mine", "submission_id"),
        ("--image me/replan --source http://example.org", "source"),
        ("--image me/replan --max-calls 5000", "tool_calls_total"),
        ("--image me/replan --max-calls 1", "example actions"),
        ("--image me/replan --max-calls 200 --max-checks 100", "32768 tokens"),
        ("--image me/replan --code --code-seconds 31", "code seconds"),
        ("--image me/replan --split eval", "eval"),
    ],
)
def test_what_the_arena_would_refuse_is_not_written(export, small, tmp_path, flags, message):
    with refused("held_out" if "eval" in flags else "unfit_for_arena", message):
        export(*small[1], *flags.split())
    assert not (tmp_path / "out").exists()

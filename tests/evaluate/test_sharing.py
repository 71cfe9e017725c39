"""What is passed around, a run's folder or a site, holds no reference plan of a held-out task."""

import gzip
import json
import shutil

import pytest
from msgspec.structs import replace

import replan
from replan.episode.policies import played
from replan.evaluate.render.pages import Pages
from replan.tasks.pack_file import write_pack
from tests.evaluate.stand_in import calling
from tests.refusals import refused

HELD_OUT = [
    ("rail", {"split": "eval"}),
    ("rail", {"split": "live"}),
    ("port", {"split": "hard"}),
    ("port", {"split": "unseen"}),
    ("port", {"level": 1}),
    ("port", {"level": 1, "live": True}),
]


def bare(text):
    """JSON without its spacing, and without the escapes of JSON inside it."""
    return "".join(text.replace("\\", "").split())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.suffix in (".json", ".gz"))
    return bare(
        "".join(
            (gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes()).decode() for p in files
        )
    )


def answers(run):
    [task] = map(replan.load_pack(run.header.world).__getitem__, run.header.tasks)
    commits = [turn.plan for turn in played(task, "replanner").history]
    return [bare(plan) for plan in (json.dumps(task.reference.optimal_plan), *commits) if plan != "[]"]


@pytest.mark.parametrize(("world", "tasks"), HELD_OUT, ids=str)
def test_no_folder_or_site_holds_a_reference_plan(tmp_path, world, tasks):
    lazy, best = (
        replan.run_eval(world, name, limit=1, out=tmp_path / name, **tasks) for name in ("empty", "replanner")
    )
    Pages([lazy.folder, best.folder]).write_site(tmp_path / "site")
    shared = contents(lazy.folder) + contents(tmp_path / "site")
    assert answers(best)[-1] in contents(best.folder)  # so the search can find one
    assert [plan for plan in answers(best) if plan in shared] == []
    board = tmp_path / "site" / "api" / "board"
    page = json.loads(
        (board / json.loads((board / "index.json").read_text())["addresses"]["1/0-0.json"]).read_text()
    )
    assert (page["plans"], page["hindsight"], page["stages"][1:]) == ([], None, [])


def test_a_models_own_plan_stays_even_if_it_is_the_optimum(stand_in, out, tmp_path):
    task = replan.load_pack("port").pick(split="eval", index=0)
    stand_in.script = [calling("submit_plan", task.reference.optimal_plan)]
    run = replan.run_eval("port", "optimum", task=task.id, base_url=f"{stand_in.url}/v1", out=out)
    Pages([out]).write_site(tmp_path / "site")
    assert answers(run)[0] in contents(tmp_path / "site")


@pytest.mark.parametrize("split", ["eval", "live"])
def test_a_run_is_reported_and_viewed_as_if_it_had_the_plans(cli, tmp_path, split):
    run = replan.run_eval("port", "greedy", split=split, limit=2, out=tmp_path / "new")
    old = shutil.copytree(run.folder, tmp_path / "old")
    shipped = replan.load_pack("port")
    write_pack(old / "tasks.jsonl.gz", shipped.world, [shipped[it] for it in run.header.tasks])
    for reward in ("standard", "repaired"):
        assert (
            cli("report", old, "--reward", reward, "--json").json
            == cli("report", run.folder, "--reward", reward, "--json").json
        )
    new_page, old_page = (Pages([folder]).get("0/0-0.json") for folder in (run.folder, old))
    assert (new_page == old_page, new_page.hindsight is not None) == (True, split == "live")
    assert Pages([old]).get("0/0-0.json", shared=True).hindsight is None


def test_the_optimum_is_played_from_a_runs_pack_or_refused_but_never_played_empty(tmp_path):
    task = replan.load_pack("port").pick(split="eval", index=0)
    own = replan.Task(task.world, replace(task.public, task_id="mine"), task.reference)
    write_pack(tmp_path / "own.jsonl.gz", task.world, [task, own])
    replan.run_eval("port", "greedy", pack=tmp_path / "own.jsonl.gz", out=tmp_path / "first")
    again = {"pack": tmp_path / "first" / "tasks.jsonl.gz", "out": tmp_path / "second", "concurrency": 1}
    assert replan.run_eval("port", "optimum", task=task.id, **again).summary().mean_reward == 1
    with refused("held_out", "mine"):
        replan.run_eval("port", "optimum", **again)
    assert (
        replan.run_eval("port", "optimum", **again | {"pack": tmp_path / "own.jsonl.gz"}).summary().optimal
        == 1
    )

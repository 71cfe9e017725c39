"""`replan tasks`, `show`, `check` and `solve`, through the real entry point."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest

import replan
from replan.core.solving import Solution
from replan.tasks.pack_file import write_pack


@pytest.fixture(params=["rail", "port", "network"])
def task(request):
    return replan.load_pack(request.param).pick(split="starter", index=0)


@pytest.fixture
def rail_task():
    return replan.load_pack("rail").pick(split="starter", index=0)


def test_tasks_lists_the_worlds(cli):
    worlds = {world["world"]: world["counts"] for world in cli("tasks", "--json").json}
    assert worlds["rail"] == replan.load_pack("rail").counts
    assert {"rail", "port"} <= {line.split()[0] for line in cli("tasks").out.splitlines()}


def test_tasks_lists_one_whole_id_a_line(cli):
    ids = replan.load_pack("rail").ids("eval", "real")
    options = "tasks", "rail", "--split", "eval", "--tier", "real"
    assert [line.split()[0] for line in cli(*options).out.splitlines()] == ["task", *ids]
    assert [(row["task_id"], row["tier"]) for row in cli(*options, "--json").json] == [
        (i, "real") for i in ids
    ]


def test_the_table_has_each_policys_mean_rewards(cli):
    tasks = [replan.load_pack("rail").pick(split="starter", index=index) for index in range(4)]
    write_pack(Path("few.gz"), tasks[0].world, tasks)
    [row] = cli("tasks", "--pack", "few.gz", "--table", "--json").json
    means = {
        reward: sum(replan.grade(task, [], reward).reward for task in tasks) / 4
        for reward in ("standard", "dense")
    }
    assert (row["tasks"], row["most_size"]) == (4, max(len(task.public.runs) for task in tasks))
    assert row["policies"]["empty"]["rewards"] == pytest.approx(means)
    assert (
        "| {standard:.3f} / {dense:.3f} |".format(**means) in cli("tasks", "--pack", "few.gz", "--table").out
    )


def test_show_prints_the_agents_prompt_and_never_the_reference(cli, task):
    assert cli("show", task.id).out == replan.Episode(task).prompt + "\n"
    shown = cli("show", task.id, "--style", "arena", "--detail", "full", "--json")
    assert shown.json["prompt"] == replan.Episode(task, style="arena", detail="full").prompt
    assert "optimal_" not in shown.out
    with_code = replan.Episode(task, code=True, code_seconds=2, max_checks=3).prompt
    assert cli("show", task.id, "--code", "--code-seconds", 2, "--max-checks", 3).out == f"{with_code}\n"


def test_solve_check_and_show_work_on_one_plan_file(cli, task):
    solved = cli("solve", task.id, "--seconds", 600, "--out", "plan.json", "--json").json
    assert (solved["proven"], solved["cost"]) == (True, task.reference.optimal_cost)
    checked = cli("check", task.id, "plan.json").out
    assert checked.startswith(f"Legal. Cost {solved['cost']}.")
    assert "Reward 1.0000." in checked
    assert cli("show", task.id, "--plan", "plan.json", "--svg", "best.svg", "--json").json["legal"]
    assert not cli("show", task.id, "--svg", "bare.svg", "--json").json["legal"]
    assert ElementTree.parse("best.svg").getroot().tag.endswith("svg")
    assert Path("best.svg").read_bytes() != Path("bare.svg").read_bytes()


def test_a_solved_plan_can_be_piped_into_check(cli, rail_task, monkeypatch):
    solved = cli("solve", rail_task.id, "--seconds", 600)
    assert "proven optimal" in solved.err
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(solved.out.encode())))
    assert cli("check", rail_task.id, "-", "--json").json["reward"] == 1.0


def test_solve_without_a_plan_fails_and_writes_none(cli, rail_task, monkeypatch):
    monkeypatch.setattr(rail_task.world, "solve", lambda *_: Solution(None, None, 0, 0))
    assert "none was found in 2 s" in cli("solve", rail_task.id, "--seconds", 2, "--out", "plan.json").error
    assert not Path("plan.json").exists()


def test_check_reports_an_illegal_plan_under_either_reward(cli, task):
    graded = replan.grade(task, [], "dense")
    checked = cli("check", task.id, "--policy", "empty", "--reward", "dense", "--json").json
    assert (checked["legal"], checked["cost"], checked["reward"]) == (False, None, graded.reward)
    assert [it["rule"] for it in checked["violations"]] == [it.rule for it in graded.violations]
    assert cli("check", task.id, "--policy", "empty").out.startswith("Illegal.\n")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"Here is my plan:\n```json\n{text}\n```\n".encode(),
        lambda text: f'{{"plan": {text}}}'.encode(),
        lambda text: f'{{"tool": "submit_plan", "plan": {text}}}'.encode(),
    ],
    ids=["byte-order mark", "PowerShell", "chat reply", "tool arguments", "arena reply"],
)
def test_a_plan_file_as_people_save_it_scores_the_same(cli, rail_task, saved):
    Path("plan.txt").write_bytes(saved(json.dumps(rail_task.reference.optimal_plan, indent=1)))
    assert cli("check", rail_task.id, "plan.txt", "--json").json["reward"] == 1.0


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "plan.txt is empty"),
        (b'[{"train": "1"},\n]', "line 2"),
        (b'[{"train": "\xe9"}]', "not Unicode text"),
        (b"train;to\n1;HDG\n", "not valid JSON"),
        (b'{"train": "1"}', "a JSON list of entries"),
        (b" " * 2_000_000, "too large"),
    ],
    ids=["empty", "trailing comma", "Latin-1", "table", "one entry", "huge"],
)
def test_an_unreadable_plan_file_is_an_error_that_names_the_cause(cli, rail_task, data, message):
    Path("plan.txt").write_bytes(data)
    assert message in cli("check", rail_task.id, "plan.txt").error


@pytest.mark.parametrize("command", ["show", "check", "solve"])
def test_an_unknown_id_suggests_near_ones(cli, task, command):
    assert f"Did you mean {task.id}" in cli(command, task.id.replace("starter", "stater")).error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show rail", "rail is a world"),
        ("tasks rial", "Choose from: rail, port"),
        ("tasks rail --split test", "Unknown split 'test'"),
        ("tasks rail --split starter --tier real", "no task in split starter and tier real"),
        ("tasks --table", "Name a world"),
        ("check ID", "Give a plan file"),
        ("check ID absent.json", "absent.json: No such file"),
        ("check ID plan.json --policy greedy", "not both"),
        ("check ID --policy best", "Choose from: optimum"),
        ("show ID --policy greedy", "add --svg"),
        ("solve ID --seconds -1", "0 seconds or more"),
        ("show ID --pack absent.gz", "absent.gz"),
    ],
)
def test_a_mistake_is_one_clear_line(cli, rail_task, words, message):
    assert message in cli(*words.replace("ID", rail_task.id).split()).error


def test_the_commands_take_published_tasks(cli, shared, rail_cases):
    task, path = next(iter(rail_cases)), shared / "cases" / "rail.jsonl.gz"
    checked = cli("check", task.id, "--policy", "optimum", "--pack", path, "--json").json
    assert (checked["cost"], checked["reward"]) == (task.reference.optimal_cost, 1.0)


def test_show_generates_a_task_that_its_id_names_again(cli):
    shown = cli("show", "port", "--level", 0, "--seed", 7)
    task = replan.generate("port", 0, 7)
    assert (shown.out, shown.err) == (f"{replan.Episode(task).prompt}\n", f"This is {task.id}.\n")
    assert cli("show", task.id).out == shown.out


@pytest.mark.parametrize("world", ["rail", "port", "network"])
def test_listing_parses_no_task_and_says_what_parsing_would(cli, world, monkeypatch):
    pack = replan.load_pack(world)
    tasks = [pack[task_id].public for task_id in pack.ids("eval")]
    monkeypatch.setattr(pack.world, "task_type", None)
    assert [(row["size"], row["group"]) for row in cli("tasks", world, "--split", "eval", "--json").json] == [
        (pack.world.size(task), pack.world.group(task)) for task in tasks
    ]


ODD_NAME = "\x1b[2J[red]\u8239\x9b\u202e"


@pytest.fixture
def odd_pack(tmp_path, rail_task):
    public = msgspec.structs.replace(
        rail_task.public, task_id=ODD_NAME, difficulty=ODD_NAME, notices=(ODD_NAME,)
    )
    write_pack(
        tmp_path / "odd.gz", rail_task.world, [replan.Task(rail_task.world, public, rail_task.reference)]
    )
    return tmp_path / "odd.gz"


@pytest.mark.parametrize(
    "words", [["tasks"], ["tasks", "--table"], ["show", ODD_NAME], ["show", ODD_NAME[:-1]]]
)
def test_a_packs_names_print_as_text(cli, odd_pack, words):
    ran = cli(*words, "--pack", odd_pack)
    assert "x1b" in ran.out + ran.err
    assert not {"\x1b", "\x9b", "\u202e"} & set(ran.out + ran.err)


def test_a_terminal_that_is_not_utf_8_gets_escapes_and_the_same_json(odd_pack):
    def printed(*words):
        command = [sys.executable, "-m", "replan", "tasks", "--pack", odd_pack, *words]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}).decode(
            "ascii"
        )

    assert "[red]\\u8239" in printed()
    assert json.loads(printed("--json"))[0]["task_id"] == ODD_NAME


def test_a_plan_file_for_a_live_task_is_graded_only_when_it_is_called_hindsight(cli):
    task = replan.load_pack("port").pick(split="live", index=0)
    Path("plan.json").write_text(json.dumps(task.reference.optimal_plan))
    assert "--hindsight" in cli("check", task.id, "plan.json").error
    assert "--hindsight" in cli("show", task.id, "--plan", "plan.json", "--svg", "a.svg").error
    assert cli("check", task.id, "plan.json", "--hindsight", "--json").json["reward"] == 1
    assert cli("check", task.id, "--policy", "optimum", "--json").json["reward"] == 1

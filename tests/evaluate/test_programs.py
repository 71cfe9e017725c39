"""A program as the player: in memory, and as a run."""

import json
from pathlib import Path

import pytest

import replan
from benchmarks.programs import program
from replan.sandbox import runtime
from replan.tasks.pack_file import write_pack
from tests.refusals import refused
from tests.reward.test_dead_ends import LINGERING, trap

EXAMPLE = (Path(__file__).parents[2] / "examples" / "program.py").read_text()
PORT = replan.load_pack("port")
TASK = PORT.pick(split="eval", index=0)
GREEDY = replan.policy(TASK, "greedy")
POOR = replan.grade(TASK, GREEDY).reward

WAIT = """
import time
def wait(until):
    while time.perf_counter() - began < until:
        sum(range(2000))
began = time.perf_counter()
"""
# Nothing by 0.1 s, a poor plan by 0.3 s, and then the best.
IMPROVING = f"""{WAIT}
wait(0.11)
propose({GREEDY})
wait(0.31)
propose({TASK.reference.optimal_plan})
print("improved")
"""

# Berths the ships that are left one at a time, after all trouble.
QUEUE = """
def queue():
    past, rules = task["past"], task["rules"]
    ends = [it["end"] for it in [*task["blocks"], *rules["no_moves"], *rules["crane_outages"]]]
    done = {it["ship"] for it in past["berthed"]}
    hour = max([past["now"], *ends, *(it["arrival"] for it in task["ships"])]) + 1
    left = [it["id"] for it in task["ships"] if it["id"] not in done]
    section = task["first_section"]
    return [{"ship": it, "berth_hour": hour + 200 * n, "section": section} for n, it in enumerate(left)]
"""


def tried(code, **options):
    return replan.run_program("port", code, task=TASK.id, **options)


def test_a_run_reports_the_plan_that_stood_at_each_budget_and_is_read_without_running(cli, monkeypatch):
    Path("mine.py").write_text(IMPROVING)
    command = ["eval", "port", "--program", "mine.py", "--code-seconds", 1, "--task", TASK.id, "--json"]
    first = cli(*command).json
    assert 0 < POOR < 1
    assert [tuple(it.values()) for it in first["by_budget"]] == [(0.1, 0), (0.3, POOR), (1, 1)]

    monkeypatch.setattr("replan.sandbox.run", lambda _: pytest.fail("A program was run."))
    Path("mine.py").write_bytes(b"\xef\xbb\xbf" + IMPROVING.replace("\n", "\r\n").encode())
    assert cli(*command).json["reused"] == 1
    assert ["Reward", "0.000", f"{POOR:.3f}", "1.000"] in map(
        str.split, cli("report", first["run"]).out.split("\n")
    )
    assert [it.mean_reward for it in replan.load_run(first["run"], "optimal").summary().by_budget] == [
        0,
        0,
        1,
    ]
    run = replan.load_run(first["run"])
    [(ran, submit)] = [log.calls for log in run]
    assert (run.header.program, run.header.sandbox, run.header.options.code) == (IMPROVING, runtime(), True)
    assert "improved" in ran.answer
    assert json.loads(submit.plan) == TASK.reference.optimal_plan


def test_a_changed_program_is_another_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = []
    for plan in GREEDY, TASK.reference.optimal_plan:
        Path("mine.py").write_text(f"propose({plan})")
        runs.append(replan.run_eval("port", program="mine.py", task=TASK.id, style="arena"))
    assert [run.summary().mean_reward for run in runs] == [POOR, 1]
    with refused("other_run"):
        replan.run_eval("port", program="mine.py", task=TASK.id, style="arena", out=runs[0].folder)


def test_a_run_says_that_its_program_failed_and_pays_nothing_for_no_plan(tmp_path):
    (tmp_path / "mine.py").write_text("task['trains']")
    run = replan.run_eval("rail", program=tmp_path / "mine.py", limit=1, out=tmp_path / "run")
    summary = run.summary()
    assert (summary.complete, summary.mean_reward, summary.unsubmitted) == (True, 0, 1)
    assert summary.warnings == ["The program ended early: error (1 episode)."]
    assert "KeyError" in next(iter(run)).calls[0].answer


@pytest.mark.parametrize(("then", "end"), [("1 / 0", "error"), ("while True: pass", "out_of_seconds")])
def test_the_last_proposal_is_submitted_however_the_program_ends(then, end):
    result = tried(f"propose([])\npropose({GREEDY})\nprint('so far')\n{then}", code_seconds=0.05)
    [task] = result.tasks
    assert (result.mean_reward, result.by_budget, task.end, task.grade.legal) == (POOR, {}, end, True)
    assert "so far" in task.output


def test_the_function_takes_a_reward_and_the_budgets_as_far_as_the_seconds_go():
    result = tried(f"propose({GREEDY})", code_seconds=5, reward=lambda grade: 0.5 * grade.legal)
    assert result.by_budget == {0.1: 0.5, 0.3: 0.5, 1: 0.5, 3: 0.5}


def test_a_dead_end_is_in_no_mean_of_the_function_or_of_a_run(tmp_path):
    task, code = trap(), f"propose({LINGERING})"
    write_pack(tmp_path / "trap.jsonl.gz", task.world, [task])
    (tmp_path / "mine.py").write_text(code)
    options = {"pack": tmp_path / "trap.jsonl.gz", "code_seconds": 0.1}
    result = replan.run_program("rail", code, **options)
    assert (result.tasks[0].reward, result.mean_reward, result.by_budget) == (None, None, {0.1: None})
    run = replan.run_eval("rail", program=tmp_path / "mine.py", out=tmp_path / "run", **options)
    assert (run.summary().dead_ends, run.summary().mean_reward) == (1, None)


@pytest.mark.slow
def test_on_a_live_task_each_budget_plays_on_from_its_own_past(tmp_path):
    """The late plan berths nobody before the news, so the good plan's later commits would leave ships out."""
    task = PORT.pick(split="live", index=0)
    good = f"commits = {task.reference.replanner}\ntimes = {[0, *(it.at for it in task.news)]}\n"
    good += "propose(commits[times.index(max(0, task['past']['now']))])"
    late = f"{QUEUE}\npropose(queue())\n"
    (tmp_path / "both.py").write_text(both := f"{WAIT}{late}wait(0.11)\n{good}")
    options = {"task": task.id, "code_seconds": 0.3, "reward": "dense"}
    alone = [replan.run_program("port", code, **options).tasks[0] for code in (late, good)]
    assert all(it.grade.legal for it in alone)
    assert alone[0].reward < alone[1].reward
    assert replan.run_program("port", both, **options).by_budget == {
        0.1: alone[0].reward,
        0.3: alone[1].reward,
    }
    run = replan.run_eval("port", program=tmp_path / "both.py", out=tmp_path / "run", **options)
    assert [it.mean_reward for it in run.summary().by_budget] == [it.reward for it in alone]


@pytest.mark.slow
@pytest.mark.parametrize("split", ["eval", "live"])
def test_the_example_is_legal_and_gains_from_its_seconds(split):
    result = replan.run_program("port", EXAMPLE, split=split, limit=2, code_seconds=0.3)
    assert all(task.grade.legal for task in result.tasks)
    assert split == "live" or result.by_budget[0.1] < result.by_budget[0.3]


@pytest.mark.slow
@pytest.mark.parametrize("world", ["rail", "port", "network"])
def test_the_benchmarks_programs_read_the_task_as_it_is(world, shared, tmp_path):
    result = replan.run_program(world, program(world, tmp_path).read_text(), limit=1, code_seconds=0.3)
    assert result.tasks[0].grade.legal


def test_a_stored_run_of_a_program_opens_whole():
    run = replan.load_run(Path(__file__).parent / "run-of-a-program")
    assert "propose" in run.header.program
    assert [(it.seconds, it.mean_reward) for it in run.summary().by_budget] == [(0.1, 0), (0.3, 1)]


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("clashing_options", {"model": "greedy"}),
        ("clashing_options", {"program": None}),
        ("clashing_options", {"code": False}),
        ("unreadable", {"program": "absent.py"}),
        ("no_program", {"program": "empty.py"}),
        ("too_large", {"program": "huge.py"}),
    ],
)
def test_a_bad_choice_of_program_is_refused_before_a_run_is_made(code, given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in ("fine.py", "pass"), ("empty.py", "\n"), ("huge.py", "#" * 600_000):
        Path(name).write_text(text)
    with refused(code):
        replan.run_eval("port", **{"program": "fine.py"} | given)
    assert not Path("runs").exists()


def test_the_function_takes_source_and_only_options_that_it_knows():
    with refused("wrong_type"):
        tried(Path("mine.py"))
    with refused("no_program"):
        tried("```python\n```")
    with pytest.raises(replan.ReplanError, match="split"):
        tried("pass", splits="train")

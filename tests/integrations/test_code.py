"""Code play in TRL, in verl's rows and in conversations. with_torch.py and with_verl.py run the trainers."""

import asyncio
import inspect
import json
from pathlib import Path

import pytest

import replan
from replan.integrations.trl import environment_factory, task_rows
from replan.integrations.verl import compute_score
from replan.sandbox import machine
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import Say, standing_in
from tests.refusals import refused


@pytest.fixture(scope="module")
def task():
    return replan.load_pack("port").pick(split="starter", index=0)


@pytest.fixture(scope="module")
def program(task):
    return f"print(6 * 7)\npropose({task.reference.optimal_plan!r})"


def started(task, **options):
    environment = environment_factory("port", code=True, **options)()
    environment.reset(task_id=task.id)
    return environment


def rows(name="rows.jsonl"):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_trl_offers_run_python_and_answers_as_an_episode_does(task, program):
    environment, episode = started(task, code_seconds=2), replan.Episode(task, code=True, code_seconds=2)
    public = {name for name, _ in inspect.getmembers(type(environment), inspect.isfunction) if name[0] != "_"}
    assert public - {"reset", "get_reward"} == {
        it["function"]["name"] for it in replan.tools("port", code=True)
    }
    assert environment.run_python(script=program) == episode.step("run_python", {"script": program}).text
    assert environment.run_python(program) == episode.run_python(program).text
    environment.submit_plan(plan="proposed")
    assert environment.get_reward() == 1


def test_parallel_tools_keep_the_order_of_a_reply(task, program):
    environment = started(task, parallel=True)

    async def reply():
        await asyncio.gather(environment.run_python(code=program), environment.submit_plan(plan="proposed"))

    asyncio.run(reply())
    assert environment.get_reward() == 1
    with refused("no_code"):
        environment_factory("port", parallel=True)


def test_a_rollout_is_counted_again_without_running_its_program_again(task, program, monkeypatch):
    environment = started(task, reward=lambda grade: 5)
    environment.run_python(program)
    environment.submit_plan("proposed")
    monkeypatch.setattr(machine, "run", None)
    calls = [("solve", {}), ("run_python", {"code": program}), ("submit_plan", {"plan": "proposed"})]
    said = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    environment._recount([{"tool_calls": said}], cut_off=False)
    assert (environment.episode.calls_used, environment.get_reward(), environment._mastery()) == (3, 5, 1)


@pytest.mark.parametrize(
    ("of_rows", "of_factory"),
    [({"code": True}, {}), ({}, {"code": True}), ({"code": True}, {"code": True, "code_seconds": 1})],
)
def test_rows_and_environments_must_agree_on_code(of_rows, of_factory):
    [row] = task_rows("port/starter", 1, **of_rows)
    assert environment_factory("port", **of_rows)().reset(**row) is None
    with refused("other_prompt"):
        environment_factory("port", **of_factory)().reset(**row)


def test_an_exported_episode_carries_its_seconds(cli, task):  # noqa: F811
    cli("export", "port", "--task", task.id, "--episodes", "rows.jsonl", "--code", "--code-seconds", 2)
    [row] = rows()
    assert row["prompt"][0]["content"] == replan.Episode(task, code=True, code_seconds=2).prompt
    assert row["extra_info"].items() >= {"code": True, "code_seconds": 2}.items()


def test_a_single_reply_with_code_is_paid_for_what_its_program_last_proposed(cli, task, program):  # noqa: F811
    cli("export", "port", "--task", task.id, "--prompts", "rows.jsonl", "--code", "--code-seconds", 0.02)
    [row] = rows()
    assert "its 0.02 seconds" in row["prompt"][0]["content"]
    for reply, reward in [
        (f"So:\n```python\n{program}\nwhile True: pass\n```", 1),
        (f"```python\nfor _ in range(10**7): pass\n{program}\n```", 0),
        (f"```python\n{program}", 0),
        (f"<think>```python\n{program}\n```", 0),
        (f"```json\n{json.dumps(task.reference.optimal_plan)}\n```", 0),
    ]:
        assert compute_score(row["data_source"], reply, task.id, row["extra_info"]) == reward


@pytest.mark.parametrize("style", ["tools", "arena"])
def test_a_runs_conversation_has_its_programs_and_runs_none(cli, task, program, style, monkeypatch):  # noqa: F811
    calls = [("run_python", {"code": it}) for it in ("1 / 0", program, "while True: pass", "propose([])")]
    calls += [(tool, {"plan": "proposed"}) for tool in ("check_plan", "submit_plan")]
    with standing_in() as model:
        model.script = [
            Say(calls=[(tool, given)]) if style == "tools" else Say(json.dumps({"tool": tool, **given}))
            for tool, given in calls
        ]
        flags = ["--task", task.id, "--style", style, "--code", "--code-seconds", 0.02, "--out", "run"]
        assert cli("eval", "port", *model.flags(), *flags, "--json").json["mean_reward"] == 1
    monkeypatch.setattr(machine, "run", None)
    cli("export", "port", "--sft", "rows.jsonl", "--from-run", "run", "--min-reward", 1)
    [row], [log] = rows(), replan.load_run("run")
    replies, answers = row["messages"][1::2], row["messages"][2::2]
    assert [it["content"] for it in answers[:5]] == [call.answer for call in log.calls[:5]]
    if style == "tools":
        assert [tuple(it["tool_calls"][0]["function"].values()) for it in replies[:6]] == calls
        assert row["tools"] == replan.tools("port", code=True)


def test_a_warm_start_with_code_writes_its_plan_as_the_tools_ask(cli, task):  # noqa: F811
    cli("export", "port", "--task", task.id, "--sft", "rows.jsonl", "--code")
    [call] = rows()[0]["messages"][1]["tool_calls"]
    assert json.loads(call["function"]["arguments"]["plan"]) == task.reference.optimal_plan

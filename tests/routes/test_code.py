"""A model plays with code through `eval` and Inspect, and what is stored is read without running it."""

import json

import pytest

import replan
from replan.evaluate.render.transcript import transcript
from replan.sandbox import runtime
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import Raw, Say, calling, standing_in

TASK = replan.load_pack("port").pick(split="starter", index=0)
PLAN = replan.policy(TASK, "greedy")
CODE = f"print('ships:', len(task['ships']))\npropose({PLAN!r})"
PRINTED = f"ships: {len(TASK.public.ships)}"
ASKED = "eval", "port", "--split", "starter", "--task", TASK.id, "--out", "run", "--json"


# A chart of dots takes a tokeniser few tokens, so these counts are honest.
CHART = {"code": "print('.' * 2000)"}
TOKENS = len(replan.Episode(TASK, code=True).prompt) // 5 + 1


def moves():
    return [Say(calls=[("run_python", {"code": CODE})]), calling("submit_plan", "proposed")]


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic"])
def test_eval_offers_the_tool_and_keeps_the_plan_out_of_the_context(cli, provider):  # noqa: F811
    with standing_in() as model:
        model.script = moves()
        summary = cli(*ASKED, *model.flags(provider), "--code", "--code-seconds", "2").json
    assert summary["mean_reward"] == pytest.approx(replan.grade(TASK, PLAN).reward, abs=1e-4)
    first, second = model.requests
    assert first.prompt == replan.Episode(TASK, code=True, code_seconds=2).prompt
    assert "run_python" in json.dumps(first.body["tools"])
    answer = json.dumps(second.messages[-1])
    assert (PRINTED in answer, "berth" in answer) == (True, False)


def test_a_run_stores_the_code_its_output_and_the_plans_and_never_runs_them_again(cli, monkeypatch):  # noqa: F811
    with standing_in() as model:
        model.script = moves()
        cli(*ASKED, *model.flags(), "--code")
        assert "code" in cli(*ASKED, *model.flags()).error
    monkeypatch.setattr("replan.episode.programs.Programs.run", None)
    run = replan.load_run("run", "optimal")
    ran, submitted = next(iter(run)).calls
    assert (ran.code, PRINTED in ran.answer, run.header.sandbox) == (CODE, True, runtime())
    assert (json.loads(ran.plan), json.loads(submitted.plan), submitted.proposed) == (PLAN, PLAN, True)
    assert run.rows()[0]["cost"] == replan.grade(TASK, PLAN).cost
    assert transcript(run, TASK.id, 0, shared=False).log.calls[0].code == CODE
    cli("report", "run")
    cli("board", "run")


def test_output_that_takes_few_tokens_does_not_pass_for_a_shortened_prompt(cli):  # noqa: F811
    def saying(action, tokens):
        choice = {"message": {"content": json.dumps(action)}, "finish_reason": "stop"}
        return Raw({"choices": [choice], "usage": {"prompt_tokens": tokens}})

    with standing_in() as model:
        model.script = [
            saying({"tool": "run_python", **CHART}, TOKENS + 50),
            saying({"tool": "submit_plan", "plan": PLAN}, TOKENS + 150),
        ]
        summary = cli(*ASKED, *model.flags(), "--code", "--style", "arena").json
    assert summary["mean_reward"] == pytest.approx(replan.grade(TASK, PLAN).reward, abs=1e-4)


@pytest.mark.slow
def test_inspect(tmp_path, monkeypatch):
    from inspect_ai import eval as evaluate
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    calls = [("run_python", {"code": CODE}), ("run_python", CHART), ("submit_plan", {"plan": "proposed"})]
    outputs = [ModelOutput.for_tool_call("mockllm/model", *call) for call in calls]
    for turn, output in enumerate(outputs):
        output.usage = ModelUsage(input_tokens=TOKENS + 100 * turn)
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    options = {"model": model, "log_dir": str(tmp_path), "log_realtime": False, "display": "none"}
    asked = {"split": "starter", "code": True}
    [log] = evaluate("replan/port", task_args=asked, sample_id=TASK.id, **options)
    assert log.samples[0].scores["episode_reward"].value == replan.grade(TASK, PLAN).reward
    assert PRINTED in log.samples[0].messages[2].text

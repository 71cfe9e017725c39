"""Code in an episode: the tool, the seconds and the proposal."""

import json

import jsonschema
import pytest

import replan
from replan.episode.tools import TOOL_HELP
from tests.refusals import refused
from tests.tokens import count_tokens

SPIN = "while True: pass"


@pytest.fixture(scope="module")
def task():
    return replan.load_pack("port").pick(split="starter", index=0)


@pytest.fixture(scope="module")
def live():
    return replan.load_pack("port").pick(split="live", index=0)


def proposing(plan):
    return f"propose({plan!r})"


def ran(episode, code):
    return json.loads(episode.run_python(code).text)


def test_a_proposal_is_checked_and_submitted_by_name_and_earns_what_its_plan_does(task):
    plan = replan.policy(task, "greedy")
    episode, plain = replan.Episode(task, code=True), replan.Episode(task)
    plain.get_situation()
    answer = ran(episode, f"print(len(task['ships']))\n{proposing(plan)}")
    assert (answer["output"].strip(), answer["proposed"]) == (str(len(task.public.ships)), True)
    assert (answer["checks_left"], answer["calls_left"]) == (10, 23)
    assert episode.check("proposed") == plain.check(plan)
    assert episode.step("submit_plan", '{"plan": "proposed"}') == plain.submit(plan)
    assert [json.loads(turn.plan) for turn in episode.history] == [plan] * 3
    assert [(turn.judged, turn.proposed) for turn in episode.history] == [(0, 0), (1, 1), (1, 1)]


def test_a_program_is_told_nothing_of_its_proposal(task):
    best, none = (
        ran(replan.Episode(task, code=True), proposing(plan)) for plan in (task.reference.optimal_plan, [])
    )
    assert {key for key in best if best[key] != none[key]} <= {"seconds_used", "seconds_left"}


@pytest.mark.parametrize(
    "name", ["proposed", '"proposed"', " Proposed\r\n", ["proposed"], {"plan": "proposed"}]
)
def test_a_submit_before_any_proposal_does_not_end_the_episode(task, name):
    episode = replan.Episode(task, code=True)
    steps = [episode.check(name), episode.submit(name)]
    assert [(step.refused, step.done) for step in steps] == [("malformed", False)] * 2
    assert (episode.checks_left, episode.calls_left) == (10, 22)


@pytest.mark.parametrize("later", ["print(1)", "1 / 0", "def broken(:", SPIN])
def test_the_last_proposal_stands_whatever_comes_after_it(task, later):
    episode = replan.Episode(task, code=True, code_seconds=0.02)
    episode.run_python(f"propose([])\n{proposing(task.reference.optimal_plan)}")
    assert not ran(episode, later)["proposed"]
    assert episode.submit("proposed").reward == 1


def test_programs_share_the_seconds(task):
    episode = replan.Episode(task, code=True, code_seconds=0.02)
    first = ran(episode, "while seconds_left() > 0.01: pass")
    second = ran(episode, f"print(round(seconds_left(), 2))\n{SPIN}")
    assert (first["end"], first["seconds_used"]) == ("done", 0.01)
    assert (second["output"][:4], second["end"], second["seconds_left"]) == ("0.01", "out_of_seconds", 0)
    assert "No seconds are left" in ran(episode, "print(1)")["error"]
    assert not episode.done


def test_a_program_that_is_the_last_call_ends_the_episode_unpaid(task):
    episode = replan.Episode(task, code=True, max_calls=1)
    step = episode.run_python(proposing(task.reference.optimal_plan))
    assert (step.done, step.reward, episode.end_reason) == (True, 0, "tool_call_limit")


def test_a_sandbox_that_fails_costs_the_player_nothing(task):
    def lost(program):
        raise OSError

    episode = replan.Episode(task, code=True, sandbox=lost)
    with pytest.raises(OSError):  # noqa: PT011
        episode.run_python("print(1)")
    assert (episode.calls_left, episode.seconds_left, episode.history) == (24, 10, [])


def test_each_stage_has_its_own_seconds_and_shows_only_what_is_known(live):
    given = []

    def sandbox(program):
        given.append(program)
        return replan.sandbox.run(program)

    episode = replan.Episode(live, code=True, code_seconds=0.01, sandbox=sandbox)
    for plan in live.reference.replanner:
        episode.run_python(f"{proposing(plan)}\n{SPIN}")
        episode.submit("proposed")
    assert episode.grade.legal
    assert [it.seconds for it in given] == [0.01] * (len(live.news) + 1)
    known = [live.world.task_json(stage.public) for stage in episode.stages]
    assert [json.loads(it.task) for it in given] == known
    assert len({it.task for it in given}) == len(given)
    assert not any(live.id.encode() in it.task for it in given)


def test_the_arena_style(task):
    episode = replan.Episode(task, style="arena", code=True)
    example = next(line for line in episode.prompt.splitlines() if line.startswith('{"tool":"run_python"'))
    assert "'ships'" in episode.reply(example).text
    code = proposing(task.reference.optimal_plan)
    assert "proposed a plan" in episode.reply(json.dumps({"tool": "run_python", "code": code})).text
    assert episode.reply('{"tool": "submit_plan", "plan": "proposed"}').reward == 1


@pytest.mark.parametrize(
    "code", ["```python \nprint(6 * 7)\n```", "\ufeffx = 6\r\nprint(x * 7) # \ud800\r\n"]
)
def test_a_program_as_models_and_editors_write_it(task, code):
    assert ran(replan.Episode(task, code=True), code)["output"].strip() == "42"


@pytest.mark.parametrize(
    "arguments", [None, {"code": " "}, {"code": "```\n```"}, {"code": 7}, {"source": "1"}, "print(1)"]
)
def test_a_call_with_no_program_costs_a_call_and_no_seconds(task, arguments):
    episode = replan.Episode(task, code=True)
    step = episode.step("run_python", arguments)
    assert (step.refused, "needs a program" in step.text) == ("malformed", True)
    assert (episode.calls_left, episode.seconds_left) == (23, 10)


@pytest.mark.parametrize("style", ["tools", "arena"])
@pytest.mark.parametrize("text", ["'x'", "'1 '", "'\\x01'", "'\\U0001f682'", "'\\ud800'", "'\"'"])
def test_a_flood_of_output_is_bounded_as_a_check_is(task, style, text):
    answer = replan.Episode(task, style=style, code=True).run_python(f"print({text} * 100_000)").text
    assert len(answer.encode()) <= 10_000
    assert count_tokens(answer) <= 3_000


def test_without_code_nothing_changes(task):
    episode = replan.Episode(task)
    assert "run_python" not in episode.prompt + json.dumps(replan.tools(task))
    assert episode.run_python("print(1)").refused == "unknown_tool"
    assert (episode.submit("proposed").done, episode.reward) == (True, 0)


def test_the_prompt_adds_the_budget_and_the_schema(task):
    plain, prompt = replan.Episode(task), replan.Episode(task, code=True, code_seconds=2.5).prompt
    parts = plain.instructions, plain.situation, "2.5 seconds", task.world.schema_text(task.public)
    assert all(part in prompt for part in parts)


@pytest.mark.parametrize("form", ["plain", "list", "text", "either"])
def test_every_schema_lets_a_model_ask_for_the_proposal(form):
    tools = {it["function"]["name"]: it["function"] for it in replan.tools("network", form, code=True)}
    assert tools.keys() == TOOL_HELP.keys() - {"finish"}
    jsonschema.validate({"plan": "proposed"}, tools["submit_plan"]["parameters"])
    jsonschema.validate({"code": "print(1)"}, tools["run_python"]["parameters"])


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), 10**400, True, "3", None])
def test_bad_seconds_are_refused(task, seconds):
    with refused("out_of_range"):
        replan.Episode(task, code=True, code_seconds=seconds)


def test_seconds_without_code_are_refused(task):
    with refused("no_code"):
        replan.Episode(task, code_seconds=3)
    with refused("wrong_type"):
        replan.Episode(task, code="false")

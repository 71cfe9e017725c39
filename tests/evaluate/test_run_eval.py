"""`replan.run_eval`, and the options that say what is asked: wordings, a system prompt, a reward."""

import asyncio
from statistics import fmean

import pytest

import replan
from tests.evaluate.stand_in import calling
from tests.refusals import refused


def test_the_function_plays_what_the_command_does_even_inside_an_event_loop(cli, out):
    seen = []

    async def notebook():
        return replan.run_eval(
            "port", "greedy", limit=3, out=out, on_episode=lambda _, *counts: seen.append(counts)
        )

    summary = asyncio.run(notebook()).summary()
    assert seen == [(1, 3), (2, 3), (3, 3)]
    assert (
        cli("eval", "port", "--model", "greedy", "--limit", 3, "--json").json["mean_reward"]
        == summary.mean_reward
    )


def test_the_optimal_reward_and_a_function_of_the_grade(play, task, out):
    script = [
        calling("submit_plan", plan)
        for plan in (task.reference.optimal_plan, replan.policy(task, "one-by-one"), [])
    ]
    assert play(script, "--rollouts", 3, "--reward", "optimal").json["mean_reward"] == pytest.approx(1 / 3)
    own = replan.load_run(out, lambda grade: 2 if grade.legal else -1)
    assert ([row["reward"] for row in own.rows()], own.summary().regraded) == ([2, 2, -1], 0)


def test_an_own_reward_outside_0_and_1_lies_in_its_interval(out):
    summary = replan.run_eval("port", "greedy", limit=6, out=out, reward=lambda grade: -grade.cost).summary()
    assert summary.interval.low < summary.mean_reward < summary.interval.high < 0


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"world": ["port"]}, "unknown_name"),
        ({"model": 7}, "wrong_type"),
        ({"model": None}, "clashing_options"),
        ({"pack": 3}, "wrong_type"),
        ({"band": 0.5}, "out_of_range"),
        ({"temprature": 1}, "unknown_name"),
        ({"temperature": "hot"}, "out_of_range"),
        ({"provider": "mine"}, "unknown_name"),
        ({"wording": "verse"}, "unknown_name"),
        ({"system": ["Be brief."]}, "wrong_type"),
        ({"system": "\udcff"}, "wrong_type"),
        ({"extra": {"key": object()}}, "wrong_type"),
        ({"tasks": ["an-id"]}, "wrong_type"),
        ({"band": (0.8, 0.2)}, "out_of_range"),
        ({"fresh": True, "resume": True}, "clashing_options"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(out, options, code):
    with refused(code):
        replan.run_eval(**{"world": "port", "model": "greedy", "out": out} | options)
    assert not out.exists()


def test_a_system_prompt_is_sent_and_told_apart_on_the_board(cli, stand_in, task):
    stand_in.script = lambda _: calling("submit_plan", [])
    for name in "ab":
        system = f"{'You plan a quay. ' * 9}{name}"
        cli(
            "eval",
            "port",
            *stand_in.flags(),
            "--task",
            task.id,
            "--system",
            system,
            "--name",
            name,
            "--out",
            name,
        )
        assert stand_in.requests[-1].messages[0] == {"role": "system", "content": system}
    assert "differ in system" in cli("board", "a", "b").out


def test_wordings_are_recorded_and_set_side_by_side(cli):
    usual, mixed = (
        replan.run_eval("port", "greedy", tier="starter", limit=limit, wording=wording, out=wording)
        for wording, limit in (("default", 6), ("mixed", 8))
    )
    for log in mixed:
        assert log.prompt == replan.Episode(mixed.pack[log.task_id], wording=log.wording).prompt
    rows = mixed.rows()
    means = {
        name: fmean(row["reward"] for row in rows if row["wording"] == name)
        for name in {row["wording"] for row in rows}
    }
    [alone] = cli("report", "mixed", "--json").json["runs"]
    assert len(means) > 1
    assert {
        it["value"]: it["mean_reward"] for it in alone["slices"] if it["facet"] == "wording"
    } == pytest.approx(means)

    first, *others = cli("report", "default", "mixed", "--json").json["wordings"]
    assert (first["wording"], first["mean_reward"]) == ("default", usual.summary().mean_reward)
    assert sum(it["tasks"] for it in others) == first["tasks"] == 6
    assert "Wordings side by side" in cli("report", "default", "mixed").out
    assert len(cli("board", "default", "mixed", "--json").json["leagues"]) == 2


def test_a_policy_of_ones_own_is_pointed_to_program(cli):
    assert "--program" in cli("eval", "port", "--model", "mine.py").error
    with pytest.raises(replan.ReplanError, match="as program"):
        replan.run_eval("port", lambda task: [])

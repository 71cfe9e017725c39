"""examples/own_loop.py, against a stand-in endpoint."""

import runpy
import sys
from pathlib import Path

import replan
from tests.evaluate.stand_in import Say, calling, standing_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_loop.py"


def test_the_loop_plays_through_bad_replies_to_the_reward(monkeypatch, capsys):
    best = replan.load_pack("port").pick(split="starter", index=0).reference.optimal_plan
    with standing_in() as endpoint:
        endpoint.script = [
            Say("Let me think."),
            Say(calls=[("check_plan", "{not JSON")]),
            calling("submit_plan", best[:1], cut_off=True),
            calling("check_plan", best),
            calling("submit_plan", best),
        ]
        monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "stand-in"])
        episode = runpy.run_path(str(EXAMPLE))["episode"]
    assert capsys.readouterr().out == "1.0\n"
    assert [turn.judged for turn in episode.history] == [False, False, False, True, True]
    assert endpoint.requests[-1].body["messages"][-1]["content"] == episode.history[-2].answer

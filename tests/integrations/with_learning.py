"""examples/learning, for a few seconds a stage. `.ci/trainers` runs this file."""

from examples.learning.__main__ import main


def test_one_command_trains_scores_and_plots(tmp_path, capsys):
    flags = "--parts port/level-0 --warm-minutes 0.3 --grpo-minutes 0.05 --lessons 100 --rows 20 --tests 10"
    results = main([*flags.split(), "--out", str(tmp_path)])
    assert min(results[stage]["steps"] for stage in ("warm start", "GRPO")) > 0
    assert {len(found) for found in results["outcomes"]["port/level-0"].values()} == {10}
    assert "| GRPO's gain |" in capsys.readouterr().out
    assert (tmp_path / "learning.png").read_bytes().startswith(b"\x89PNG")

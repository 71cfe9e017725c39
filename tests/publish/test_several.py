"""One export of several worlds and levels."""

import json
from pathlib import Path

import pytest

import replan
from replan.integrations.verl import compute_score
from tests.publish.credits import assert_credits
from tests.refusals import refused


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("worlds", [["all"], ["rail", "port", "network"], ["rail,port", "network", "rail"]])
def test_prompts_of_several_worlds_are_each_scored_in_their_own(export, tmp_path, worlds):
    report = export(*worlds, "--limit", 2, "--prompts", tmp_path / "all.jsonl")
    written = rows(tmp_path / "all.jsonl")
    assert [row["extra_info"]["index"] for row in written] == list(range(report["tasks"])) == list(range(6))
    for world, row in zip(("rail", "port", "network"), written[::2], strict=True):
        pack, task_id = replan.load_pack(world), row["reward_model"]["ground_truth"]
        reply = json.dumps(pack[task_id].reference.optimal_plan)
        assert compute_score(row["data_source"], reply, task_id, row["extra_info"]) == 1
        assert_credits(pack, row["licence"])


def test_a_list_may_mix_worlds_and_is_still_kept_from_held_out_tasks(export, tmp_path):
    rail, port = replan.load_pack("rail"), replan.load_pack("port")
    ids, listed = [port.ids("starter")[0], rail.ids("starter")[0]], tmp_path / "ids.txt"
    listed.write_text("\n".join(ids))
    export("all", "--tasks", listed, "--sft", tmp_path / "sft.jsonl")
    for pack, task_id, row in zip((port, rail), ids, rows(tmp_path / "sft.jsonl"), strict=True):
        assert row["task_id"] == task_id
        assert_credits(pack, row["licence"])
    for more, code in ((rail.ids("eval")[0], "held_out"), ("no-such-task", "unknown_name")):
        with refused(code):
            export("all", "--tasks", listed, "--task", more, "--prompts", tmp_path / "prompts.jsonl")


def test_a_world_that_lacks_the_split_is_left_out(export, tmp_path):
    export("all", "--split", "hard", "--limit", 1, "--harbor", tmp_path / "out")
    having = {world for world in ("rail", "port", "network") if "hard" in replan.load_pack(world).splits}
    assert {path.name.partition("-")[0] for path in tmp_path.glob("out/*/")} == having


@pytest.mark.slow
def test_a_count_holds_for_each_world_and_level(export, tmp_path):
    flags = ["--level", "0-1,0", "--count", 1, "--seed", 7]
    report = export("rail", "port", *flags, "--prompts", tmp_path / "levels.jsonl")
    assert report["tiers"] == {"level-0": 2, "level-1": 2}
    assert [row["reward_model"]["ground_truth"] for row in rows(tmp_path / "levels.jsonl")] == [
        replan.generate(world, level, 7).id for world in ("rail", "port") for level in (0, 1)
    ]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("rail --level 3-1 --prompts out.jsonl", "wrong_type"),
        ("rail --level 0-40 --prompts out.jsonl", "out_of_range"),
        ("rail --level 0-1 --tier storm --prompts out.jsonl", "clashing_options"),
        ("rail --count 2 --prompts out.jsonl", "clashing_options"),
        ("rail harbour --prompts out.jsonl", "unknown_name"),
        ("rail port --pack mine.jsonl --prompts out.jsonl", "clashing_options"),
        ("all --arena out --image me/replan", "clashing_options"),
        ("rail --level 0 --space out", "clashing_options"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_proven(export, tmp_path, monkeypatch, words, code):
    monkeypatch.chdir(tmp_path)
    with refused(code):
        export(*words.split())
    assert not list(tmp_path.iterdir())

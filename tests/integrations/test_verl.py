import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import replan
from replan.integrations.verl import compute_score


@pytest.fixture(scope="module", params=["rail", "port"])
def task(request):
    return replan.load_pack(request.param).pick(split="starter", index=0)


def score(task, reply, **keywords):
    source = f"replan/{task.world.name}"
    return compute_score(data_source=source, solution_str=reply, ground_truth=task.id, **keywords)


def written(task, reply):
    best = json.dumps(task.reference.optimal_plan)
    return reply.replace("BEST", best).replace("CUT", best[:-1])


@pytest.mark.parametrize(
    "reply",
    [
        "BEST",
        "```json\nBEST\n```",
        "```BEST```",
        "See rule [2].\n```\nBEST\n```\nI hope that helps [a lot].",
        "By rule [2], my plan is BEST.",
        '{"plan": BEST}',
        '```json\r\n{"plan": BEST}\r\n```',
        "A draft:\n```json\n[]\n```\nBetter:\n```json\nBEST\n```",
        "<think>```json\n[]\n``` or ```</think>BEST",
        "the template opened the thinking [] </think>\n```json\nBEST\n```",
    ],
)
def test_the_final_plan_is_found(task, reply):
    assert score(task, written(task, reply)) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot, by rule [2].",
        "CUT",
        "```json\nCUT",
        "<think>```json\nBEST\n```",
        "<think>```json\nBEST\n```</think>",
        "```json\nBEST\n```\nOr rather:\n```json\nCUT",
        "BEST or rather CUT",
        "One of [{}] and BEST",
        "The plan [] would be illegal, and I have no other.",
        "```json\nBEST\nBEST\n```",
    ],
)
def test_a_reply_that_settles_on_no_plan_scores_0(task, reply):
    assert score(task, written(task, reply)) == 0


@pytest.mark.parametrize("reply", ["[]", ' {"plan": []} ', "No change:\n```json\n[]\n```"])
def test_an_empty_plan_counts_where_it_is_the_answer(reply):
    task = replan.load_pack("rail").pick(index=0)
    assert score(task, reply) == replan.grade(task, []).reward > 0


def test_listing_several_plans_is_not_paid_for_the_best(task):
    reply = written(task, "```json\nBEST\n```\n```json\n[]\n```")
    assert score(task, reply) == replan.grade(task, []).reward < 1


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["```", "[", "]", "{", "}", "<think>", "</think>", '"', "\ud800", "1", " "])))
def test_no_reply_raises(task, pieces):
    assert 0 <= score(task, "".join(pieces)) <= replan.grade(task, []).reward


def test_a_huge_reply_scores_0(task):
    assert score(task, "[" * 2_000_000 + "]") == 0


def test_the_reward_is_the_rows_unless_the_trainer_names_one(task):
    plan = task.world.policies["greedy"](task.public)
    standard, dense = (replan.grade(task, plan, name).reward for name in ("standard", "dense"))
    assert standard != dense
    assert score(task, json.dumps(plan)) == standard
    assert score(task, json.dumps(plan), extra_info={"reward": "dense"}, other="ignored") == dense
    assert score(task, json.dumps(plan), extra_info={"reward": "dense"}, reward="standard") == standard


def test_a_row_that_cannot_be_graded_is_an_error_and_not_a_score(task):
    with pytest.raises(replan.ReplanError, match="another pack"):
        score(task, "[]", extra_info={"pack_checksum": "0" * 64})
    with pytest.raises(replan.ReplanError, match="Unknown task"):
        compute_score(f"replan/{task.world.name}", "[]", "missing")


def test_thinking_that_the_template_opened_must_be_closed(task):
    draft = written(task, "```json\nBEST\n```")
    assert score(task, draft + " but wait", thinking=True) == 0
    assert score(task, "</think>" + draft, thinking=True) == 1

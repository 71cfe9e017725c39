"""Reading a plan: generous where it is unambiguous, and never a pass or an exception for junk."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import replan
from tests.rail.lines import closure, task

CLEAN = [{"train": "4", "hold": {"A": "10:31"}, "to": "B"}]
TEXT = json.dumps(CLEAN)


@pytest.mark.parametrize(
    "plan",
    [
        TEXT,
        f"\ufeff {TEXT}\r\n",
        f"```json\n{TEXT}\n```",
        f"My plan:\n```\n{TEXT}\n```\nDone.",
        json.dumps(TEXT),
        {"plan": CLEAN},
        [{"train": 4, "hold": {"a": "10:31:00"}, "to": " bton"}],
        [{"train": 4.0, "hold": {"A": " 10:31"}, "to": "b", "from": None, "cancel": False}],
        [{"train": "4", "hold": {"A": "10:31", "B": "", "C": None}, "to": "B", "from": "", "cancel": ""}],
    ],
)
def test_unambiguous_spellings_are_the_same_plan(plan):
    assert replan.grade(task(), plan) == replan.grade(task(), CLEAN)
    assert replan.grade(task(), plan).cost == 30


@pytest.mark.parametrize(
    ("start", "written", "minute"), [(1410, "00:10", 1450), (1410, "24:10", 1450), (600, "0:10", 10)]
)
def test_a_time_is_after_midnight_only_where_the_window_shows_it(start, written, minute):
    [order] = replan.grade(task(start=start), [{"train": "4", "hold": {"A": written}}]).verdict.orders
    assert order.hold == {"A": minute}


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ("4", "must be an object"),
        ({}, '"train" is missing'),
        ({"train": "9"}, "no train '9'"),
        ({"train": True}, "whole number"),
        ({"train": 10**5000}, "out of range"),
        ({"train": float("nan")}, "whole number"),
        ({"train": float("inf")}, "out of range"),
        ({"train": "\ud800"}, "no train"),
        ({"train": "4", "wait": 3}, "unknown key 'wait'"),
        ({"train": "4", "to": "Z"}, "not a point on the route"),
        ({"train": "4", "cancel": "no"}, "true or false"),
        ({"train": "4", "hold": ["A"]}, "must be an object"),
        ({"train": "4", "hold": {"A": 1031}}, "HH:MM"),
        ({"train": "4", "hold": {"A": "10:60"}}, "HH:MM"),
        ({"train": "4", "hold": {"A": "10:31", "a": "10:32"}}, "held twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_entry_problem_is_named_and_makes_the_plan_illegal(entry, says):
    graded = replan.grade(task(), [entry])
    [problem] = graded.problems
    assert says in problem
    assert problem.isascii()
    assert (graded.legal, graded.cost, graded.reward) == (False, None, pytest.approx(0.2 * 4 / 5))


def test_of_duplicates_the_first_counts():
    graded = replan.grade(task(), [*CLEAN, {"train": 4, "cancel": True}])
    assert (graded.legal, graded.verdict.cost, len(graded.problems)) == (False, 30, 1)


def test_of_a_key_given_twice_the_last_counts():
    graded = replan.grade(task(), '[{"train": "4", "hold": {"A": "10:45", "A": "10:31"}, "to": "B"}]')
    assert graded == replan.grade(task(), CLEAN)


@pytest.mark.parametrize(
    "plan",
    [
        None,
        7,
        "",
        "null",
        "{}",
        "[1,]",
        {"train": "4"},
        "[" * 100_000,
        f"[{'9' * 5000}]",
        " " * 300_000 + "[]",
        [{}] * 2001,
        "```[]``` or ```[]```",
    ],
    ids=lambda plan: str(plan)[:12],
)
def test_an_unreadable_plan_scores_nothing(plan):
    graded = replan.grade(task(), plan)
    assert (graded.legal, graded.reward, graded.verdict, len(graded.problems)) == (False, 0.0, None, 1)


WORDS = st.sampled_from(["train", "hold", "to", "from", "cancel", "1", "2", "3", "4", "A", "B", "C", "99:59"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)
# Train 2 must be held until 10:20 here, and junk holds no such time.
BLOCKED = task(
    closures=[closure("closed", "AB", 605, 620)], moving={"fixed_to": 2, "fixed_arr": 611, "fixed_from": 600}
)


@settings(max_examples=100)
@given(
    JUNK
    | st.lists(st.fixed_dictionaries({"train": WORDS}, optional={"hold": JUNK, "to": JUNK, "from": JUNK}))
)
def test_junk_never_raises_or_passes(plan):
    for style in ("tools", "arena"):
        episode = replan.Episode(BLOCKED, style=style, reward="dense")
        assert episode.check(plan).text.encode()
        assert 0 <= episode.submit(plan).reward < 0.2

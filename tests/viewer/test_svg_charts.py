"""The charts that `replan show --svg` writes."""

from xml.etree import ElementTree

import pytest

import replan
from replan.episode.policies import baseline_names, baseline_plan
from replan.grading.grade import simulate
from tests.viewer.tiny import BEST_BERTHS, HTML, OTHER_HOLD, tiny_task


def drawn(task, plan):
    return ElementTree.fromstring(task.world.chart(task.public, simulate(task, plan)))


def marks(svg, kind):
    return [mark for mark in svg.iter() if kind in mark.get("class", "").split()]


def label(svg, text):
    [found] = [mark for mark in svg.iter() if mark.text == text and "x" in mark.attrib]
    return found


def edges(box):
    x, y, width, height = (float(box.get(key)) for key in ("x", "y", "width", "height"))
    return x, x + width, y, y + height


def test_a_rail_violation_is_drawn_where_and_when_it_happens():
    svg = drawn(tiny_task("rail"), [])
    [violation] = marks(svg, "violation")
    at_15, at_20 = (float(label(svg, time).get("x")) for time in ("08:15", "08:20"))
    bury, cray = (float(label(svg, name).get("y")) - 4 for name in ("<i>Bury</i> B", "Cray C"))
    assert edges(violation) == pytest.approx((at_15, at_20 + (at_20 - at_15) / 5, bury, cray), abs=0.3)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ([], {"run": 2, "hold": 0, "turn": 0, "dropped": 0}),
        (OTHER_HOLD, {"run": 2, "hold": 1, "turn": 0, "dropped": 0, "violation": 0}),
        ([{"train": "101", "to": "B"}], {"run": 2, "hold": 0, "turn": 1, "dropped": 1}),
        ([{"train": "101", "cancel": True}], {"run": 1, "hold": 0, "turn": 0, "dropped": 1}),
    ],
)
def test_orders_are_marked(plan, expected):
    svg = drawn(tiny_task("rail"), plan)
    assert {kind: len(marks(svg, kind)) for kind in expected} == expected


def test_an_overlap_is_drawn_over_the_hours_and_sections_that_two_ships_share():
    svg = drawn(tiny_task("port"), [BEST_BERTHS[0], BEST_BERTHS[1] | {"berth_hour": 4}])
    first, second = map(edges, marks(svg, "ship"))
    [violation] = marks(svg, "violation")
    assert edges(violation) == pytest.approx((second[0], first[1], second[2], first[3]), abs=0.3)


@pytest.mark.parametrize(
    ("world", "plan"),
    [
        ("rail", [{"train": "101", "hold": {"A": "99:59"}}, {"train": HTML}]),
        ("port", [{"ship": 0, "berth_hour": 10**14, "section": -(10**14)}, BEST_BERTHS[1], {"ship": HTML}]),
    ],
)
def test_an_absurd_plan_and_html_make_a_small_document_of_plain_text(world, plan):
    svg = drawn(tiny_task(world), plan)
    assert HTML in "".join(svg.itertext())
    assert not [mark for mark in svg.iter() if mark.tag.endswith("img")]
    assert len(ElementTree.tostring(svg)) < 20_000


@pytest.mark.parametrize("world", ["rail", "port", "network"])
def test_every_violation_of_every_named_plan_is_drawn(world):
    pack = replan.load_pack(world)
    for split in pack.counts:
        task = pack.pick(split=split, index=0)
        for name in set(baseline_names(task.world)) - {"search"}:
            plan = baseline_plan(task, name)
            assert len(marks(drawn(task, plan), "violation")) == len(simulate(task, plan).violations)

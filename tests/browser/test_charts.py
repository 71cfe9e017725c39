"""The charts draw only what is so, lose nothing of a plan, and do what the hand expects."""

import json
import re

import pytest
from playwright.sync_api import expect

import replan
from tests.browser.actions import (
    LAPTOP,
    button,
    departure,
    draft,
    drag,
    expect_verdict,
    json_pane,
    menu,
    middle,
    overlaps,
    tick,
    with_plan,
)
from tests.browser.fixtures import open_page
from tests.viewer.tiny import BEST_BERTHS, FIRST_HOLD, OTHER_HOLD

pytestmark = pytest.mark.slow

LATE_SET = "lwgn-2025-04-05-1730-starter-0"
BUSY_WEEK = "port-36A-2024-02-26-7d-standard-0"
STORM = "port-24B-2024-04-15-14d-storm-1"
HUB = "network-eval-level-9-37"


def test_a_ships_box_is_as_long_as_its_stay_before_any_check(page, tiny):
    def hours():
        hour = (tick(page, "12 h") - tick(page, "6 h")) / 6
        return round(page.locator("[data-id='0'] .hull").bounding_box()["width"] / hour)

    page.goto(f"{tiny}#/play/port/tiny?pick=0")
    button(page, "Check").click()
    expect_verdict(page, "Illegal")
    assert hours() == 10
    menu(page, "Cranes").select_option("3")
    assert hours() == 7
    menu(page, "Hour").fill("8")  # it finishes at 15, in a wind that lasts until 17
    assert hours() == 9


def test_after_news_no_ship_is_given_its_earlier_cost(page, tiny):
    plan = [BEST_BERTHS[0] | {"berth_hour": 9}, BEST_BERTHS[1] | {"berth_hour": 3}]
    page.goto(with_plan(f"{tiny}#/play/port/news", plan) + "&pick=1")
    button(page, "Submit").click()
    picked = page.get_by_label("Picked")
    expect(picked).to_contain_text("1 h before it arrives")
    expect(picked).not_to_contain_text("Cost")
    button(page, "Check").click()
    expect(picked).to_contain_text("Cost 0: berths too early")


def test_orders_that_the_simulator_ignored_are_not_drawn(page, tiny):
    page.goto(with_plan(f"{tiny}#/play/rail/news", FIRST_HOLD))
    button(page, "Submit").click()
    expect(menu(page, "Episode")).to_contain_text("stage 2")
    for has_left in ({"cancel": True}, {"hold": {"A": "08:30"}}):
        json_pane(page).fill(
            json.dumps([{"train": "101"} | has_left, {"train": "202", "from": "B", "to": "B"}])
        )
        expect(page.locator(".train").locator(".cancel, .hold").first).to_be_attached()  # as drafted
        button(page, "Check").click()
        expect_verdict(page, "Illegal")
        expect(page.locator(".train").locator(".turn, .cancel, .hold, .dropped")).to_have_count(0)


def test_a_drag_keeps_the_rest_of_an_entry_that_has_a_fault(page, tiny):
    order = {"train": "202", "to": "B", "hold": {"Nowhere": "08:30"}, "note": "mine"}
    page.goto(with_plan(f"{tiny}#/task/rail/tiny", [order]))
    expect(page.locator(".breaks")).to_contain_text("Left out")
    drag(page, departure(page, "202", "C").locator(".reach"), tick(page, "08:20") - tick(page, "08:10"))
    assert draft(page) == [order | {"hold": {"Nowhere": "08:30", "C": "08:25"}}]

    berthing = {"ship": 1, "berth_hour": 12, "section": 2, "cranes": 1, "note": "mine"}
    page.goto(with_plan(f"{tiny}#/task/port/tiny", [berthing]))
    expect(page.locator(".breaks")).to_contain_text("unknown key")
    drag(page, page.locator("[data-id='1'] .hull"), tick(page, "12 h") - tick(page, "6 h"))
    assert draft(page) == [berthing | {"berth_hour": 18}]


def test_a_slow_repair_is_said_to_be_late_and_overwrites_no_edit(page, tiny):
    held = []
    page.route("**/api/repair/**", lambda route: held.append(route))
    page.route("**/api/check/**", lambda route: held.append(route) if held else route.continue_())
    page.goto(f"{tiny}#/task/rail/tiny")
    button(page, "Repair it for me").click()
    json_pane(page).fill(json.dumps(OTHER_HOLD))
    expect(page.get_by_role("alert")).to_contain_text("The server has not answered")
    for route in held:
        route.continue_()
    expect(page.get_by_label("Advice")).to_contain_text("edited meanwhile")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert draft(page) == OTHER_HOLD


def test_a_copied_address_keeps_the_picked_violation_and_its_own_time(browser, page, tiny):
    page.goto(f"{tiny}#/task/rail/tiny")
    page.locator(".breaks button").click()
    menu(page, "Time").fill("500")
    expect(page).to_have_url(re.compile("t=500"))
    with open_page(browser) as other:
        other.goto(page.url)
        expect(other.locator(".violation.picked")).to_have_count(1)
        expect(other.locator(".breaks [aria-current=true]")).to_have_count(1)
        expect(other.locator(".clock")).to_have_text("08:20")


def test_keys_in_the_menu_or_after_esc_edit_nothing_and_zoom_keeps_the_ship(page, view):
    page.set_viewport_size(LAPTOP)
    page.add_init_script("Date.now = () => 0")  # so that no pause comes between two keys
    page.goto(f"{view}#/task/port/{BUSY_WEEK}")
    expect_verdict(page, "Illegal")
    before, ships = draft(page), menu(page, "Ship")
    ships.focus()
    page.keyboard.type("11")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(ships).to_have_value("13")
    assert draft(page) == before
    for part in (page.get_by_label("Picked"), page.locator(".timeline"), page.locator(".scene")):
        expect(part).to_be_in_viewport(ratio=1)

    hull = page.locator("[data-id='13'] .hull")
    hull.click()
    for _ in range(4):
        button(page, "Zoom in").click()
    assert middle(hull)[0] == pytest.approx(middle(page.locator(".ground"))[0], abs=2)
    for key in ("ArrowRight", "Escape", "ArrowRight"):
        page.keyboard.press(key)
    assert draft(page)[13]["berth_hour"] == before[13]["berth_hour"] + 1


@pytest.mark.parametrize("task", [f"rail/{LATE_SET}", f"network/{HUB}"])
def test_keys_in_the_train_menu_pick_that_train_and_edit_nothing(page, view, task):
    page.set_viewport_size(LAPTOP)
    page.add_init_script("Date.now = () => 0")
    page.goto(f"{view}#/task/{task}")
    expect_verdict(page, "Illegal")
    trains = menu(page, "Train")
    ids = trains.locator("option").evaluate_all("all => all.map(one => one.value)")
    trains.focus()
    page.keyboard.type(ids[11])
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(trains).to_have_value(ids[13])
    assert draft(page) == []
    expect(page.get_by_label("Picked")).to_be_in_viewport(ratio=1)


def test_no_notice_is_cut_off_and_the_others_are_shown_on_request(page, view):
    task = replan.load_pack("port")[STORM]
    page.set_viewport_size(LAPTOP)
    page.goto(f"{view}#/task/port/{STORM}")
    notices = page.locator(".notices li")
    expect(notices.last).to_be_in_viewport(ratio=1)
    button(page, f"Show {len(task.public.notices) - notices.count()} more").click()
    expect(notices).to_have_text(list(task.public.notices))
    expect(notices.last).to_be_in_viewport(ratio=1)


def test_the_first_dot_of_every_train_drags_from_its_edge(page, view):
    runs = [run for run in replan.load_pack("rail")[LATE_SET].public.runs if run.fixed_arr is None]
    page.goto(f"{view}#/task/rail/{LATE_SET}")
    expect_verdict(page, "Illegal")
    corner = page.locator(".chart").bounding_box()
    for run in runs:
        dots = page.locator(f"[data-id='{run.id}'] .grips").get_attribute("d")
        x, y = map(float, re.match(r"M(\S+) ([\d.]+)", dots).groups())
        page.mouse.move(corner["x"] + x - 2, corner["y"] + y)
        page.mouse.down()
        page.mouse.move(corner["x"] + x + 30, corner["y"] + y)
        page.mouse.up()
        assert [(it["train"], *it["hold"]) for it in draft(page)] == [(run.id, run.route[0])]
        button(page, "Undo").click()
        menu(page, "Train").select_option("")
        expect(page.locator(".plan")).to_have_attribute("aria-busy", "false")


def test_a_regret_covers_no_id(page, tiny):
    late = [BEST_BERTHS[0], BEST_BERTHS[1] | {"berth_hour": 7}]
    page.goto(with_plan(f"{tiny}#/task/port/tiny", late))
    button(page, "Why not optimal?").click()
    expect(page.locator(".regret").first).to_be_visible()
    assert not overlaps(page.locator(".chart").locator(".regret, .id"))


def test_a_figure_stays_on_one_line(page, tiny):
    page.goto(with_plan(f"{tiny}#/task/port/tiny", [it | {"berth_hour": 99_000} for it in BEST_BERTHS]))
    expect_verdict(page, "Illegal")
    page.add_style_tag(content=".figures { width: 180px }")  # as when a bound is a fourth figure
    assert len({figure.bounding_box()["height"] for figure in page.locator(".figures dd").all()}) == 1

"""Editing and browsing. Every test also fails on a console error or a request to another host."""

import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import replan
from tests.browser.actions import button, departure, draft, drag, expect_verdict, middle, tick
from tests.browser.fixtures import chromium_only, open_page
from tests.viewer.tiny import BEST_HOLD, HTML, OTHER_HOLD


def test_menus_keys_undo_and_the_json_pane_edit_one_rail_plan(page, tiny):
    page.goto(f"{tiny}#/task/rail/tiny")
    expect_verdict(page, "Illegal", 28)
    page.get_by_label("Train 101").focus()
    for key in ["Enter", "ArrowDown", *["Shift+ArrowRight"] * 3, "ArrowLeft"]:
        page.keyboard.press(key)
    expect_verdict(page, "Legal", 42)
    assert draft(page) == OTHER_HOLD

    page.get_by_label("To", exact=True).select_option("B")
    expect_verdict(page, "Legal", 58)
    assert draft(page) == [{"train": "101", "to": "B"}]
    expect(page.locator(".train .turn")).to_have_count(1)
    button(page, "Cancel train").click()
    expect_verdict(page, "Legal", 118)
    expect(page.locator(".train .cancel")).to_have_count(2)
    page.keyboard.press("Control+z")
    button(page, "Undo").click()
    expect_verdict(page, "Legal", 42)
    button(page, "Redo").click()
    expect_verdict(page, "Legal", 58)

    page.get_by_label("Plan as JSON").fill('[{"train": 202,')
    expect(page.get_by_label("Verdict")).to_contain_text("not valid JSON")
    page.get_by_label("Plan as JSON").fill('[{"train": 202, "hold": {"c": "8:22"}}]')
    expect_verdict(page, "Legal", 42)
    departure(page, "202", "C").press("ArrowLeft")
    expect_verdict(page, "Legal", 40)
    assert draft(page) == BEST_HOLD


def test_a_whole_drag_is_one_undo_and_ships_move_by_key(page, tiny):
    page.goto(f"{tiny}#/task/port/tiny")
    expect_verdict(page, "Illegal")
    before, ship = draft(page), page.locator("[data-id='1']")
    drag(page, ship.locator(".hull"), tick(page, "9 h") - tick(page, "3 h"), -300)
    assert draft(page)[1] == {"ship": 1, "berth_hour": 10, "section": 1, "cranes": 2}
    button(page, "Undo").click()
    assert draft(page) == before
    for key in ("Shift+ArrowRight", "ArrowLeft", "ArrowUp", "-"):
        ship.press(key)
    assert draft(page)[1] == {"ship": 1, "berth_hour": 9, "section": 2, "cranes": 1}


def test_the_url_restores_the_plan_the_time_the_zoom_and_the_selection(page, tiny):
    page.goto(f"{tiny}#/task/rail/tiny?name=optimum")
    departure(page, "202", "C").press("ArrowRight")
    whole = tick(page, "08:30") - tick(page, "08:20")
    page.get_by_label("Time", exact=True).fill("500")
    page.mouse.move(tick(page, "08:20"), middle(page.locator(".chart"))[1])
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page).to_have_url(re.compile("zoom="))
    zoomed = tick(page, "08:20"), tick(page, "08:30")
    assert zoomed[1] - zoomed[0] > 1.2 * whole
    page.reload()
    expect_verdict(page, "Legal", 42)
    expect(page.locator(".clock")).to_have_text("08:20")
    expect(page.get_by_label("Train", exact=True)).to_have_value("202")
    assert (tick(page, "08:20"), tick(page, "08:30")) == pytest.approx(zoomed, abs=1)
    drag(page, page.locator(".ground"), -40)
    assert tick(page, "08:20") == pytest.approx(zoomed[0] - 40, abs=1)
    button(page, "Play").click()
    expect(page.locator(".clock")).not_to_have_text("08:20")


def test_a_comparison_says_where_the_cost_differs(page, tiny):
    page.goto(f"{tiny}#/task/rail/tiny?plan={quote(json.dumps(OTHER_HOLD))}")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".differences tbody th")).to_have_text(["101", "202"])
    expect(page.locator(".differences .more")).to_have_text(["+14", "\N{MINUS SIGN}12", "+2"])
    expect(page.get_by_role("group", name="Train graph")).to_have_count(2)
    page.get_by_label("First plan").select_option("optimum")
    expect(page.locator(".differences .more")).to_have_text(["0"])


@pytest.mark.parametrize(("world", "thing"), [("rail", "101"), ("port", "0")])
def test_html_is_shown_as_text_and_charts_need_no_webgl(page, tiny, world, thing):
    page.goto(f"{tiny}#/tasks/{world}")
    page.get_by_role("link", name=HTML).click()
    expect(page.locator("h1")).to_contain_text(HTML)
    expect(page.locator(".notices")).to_have_text(HTML)
    expect(page.locator(".scene")).to_contain_text("needs WebGL")
    page.locator(f"[data-id='{thing}']").dispatch_event("pointerenter")
    expect(page.locator(".tooltip")).to_contain_text(HTML if world == "port" else thing)
    expect(page.locator("main img")).to_have_count(0)


def test_a_world_without_a_viewer_module_is_played_as_json(page, tiny):
    page.goto(f"{tiny}#/tasks/clinic")
    page.locator(".rows a").first.click()
    page.get_by_label("Plan", exact=True).select_option("optimum")
    expect(page.locator("[data-figure=Reward] dd")).to_have_text("1.000")
    expect(page.locator(".chart")).to_have_count(0)


def test_tasks_are_filtered_by_split_tier_and_text(page, view):
    pack = replan.load_pack("port")
    tier = pack.pick(split="eval", index=0).tier
    wanted = [task_id for task_id in pack.ids("eval", tier) if "36A" in task_id]
    page.goto(view)
    page.get_by_role("link", name="Port", exact=True).click()
    page.get_by_role("button", name="Eval").click()
    page.get_by_label("Tier").select_option(tier)
    page.get_by_label("Search").fill("port-36a")
    expect(page).to_have_url(re.compile("q=port-36a"))
    page.reload()
    assert wanted
    expect(page.locator(".rows b")).to_have_text(wanted)


def test_hovering_a_train_lights_its_sets_runs(page, view):
    task = replan.load_pack("rail").pick(split="eval", index=0)
    unit = max(task.public.units, key=lambda unit: len(unit.runs))
    page.goto(f"{view}#/task/rail/{task.id}")
    page.get_by_label(f"Train {unit.runs[0]}").dispatch_event("pointerenter")
    expect(page.locator(".train.lit")).to_have_count(len(unit.runs))
    assert set(page.locator(".train.lit").evaluate_all("all => all.map(one => one.dataset.id)")) == set(
        unit.runs
    )


def test_no_other_train_covers_a_handle_of_the_selected_one(page, view):
    task = replan.load_pack("rail").pick(split="eval", index=0)
    run = next(run for run in task.public.runs if run.fixed_arr is None)
    page.goto(f"{view}#/task/rail/{task.id}?pick={run.id}")
    expect_verdict(page, "Illegal")
    on_top = page.locator(".handle .reach").evaluate_all("""all => all.map((one) => {
      const { x, y, width, height } = one.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2).parentNode === one.parentNode;
    })""")
    assert set(on_top) == {True}


@chromium_only("touch")
def test_fingers_move_a_picked_ship_and_pinch_to_zoom(browser, tiny):
    with open_page(browser, has_touch=True) as page:
        session = page.context.new_cdp_session(page)

        def touch(*frames):
            kinds = ["touchStart", *["touchMove"] * (len(frames) - 1), "touchEnd"]
            for kind, fingers in zip(kinds, [*frames, []], strict=True):
                points = [{"id": number, "x": x, "y": y} for number, (x, y) in enumerate(fingers)]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        page.goto(f"{tiny}#/task/port/tiny?pick=1")
        expect_verdict(page, "Illegal")
        hour = (tick(page, "6 h") - tick(page, "3 h")) / 3
        x, y = middle(page.locator("[data-id='1'] .hull"))
        touch([(x, y)], [(x + 3 * hour, y)], [(x + 6 * hour, y)])
        expect(page.locator(".figures dd").first).to_have_text(
            "28"
        )  # 7 hours late, after the wind, on 4 sections
        x, y = tick(page, "9 h"), middle(page.locator(".used"))[1]
        touch(*[[(x - apart, y), (x + apart, y)] for apart in (50, 75, 100)])
        expect(page).to_have_url(re.compile("zoom="))
        assert page.locator("[data-id='0'] .hull").bounding_box()["width"] == pytest.approx(
            20 * hour, rel=0.05
        )
        expect(page.get_by_label("Ship", exact=True)).to_have_value("1")


def test_no_page_is_wider_than_a_phone(page, view):
    page.set_viewport_size({"width": 360, "height": 740})
    for world in ("rail", "port"):
        task = replan.load_pack(world).pick(split="eval", index=0)
        pages = {
            f"tasks/{world}": ".rows",
            f"task/{world}/{task.id}": ".figures",
            f"compare/{world}/{task.id}?b=optimum": ".differences",
        }
        for route, sign in pages.items():
            page.goto(f"{view}#/{route}")
            page.wait_for_selector(sign)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, route

"""The network in the viewer: its chart, its track diagram and its editor."""

import json

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from replan.core.task import Task
from replan.tasks.loading import load_pack
from replan.tasks.pack_file import write_pack
from tests.browser.actions import (
    LAPTOP,
    button,
    draft,
    drag,
    expect_verdict,
    json_pane,
    link,
    menu,
    middle,
    overlaps,
    tick,
    with_plan,
)
from tests.browser.fixtures import viewing
from tests.network.corridors import convoy, imported
from tests.network.passing_loop import BEST, passing_loop


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    loop, corridors = passing_loop(), load_pack(imported(folder, line=(3, 2), long=(6, 120)))
    loop = Task(loop.world, replace(loop.public, task_id="loop"), loop.reference)
    write_pack(folder / "all.jsonl.gz", loop.world, [loop, *corridors])
    with viewing(f"--pack={folder / 'all.jsonl.gz'}") as url:
        yield f"{url}#/{{}}/network/{{}}".format


def entry(page, train, track):
    return page.locator(".grip").get_by_role("slider", name=f"Entry of {train} to {track}", exact=True)


def row(page, name):
    return page.locator(".resources text").filter(has=page.get_by_text(name, exact=True))


def test_a_hold_is_dragged_and_a_track_is_clicked(page, networks):
    page.goto(networks("task", "loop"))
    expect_verdict(page, "Illegal")
    assert middle(page.locator(".chart .violation"))[1] == pytest.approx(
        middle(row(page, "Bro-East"))[1], abs=2
    )
    page.mouse.move(tick(page, "6"), middle(row(page, "Bro1"))[1])
    dot = page.get_by_role("slider", name="Entry of T1 to Bro-East").locator(".reach")
    drag(page, dot, tick(page, "8") - tick(page, "6"))
    expect_verdict(page, "Legal", 4)
    assert draft(page) == BEST
    expect(page.locator(".chart [data-id=T1] .wait")).to_have_count(1)
    button(page, "Send T1 over Bro2").click()
    expect(page.locator(".breaks")).to_contain_text("T2 takes Bro2 at 7")
    assert draft(page) == [BEST[0] | {"tracks": ["Bro2"]}]
    menu(page, "Track").select_option(label="Bro1 for Bro2")
    expect_verdict(page, "Legal", 4)
    assert draft(page) == BEST
    button(page, "Clear orders").click()
    expect(json_pane(page)).to_have_value("[]")


@pytest.mark.slow
def test_an_episode_is_played_by_keyboard_and_drawn_before_any_check(page, networks):
    page.goto(networks("play", "loop"))
    menu(page, "Train").select_option("T1")
    page.locator(".chart .train[data-id=T1]").focus()
    for key in ("Enter", "ArrowDown", "t"):
        page.keyboard.press(key)
    expect(entry(page, "T1", "Bro2")).to_be_focused()
    for key in ("t", "ArrowDown", "Shift+ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_label("Picked")).to_contain_text("West 0 → East 12")
    expect(page.get_by_label("Picked")).not_to_contain_text("Cost")
    expect_verdict(page, "Not checked")
    assert draft(page) == BEST
    button(page, "Submit").click()
    expect(page.get_by_label("Episode", exact=True)).to_contain_text("1.000 reward")


@pytest.mark.slow
def test_the_track_diagram_moves_with_the_timeline(page, networks):
    page.goto(networks("task", "loop"))
    expect_verdict(page, "Illegal")
    places, contested = page.locator(".diagram .vehicle title"), page.locator(".diagram .contested")
    menu(page, "Time").fill("2")
    expect(places).to_have_text(["T1 on West-Bro", "T2 on East"])
    expect(contested).to_have_count(0)
    _, before = middle(page.locator(".vehicle").first)
    menu(page, "Time").fill("6.5")
    expect(places).to_have_text(["T1 on Bro-East", "T2 on Bro-East"])
    expect(contested).to_have_count(1)
    assert middle(page.locator(".vehicle").first)[1] > before


@pytest.mark.slow
def test_an_entry_with_a_fault_is_neither_drawn_nor_rewritten(page, networks):
    page.goto(with_plan(networks("task", "loop"), [BEST[0] | {"tracks": ["Nowhere"]}]) + "&pick=T1")
    expect(page.locator(".breaks")).to_contain_text("cannot use")
    expect(page.get_by_label("Picked")).to_contain_text("West 0 → East 10")
    expect(page.locator(".handle, .other")).to_have_count(0)


@pytest.mark.slow
def test_advice_and_compare_name_the_train_that_should_not_wait(page, networks):
    late = [{"train": "T1", "hold": {"Bro-East": 11}}]
    page.goto(with_plan(networks("task", "loop"), late))
    expect_verdict(page, "Legal", 10)
    button(page, "Why not optimal?").click()
    expect(page.locator(".chart .regret")).to_have_text("\u22126")
    link(page, "Compare").click()
    expect(page.locator(".differences tbody td .why")).to_have_text(["held 5 min", "held 2 min"])
    expect(page.locator(".chart.network .wait")).to_have_count(2)


@pytest.mark.slow
def test_a_pasted_solution_is_drawn_and_judged_against_the_best_known_plan(page, networks):
    page.goto(networks("tasks", ""))
    expect(page.locator(".rows a", has_text="best known")).to_have_count(2)
    page.locator(".rows a", has_text="line").click()
    expect_verdict(page, "Illegal")
    json_pane(page).fill(json.dumps(convoy(3, 2)))
    expect_verdict(page, "Legal", 30)
    expect(page.locator(".figures dt")).to_have_text(["Cost, a record", "Best known", "Bound", "Reward"])
    expect(page.locator(".chart .outside")).to_have_count(2)
    expect(page.locator(".diagram")).to_have_count(0)
    assert "optim" not in page.locator("main").inner_text().lower()
    link(page, "Compare").click()
    expect(page.locator(".differences thead")).to_contain_text("Best known")
    assert "optim" not in page.locator("main").inner_text().lower()


@pytest.mark.slow
def test_trains_that_start_together_keep_their_names_apart_and_are_repaired(page, view):
    page.set_viewport_size(LAPTOP)
    page.goto(f"{view}#/task/network/network-eval-level-9-37")
    expect_verdict(page, "Illegal")
    expect(page.locator(".chart .number")).to_have_count(14)
    assert not overlaps(page.locator(".chart .number"))
    button(page, "Repair it for me").click()
    expect_verdict(page, "Legal")
    expect(page.locator(".chart .violation")).to_have_count(0)


@pytest.mark.slow
def test_a_large_task_says_once_what_it_is(page, view):
    page.set_viewport_size(LAPTOP)
    page.goto(f"{view}#/task/network/network-g1-large-1?name=optimum")
    expect_verdict(page, "Legal")
    expect(page.locator("h1")).to_contain_text("The line from Varn to")
    expect(page.locator(".facts .chip")).to_have_text(["large[1]", "best known"])
    assert len({figure.bounding_box()["y"] for figure in page.locator(".figures dd").all()}) == 1


@pytest.mark.slow
def test_rows_too_many_to_read_are_zoomed_and_panned_and_the_address_keeps_them(page, networks):
    page.goto(networks("task", "long"))
    expect_verdict(page, "Illegal")
    expect(page.locator(".breaks li")).to_have_count(101)
    expect(page.locator(".chart .clashes")).to_have_count(1)
    page.locator(".breaks button").nth(90).click()
    picked = page.locator(".chart .violation.picked")
    assert middle(picked)[1] == pytest.approx(middle(row(page, "r18"))[1], abs=2)
    before = middle(row(page, "r18"))[1]
    drag(page, picked, 0, -60)
    assert middle(row(page, "r18"))[1] == pytest.approx(before - 60, abs=1)
    expect(picked).to_have_count(1)
    names = page.locator(".resources title").all_text_contents()
    page.reload()
    expect(page.locator(".resources title")).to_have_text(names)
    expect(picked).to_have_count(1)
    button(page, "Show everything").click()
    for _ in range(4):
        button(page, "Zoom in").click()
    assert middle(picked)[1] == pytest.approx(middle(row(page, "r18"))[1], abs=2)

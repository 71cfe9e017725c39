"""Playing an episode, live or not, and watching other people's."""

import json
import re
import signal

import httpx
import pytest
from playwright.sync_api import expect

import replan
from replan.client.session import RemoteEpisode
from tests.browser.actions import (
    LAPTOP,
    PHONE,
    button,
    departure,
    draft,
    drag,
    expect_verdict,
    forgive_lost_requests,
    json_pane,
    link,
    menu,
    middle,
    tick,
    with_plan,
)
from tests.browser.fixtures import chromium_only, open_page, viewing
from tests.servers import serving
from tests.viewer.tiny import BEST_BERTHS, BEST_HOLD, FIRST_HOLD, HTML, OTHER_HOLD

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(packs):
    with serving("rail", "--pack", packs["rail"], "--watch", "--max-checks", 3) as server:
        yield server


def episode_card(page):
    return menu(page, "Episode")


def test_a_train_is_held_by_dragging_and_the_plan_is_submitted(page, tiny):
    page.goto(f"{tiny}#/play/rail/tiny")
    button(page, "Check").click()
    expect_verdict(page, "Illegal")
    minute = (tick(page, "08:20") - tick(page, "08:10")) / 10
    box = page.locator(".chart .violation").bounding_box()
    assert (box["x"], box["width"]) == pytest.approx((tick(page, "08:10") + 5 * minute, 6 * minute), abs=4)

    drag(page, departure(page, "202", "C").locator(".reach"), 6 * minute)
    assert draft(page) == BEST_HOLD
    expect_verdict(page, "Not checked")  # an edit costs no check, and brings no verdict
    button(page, "Check").click()
    expect_verdict(page, "Legal", 40)
    expect(episode_card(page)).to_contain_text("8 checks left")
    expect(page.locator("[data-figure]")).to_have_count(1)
    expect(page.get_by_label("Advice")).to_have_count(0)
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("1.000 reward")


def test_a_ship_is_dragged_and_given_cranes_and_the_plan_is_submitted(page, tiny):
    page.goto(f"{tiny}#/play/port/tiny")
    button(page, "Check").click()
    expect_verdict(page, "Illegal")
    drag(page, page.locator("[data-id='1'] .hull"), (tick(page, "6 h") - tick(page, "3 h")) / 3)
    page.get_by_label("Ship", exact=True).select_option("0")
    page.get_by_label("Cranes").select_option("4")
    assert draft(page) == BEST_BERTHS
    button(page, "Submit").click()
    expect_verdict(page, "Legal", 4)
    expect(episode_card(page)).to_contain_text("1.000 reward")
    expect(page.locator(".chart .violation")).to_have_count(0)


def test_the_result_outlasts_a_double_click_an_undo_and_a_reload(page, tiny):
    page.goto(with_plan(f"{tiny}#/play/rail/tiny", OTHER_HOLD))
    expect(button(page, "Submit")).to_be_enabled()
    place = middle(button(page, "Submit"))
    page.mouse.click(*place)
    expect(episode_card(page)).to_contain_text("0.972 reward")  # of 0.97159, as `replan eval` prints it
    page.mouse.click(*place)
    page.keyboard.press("Control+z")
    page.reload()
    expect(episode_card(page)).to_contain_text("0.972 reward")
    button(page, "Start a new episode").click()
    expect(episode_card(page)).to_contain_text("10 checks left")
    assert draft(page) == OTHER_HOLD


def test_an_unreadable_submit_is_not_called_legal(page, tiny):
    page.set_viewport_size(PHONE)
    page.goto(with_plan(f"{tiny}#/play/rail/tiny", BEST_HOLD))
    button(page, "Check").click()
    expect(page.locator(".glance")).to_have_text("Legal, cost 40")
    json_pane(page).fill("[{")
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("0.000 reward")
    expect(page.locator(".glance")).to_contain_text("Not checked")
    expect(page.locator(".chip.good")).to_have_count(0)


def test_an_embedded_viewer_comes_back_to_its_task_draft_and_episode(page, server):
    first = f"{server.url}/viewer/?embed#/tasks/rail"
    page.goto(first)
    page.locator(".rows a").first.click()
    json_pane(page).fill(json.dumps(BEST_HOLD))
    button(page, "Check").click()
    expect_verdict(page, "Legal", 40)
    page.goto("about:blank")
    page.goto(first)  # as a frame is opened again when the page around it is reloaded
    expect(episode_card(page)).to_contain_text("2 checks left")
    expect_verdict(page, "Legal", 40)
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("1.000 reward")
    expect(link(page, "All tasks")).to_be_visible()


def test_a_server_that_stops_in_mid_episode_costs_no_draft(page, packs):
    with viewing("--pack", packs["rail"]) as url:
        page.goto(with_plan(f"{url}#/play/rail/news", FIRST_HOLD))
        button(page, "Submit").click()
        expect(episode_card(page)).to_contain_text("stage 2")
        json_pane(page).fill(json.dumps(OTHER_HOLD))
        page.goto(f"{url}#/play/rail/tiny")
        expect(page.locator(".facts code")).to_have_text("tiny")
        button(page, "Check").click()
        expect_verdict(page, "Illegal")
        departure(page, "202", "C").press("ArrowRight")
    expect(episode_card(page)).to_contain_text("Episode stopped")
    departure(page, "202", "C").press("ArrowRight")
    with viewing("--pack", packs["rail"], port=url.split(":")[-1].strip("/")):
        button(page, "Reconnect").click()
        expect(episode_card(page)).to_contain_text("no longer has this episode")
        button(page, "Start a new episode").click()
        expect(episode_card(page)).to_contain_text("10 checks left")
        assert draft(page) == [{"train": "202", "hold": {"C": "08:17"}}]

        page.goto(f"{url}#/play/rail/news")
        button(page, "Replay my submits up to stage 2").click()
        button(page, "Submit").click()
        expect(episode_card(page)).to_contain_text("0.972 reward")  # for the second stage's draft
    forgive_lost_requests(page)


def test_a_server_that_hangs_in_mid_episode_is_said_to_and_the_move_still_counts(page, server):
    page.goto(with_plan(f"{server.url}/viewer/#/play/rail/tiny", BEST_HOLD))
    expect(button(page, "Check")).to_be_enabled()
    server.process.send_signal(signal.SIGSTOP)
    try:
        button(page, "Check").click()
        expect(page.get_by_role("alert")).to_contain_text("The server has not answered")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect_verdict(page, "Legal", 40)
    expect(page.get_by_role("alert")).to_have_count(0)


@chromium_only("double click")
def test_a_live_task_locks_the_past_and_is_reviewed_beside_hindsight(page, tiny):
    page.goto(with_plan(f"{tiny}#/task/rail/news", FIRST_HOLD))
    expect(page.get_by_label("Brief")).to_contain_text("This task is live")
    expect(page.locator("main")).not_to_contain_text("later still")
    button(page, "Submit").dblclick()
    expect(page.get_by_label("Brief")).to_contain_text("08:05 Set T2 is later still.")
    expect_verdict(page, "Not checked")
    expect(button(page, "Undo")).to_be_disabled()
    halfway = (tick(page, "08:00") + tick(page, "08:10")) / 2
    assert page.locator(".now line").evaluate("line => line.getBoundingClientRect().x") == pytest.approx(
        halfway, abs=2
    )
    page.reload()
    expect(episode_card(page)).to_contain_text("stage 2")
    menu(page, "Train").select_option("101")
    expect(button(page, "Cancel train")).to_be_disabled()
    expect(page.locator(".grip .handle")).to_have_count(1)  # it has left A
    for key in ("Shift+ArrowRight", "ArrowRight", "ArrowRight"):
        departure(page, "101", "B").press(key)
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("0.972 reward")
    expect(page.locator(".comparison .chip")).to_have_text(["Legal, cost 42", "Legal, cost 40"])
    expect(page.locator(".differences tfoot .more")).to_have_text("+2")
    page.get_by_role("button", name="Stage 1").click()
    expect(page.locator(".comparison .chip")).to_have_text(["Legal, cost 21", "Legal, cost 40"])
    expect(page.get_by_label("Brief")).not_to_contain_text("later still")
    expect(page.locator(".differences")).to_have_count(0)  # it would seem to beat the optimum


def test_a_live_episode_is_neither_copied_nor_dropped_unasked(browser, page, tiny):
    def reach_stage_2():
        button(page, "Submit").click()
        expect(episode_card(page)).to_contain_text("stage 2")

    page.goto(with_plan(f"{tiny}#/task/rail/news", FIRST_HOLD))
    reach_stage_2()
    json_pane(page).fill(json.dumps(OTHER_HOLD))
    expect(page).to_have_url(re.compile("stage=2"))
    with open_page(browser) as other:
        other.goto(page.url)
        expect(other.locator(".copied")).to_contain_text("a new one begins")
        assert draft(other) == []

    page.once("dialog", lambda question: question.dismiss())
    button(page, "Start a new episode").click()
    assert draft(page) == OTHER_HOLD
    page.once("dialog", lambda question: question.accept())
    button(page, "Start a new episode").click()
    expect(episode_card(page)).to_contain_text("stage 1")
    expect(button(page, "Undo")).to_be_disabled()
    reach_stage_2()
    expect(button(page, "Undo")).to_be_disabled()
    assert draft(page) == FIRST_HOLD


def test_a_ship_that_has_berthed_cannot_be_moved(page, tiny):
    page.goto(with_plan(f"{tiny}#/play/port/news", BEST_BERTHS))
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("stage 2")
    drag(page, page.locator("[data-id='0'] .hull"), 100)
    expect(menu(page, "Hour")).to_be_disabled()
    assert draft(page) == BEST_BERTHS
    menu(page, "Ship").select_option("1")
    page.keyboard.press("Shift+ArrowLeft")
    assert draft(page)[1]["berth_hour"] == 2
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text(re.compile(r"The last plan had \d rule break"))


def test_a_phone_opens_each_stage_on_what_is_still_to_come(page, view):
    pack = replan.load_pack("port")
    task = max(map(pack.__getitem__, pack.ids("live")[:5]), key=lambda task: task.news[-1].at)
    page.set_viewport_size(PHONE)
    page.goto(f"{view}#/tasks/port")
    button(page, "Live").click()
    page.get_by_role("link", name=task.id).click()
    for stage, plan in enumerate(task.reference.replanner[:-1], 2):
        json_pane(page).fill(json.dumps(plan))
        button(page, "Submit").click()
        expect(episode_card(page)).to_contain_text(f"stage {stage}")
    ground = page.locator(".ground").bounding_box()
    now = page.locator(".now line").evaluate("line => line.getBoundingClientRect().x")
    assert ground["x"] < now < ground["x"] + 0.75 * ground["width"]


def test_news_of_a_new_ship_is_in_words(page, view):
    pack = replan.load_pack("port")
    task = next(it for it in map(pack.__getitem__, pack.ids("live")) if "planned_section" in it.news[0].text)
    page.set_viewport_size(LAPTOP)
    page.goto(with_plan(f"{view}#/play/port/{task.id}", task.reference.replanner[0]))
    button(page, "Submit").click()
    expect(page.locator(".newest")).to_contain_text(re.compile(r"\d m long, on \d+ sections"))
    expect(page.locator(".newest")).not_to_contain_text("_")
    expect(page.locator(".newest")).to_be_in_viewport(ratio=1)


def test_a_training_port_generates_a_task_by_level_and_seed(page, server):
    page.goto(f"{server.url}/viewer/#/tasks/rail")
    button(page, "Generated").click()
    page.get_by_label("Seed").fill("x")
    page.get_by_role("button", name="Level 0").click()
    expect(page.get_by_role("status")).to_contain_text("must be a whole number")
    page.faults.clear()  # the refusal
    page.get_by_label("Seed").fill("7")
    page.get_by_role("button", name="Level 0").click()
    expect(page.get_by_label("Brief")).to_contain_text("invented")
    json_pane(page).fill(json.dumps(replan.generate("rail", 0, 7).reference.optimal_plan))
    button(page, "Submit").click()
    expect(episode_card(page)).to_contain_text("1.000 reward")


def test_an_episode_that_a_client_plays_is_watched_check_by_check(page, server):
    with RemoteEpisode(server.url, "tiny") as episode:
        page.goto(f"{server.url}/viewer#/watch")
        expect(page.locator("h1")).to_have_text("Watch")
        page.get_by_role("link", name="Playing").first.click()
        episode.check([{"train": HTML}])
        expect_verdict(page, "Illegal")
        expect(page.locator(".breaks")).to_contain_text(HTML)
        expect(page.locator(".breaks li").first).to_contain_text(re.compile("^Left out Entry 1:"))
        expect(page.locator("main img")).to_have_count(0)
        episode.check(BEST_HOLD)
        expect_verdict(page, "Withheld")
        expect(page.get_by_label("Verdict")).to_contain_text("reaches the optimum")
        episode.reply("I would hold 101.")
        expect(page.locator("details[open]")).to_contain_text("called no tool")
        paid = episode.submit(OTHER_HOLD).reward
        expect(page.locator(".heading")).to_contain_text(f"Reward {paid:.3f}")
    page.locator(".steps button").first.click()
    expect(page.locator(".chart .violation")).to_have_count(1)


def test_the_printed_address_leads_to_watch_which_follows_a_long_episode(page, packs):
    with (
        serving("rail", "--pack", packs["rail"], "--watch", "--max-calls", 50, web=True) as server,
        RemoteEpisode(server.url, "tiny") as episode,
    ):
        page.goto(server.url)
        page.get_by_role("link", name="Playing").click()
        newest = page.locator(".steps [aria-current=step]")
        for calls in (12, 36):
            for _ in range(calls - page.locator(".steps li").count()):
                episode.reply("Hm.")
            expect(newest.locator(".num")).to_have_text(str(calls))
            expect(newest).to_be_in_viewport(ratio=0.9)
        expect(page.locator(".steps .num").first).to_have_text("5")
        page.close()


def test_an_arena_servers_address_leads_to_the_viewer(page, packs):
    with serving("rail", "--pack", packs["rail"], "--arena", web=True) as server:
        page.goto(server.url)
        expect(page.locator(".rows b")).to_have_text(["tiny", "news"])


def test_a_player_who_comes_back_is_watched_on(browser, page, server):
    def watched():
        return len(httpx.get(f"{server.url}/api/watch", timeout=120).json())

    before = watched()
    with open_page(browser) as player:
        player.goto(address := f"{server.url}/viewer/#/play/rail/tiny")
        expect(button(player, "Check")).to_be_enabled()
        player.reload()
        button(player, "Check").click()
        expect_verdict(player, "Illegal")
        assert watched() == before + 1  # the reload before the first move left none abandoned
        page.goto(f"{server.url}/viewer/#/watch")
        page.get_by_role("link", name="Playing").first.click()
        player.goto("about:blank")
        expect(page.locator(".heading .actions")).to_contain_text("Abandoned")
        player.goto(address)
        expect(page.locator(".heading .actions")).to_contain_text("Playing")


def test_a_watched_live_episode_shows_its_news_as_it_comes(page, server):
    with RemoteEpisode(server.url, "news") as episode:
        page.goto(f"{server.url}/viewer/#/watch")
        page.get_by_role("link", name="Playing").first.click()
        expect(page.get_by_label("Brief")).to_contain_text("Something is late.")
        expect(page.locator("main")).not_to_contain_text("later still")
        episode.submit(FIRST_HOLD)
        expect(page.get_by_label("Brief")).to_contain_text("Set T2 is later still.")
        expect_verdict(page, "Withheld")
        episode.submit(OTHER_HOLD)
    expect_verdict(page, "Legal", 42)

"""The page at /web, as a visitor uses it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from replan.serve.fast_start import import_openenv_quickly
from tests.browser.actions import LAPTOP, forgive_lost_requests
from tests.browser.fixtures import chromium_only, open_page
from tests.servers import running, serving
from tests.viewer.tiny import BEST_HOLD, HTML, write_tiny_pack

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pack = write_tiny_pack("rail", tmp_path_factory.mktemp("web"))
    with serving("rail", "--pack", pack, web=True) as server:
        yield server


def start(page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Playground").click()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#instructions")).to_contain_text("submit_plan")


def call(page, tool, arguments):
    """The reply, once it is shown. A double click must make one call."""
    replies = page.locator("#calls pre")
    before = replies.count()
    page.get_by_role("radio", name=tool).check()
    page.get_by_label("Arguments").fill(arguments)
    page.get_by_role("button", name="Call the tool").dblclick(delay=100)
    expect(replies).to_have_count(before + 1)
    return json.loads(replies.first.inner_text())


@chromium_only("double click")
def test_each_visitor_plays_an_episode_of_their_own_to_its_reward_across_a_reload(browser, page, server):
    best = json.dumps({"plan": BEST_HOLD})
    start(page, server)
    expect(page.locator("#situation")).to_contain_text(HTML)
    expect(page.locator("img")).to_have_count(0)
    assert "one JSON object" in call(page, "check_plan", "{oops")["error"]
    assert call(page, "check_plan", best)["checks_left"] == 9
    with open_page(browser) as other:
        start(other, server)
        assert not call(other, "submit_plan", '{"plan": []}')["feasible"]
    page.reload()
    expect(page.get_by_label("Arguments")).to_have_value(best)
    expect(page.locator("#calls code").first).to_contain_text('check_plan({"plan":[{"train":')
    assert call(page, "check_plan", best)["checks_left"] == 8
    call(page, "submit_plan", best)
    expect(page.get_by_role("status")).to_contain_text("Reward 1.000")
    expect(page.get_by_role("button", name="Call the tool")).to_be_disabled()


def test_the_same_call_in_python_runs_against_this_server(page, server, capsys):
    start(page, server)
    page.get_by_role("radio", name="submit_plan").check()
    page.get_by_label("Arguments").fill(json.dumps({"plan": BEST_HOLD, "sure": True, "why": '"é\\'}))
    page.get_by_text("Same call in Python").click()
    import_openenv_quickly()
    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop
        pool.submit(exec, page.locator("#python").inner_text(), {}).result()
    assert capsys.readouterr().out.endswith("1.0 True\n")


@chromium_only("failed request in its console")
def test_a_refused_reset_says_why_and_keeps_the_episode(page, server):
    start(page, server)
    page.get_by_label("Index").fill("999")
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_role("alert")).to_contain_text("not 999")
    assert "400" in page.faults.pop()
    assert call(page, "check_plan", '{"plan": []}')["checks_left"] == 9


def test_a_reply_is_in_view_a_late_one_is_said_to_be_and_reset_keeps_the_draft(page, server):
    wordy, held = json.dumps({"plan": [{"train": number} for number in range(20)]}), []
    page.set_viewport_size(LAPTOP)
    start(page, server)
    call(page, "check_plan", wordy)  # each entry has a fault, so the reply is long
    expect(page.locator("#calls pre")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("button", name="Call the tool")).to_be_in_viewport()
    page.route("**/reset", lambda route: held.append(route))
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_role("alert")).to_contain_text("has not answered")
    held[0].continue_()
    expect(page.locator("#calls pre")).to_have_count(0)
    expect(page.get_by_label("Arguments")).to_have_value(wordy)


def test_the_draft_that_is_said_to_be_kept_outlasts_a_restart_and_its_reset(page, packs):
    best = json.dumps({"plan": BEST_HOLD})
    with serving("rail", "--pack", packs["rail"], web=True) as first:
        start(page, first)
    page.get_by_label("Arguments").fill(best)
    page.get_by_role("button", name="Call the tool").click()
    expect(page.get_by_role("alert")).to_contain_text("Your draft is kept")
    with running(*first.process.args[:-1], first.url.split(":")[-1]):
        page.get_by_label("Split").select_option("live")
        page.get_by_role("button", name="Reset").click()
        expect(page.locator("#task")).to_have_text("news")
        expect(page.get_by_label("Arguments")).to_have_value(best)
    forgive_lost_requests(page)


def test_try_environment_keeps_its_task_draft_and_episode_across_a_reload(page, server):
    page.goto(server.url)
    frame = page.frame_locator("iframe[title=Episode]")
    draft, episode = frame.get_by_label("Plan as JSON"), frame.get_by_label("Episode", exact=True)
    frame.locator(".rows a").click()
    draft.fill(json.dumps(BEST_HOLD))
    frame.get_by_role("button", name="Check", exact=True).click()
    expect(episode).to_contain_text("9 checks left")
    page.reload()
    expect(episode).to_contain_text("9 checks left")
    assert json.loads(draft.input_value()) == BEST_HOLD
    frame.get_by_role("button", name="Submit", exact=True).click()
    expect(episode).to_contain_text("1.000 reward")

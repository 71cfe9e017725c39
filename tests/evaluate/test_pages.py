"""The board in a real browser, from `replan view` and as a static site."""

import functools
import json
import re
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from replan import load_run, run_eval
from replan.evaluate.render.pages import Pages
from tests.browser.fixtures import browser, chromium_only, page, page_3d, viewing  # noqa: F401
from tests.refusals import refused

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A model's run with a check, a spent context and an error, and greedy's run of the same task."""
    folder = tmp_path_factory.mktemp("runs")
    model, greedy = (
        shutil.copytree(Path(__file__).with_name("run-format-1"), folder / "model"),
        folder / "greedy",
    )
    for path in (model / "run.json", model / "episodes" / "0000-0.json"):
        path.write_text(path.read_text().replace("stand-in", HOSTILE).replace("First", HOSTILE))
    run_eval("port", "greedy", pack=model / "tasks.jsonl.gz", out=greedy)
    made = json.loads((model / "run.json").read_text()) | {"model": "greedy", "rollouts": 1}
    played = greedy / "episodes" / "0000-0.json"
    played.write_text(json.dumps(json.loads(played.read_text()) | {"prompt_version": made["prompt_version"]}))
    (greedy / "run.json").write_text(json.dumps(made))  # the same versions, whatever today's are
    return [model, greedy]


@contextmanager
def static(folder):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def site(runs, tmp_path):
    Pages(runs).write_site(tmp_path / "some" / "folder")
    with static(tmp_path) as url:
        yield f"{url}some/folder/"


def test_a_cell_opens_the_transcript_beside_each_plan(page, runs):  # noqa: F811
    with viewing(*runs, "--pack", runs[0] / "tasks.jsonl.gz") as url:
        page.goto(url)
        ranking = page.get_by_role("table", name="Ranking").locator("tbody tr")
        expect(ranking).to_contain_text(["greedy", f"{HOSTILE} Incomplete"])
        expect(ranking.last).to_contain_text("out of context: 1 · replies cut off: 1 · errors: 1")
        expect(page.get_by_role("table", name="Paired comparisons")).to_contain_text("greedy")
        cells = page.get_by_role("table", name="Tasks by run").locator("td:last-child a")
        expect(cells).to_have_text(["1.000", "0.000", "Error"])

        cells.first.click()
        transcript, verdict = page.get_by_label("Transcript"), page.get_by_label("Verdict")
        expect(transcript).to_contain_text(HOSTILE)
        expect(verdict.locator("[data-figure=Reward] dd")).to_have_text("1.000")
        transcript.get_by_role("button", name="check_plan").click()
        expect(verdict).to_contain_text("No entry for ship 0")
        expect(page).to_have_url(re.compile("plan=1"))  # the address is written a moment later
        page.reload()
        expect(verdict).to_contain_text("No entry for ship 0")

        page.get_by_role("link", name="Error", exact=True).click()
        expect(transcript).to_contain_text("HTTP 500")
        page.goto(f"{url}#/board/0/7/0")
        expect(page.get_by_text("There is no such episode")).to_be_visible()


def test_the_report_says_where_the_reward_went_and_opens_its_example(page, site):  # noqa: F811
    page.goto(site)
    page.get_by_role("link", name=f"Report on {HOSTILE}").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Report on {HOSTILE}")
    losses = page.get_by_label("Where the reward went")
    expect(losses.locator("tbody td")).to_contain_text(["Never submitted", "context limit", "0.500", "100%"])
    expect(page.get_by_label("With k tries").locator("tbody tr").last).to_contain_text("1.000")
    expect(page.get_by_label("Tasks that changed most")).to_contain_text(f"{HOSTILE} less greedy")
    losses.get_by_role("link").click()
    expect(page.get_by_label("Transcript")).to_contain_text("Out of context")
    page.go_back()
    expect(losses).to_be_visible()


def test_a_live_episode_is_stepped_through_and_set_beside_hindsight_but_not_on_a_site(page, out, tmp_path):  # noqa: F811
    run_eval("port", "greedy", live=True, limit=1, out=out)
    summary = load_run(out).summary()
    [task] = load_run(out).pack
    Pages([out]).write_site(tmp_path / "site")
    with static(tmp_path / "site") as url:
        page.goto(f"{url}#/board/0/0/0")
        expect(page.get_by_label("Stages")).to_contain_text("The replanner earns")
        expect(page.get_by_role("button", name="Hindsight")).to_have_count(0)
    with viewing(out) as url:
        page.goto(url)
        expect(page.get_by_role("table", name="Ranking")).to_contain_text(f"{summary.replanner_reward:.3f}")
        page.get_by_role("link", name=f"{summary.mean_reward:.3f}").click()
        stages, verdict = page.get_by_label("Stages"), page.get_by_label("Verdict")
        expect(stages).to_contain_text(task.news[-1].text.partition(":")[0])
        expect(verdict.locator("[data-figure=Reward] dd")).to_have_text(f"{summary.mean_reward:.3f}")
        stages.get_by_role("button", name="Stage 1").click()
        expect(stages).to_contain_text("known at the start")
        expect(verdict.locator("[data-figure=Reward]")).to_have_count(0)
        stages.get_by_role("button", name="Hindsight").click()
        expect(verdict.locator("[data-figure=Reward] dd")).to_have_text("1.000")


@chromium_only("WebGL")
def test_the_static_site_draws_a_plan_in_3d_from_any_folder(page_3d, site):  # noqa: F811
    page_3d.set_viewport_size({"width": 800, "height": 900})
    page_3d.goto(site)
    page_3d.get_by_role("link", name="1.000").last.click()
    expect(page_3d.locator(".picture svg").first).to_be_visible()
    page_3d.locator(".replay").scroll_into_view_if_needed()
    expect(page_3d.locator(".replay[data-time] canvas")).to_be_visible()


def test_a_transcript_shows_a_program_its_output_and_its_proposal(page, tmp_path):  # noqa: F811
    program = tmp_path / "mine.py"
    program.write_text(f"print('one \"1\"')\nprint({HOSTILE!r})\npropose([])")
    run = run_eval("port", program=program, level=0, limit=1, out=tmp_path / "run")
    with viewing(run.folder, "--pack", run.folder / "tasks.jsonl.gz") as url:
        page.goto(url)
        expect(page.locator(".league h2").last).to_contain_text(re.compile("Port, 1 level.0 .*code seconds"))
        page.get_by_role("link", name="Report on").click()
        budgets = page.get_by_label("Reward against the budget").locator("td")
        expect(budgets).to_have_text(["Reward", *(f"{it.mean_reward:.3f}" for it in run.summary().by_budget)])
        page.get_by_label("Where the reward went").get_by_role("link").first.click()
        texts = page.locator(".call").first.locator("pre")
        expect(texts).to_have_count(3)
        assert texts.all_text_contents() == [program.read_text(), f'one "1"\n{HOSTILE}\n', "[]"]
        expect(texts.nth(1)).to_be_visible()


def test_a_run_of_the_suite_opens_in_each_world_and_its_report_is_in_words(page, out):  # noqa: F811
    run_eval("all", "empty", quick=True, out=out)
    [league] = Pages([out]).board.leagues
    with viewing(out) as url:
        page.goto(f"{url}#/board/report/0")
        expect(page.get_by_label("Where the reward went")).to_contain_text("single track")
        expect(page.locator("main")).not_to_contain_text("_")
        for position in {task.world: position for position, task in enumerate(league.tasks)}.values():
            page.goto(f"{url}#/board/0/{position}/0")
            expect(page.locator("h1")).to_have_text(league.tasks[position].id)
            expect(page.get_by_label("Verdict").locator(".chip")).to_have_text("Illegal")


def test_a_run_on_a_large_network_says_best_known_on_every_page(page, out):  # noqa: F811
    run_eval("network", "empty", split="large", limit=1, out=out)
    with viewing(out) as url:
        page.goto(url)
        expect(page.get_by_role("table", name="Ranking").locator("thead")).to_contain_text("or best known")
        page.get_by_role("link", name="Report on").click()
        expect(page.get_by_label("By tier")).to_contain_text("Optimal or best known")
        expect(page.get_by_label("With k tries")).to_contain_text("optimal or best known")
        page.get_by_label("Where the reward went").get_by_role("link").first.click()
        expect(page.locator(".figures dt")).to_have_text(["Cost as run", "Best known", "Bound", "Reward"])
        expect(page.locator(".chart.network .clashes")).to_be_attached()


def test_an_episode_with_no_submit_shows_no_drafts_reward(page, runs, tmp_path):  # noqa: F811
    folder = shutil.copytree(runs[0], tmp_path / "run")
    path = folder / "episodes" / "0000-0.json"
    log = json.loads(path.read_text().replace("submit_plan", "check_plan"))
    replies = [reply | {"input_tokens": 0} for reply in log["replies"]]  # or the prompt would seem shortened
    path.write_text(json.dumps(log | {"end": "turn_limit", "reward": 0, "replies": replies}))
    Pages([folder]).write_site(tmp_path / "site")
    with static(tmp_path / "site") as url:
        page.goto(f"{url}#/board/0/0/0")
        verdict = page.get_by_label("Verdict")
        expect(verdict).to_contain_text(re.compile("Not submitted.*earned 0.000"))
        page.get_by_role("button", name="check_plan").last.click()
        expect(verdict.locator(".chip")).to_have_text("Legal")
        expect(verdict.locator("[data-figure=Reward]")).to_have_count(0)


@pytest.mark.parametrize("served", ["site", "view"])
def test_an_open_board_shows_no_other_runs_episode(page, runs, tmp_path, served):  # noqa: F811
    folder, site, pack = tmp_path / "run", tmp_path / "site", runs[0] / "tasks.jsonl.gz"

    def play(policy):
        run_eval("port", policy, pack=pack, out=folder, fresh=True)
        Pages([folder]).write_site(site)

    play("greedy")
    with static(site) if served == "site" else viewing(folder, "--pack", pack) as url:
        page.goto(url)
        cell = page.get_by_role("table", name="Tasks by run").get_by_role("link")
        expect(cell).to_have_class("episode legal")
        play("empty")
        cell.click()
        expect(page.get_by_role("status")).to_contain_text("The runs may have changed")
        assert "404" in page.faults.pop()
        page.get_by_role("button", name="Reload").click()
        expect(page.locator(".facts")).to_contain_text("empty")
        expect(page.get_by_label("Verdict").locator(".chip")).to_have_text("Illegal")


def test_a_site_is_updated_in_place_and_never_written_over_other_files(runs, tmp_path):
    Pages(runs).write_site(tmp_path)
    (tmp_path / "CNAME").write_text("mine")
    Pages(runs[1:]).write_site(tmp_path)
    documents = tmp_path / "api" / "board"
    addresses = json.loads((documents / "index.json").read_text())["addresses"]
    assert set(addresses) == {"0/0-0.json", "0/report.json"}
    written = {str(path.relative_to(documents)) for path in documents.rglob("*.json")}
    assert written == {"index.json", *addresses.values()}
    assert (tmp_path / "CNAME").read_text() == "mine"
    assert all(
        str(runs[1]) not in text and "127.0.0.1" not in text
        for text in map(Path.read_text, documents.rglob("*.json"))
    )
    with refused("exists"):
        Pages(runs).write_site(runs[0])

"""What a visitor to a training port can and cannot get."""

import json
from contextlib import ExitStack

import msgspec
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from replan import Episode
from replan.core.task import News, Reference, Task
from replan.episode.options import EpisodeOptions
from replan.sandbox import Outcome
from replan.viewer import Watch, mount_viewer, play, watch
from tests.viewer.tiny import BEST_BERTHS, BEST_HOLD, FIRST_HOLD, OTHER_HOLD, live_task, tiny_pack, tiny_task

PLAY = "/viewer/play/rail/tiny"


@pytest.fixture
def visit(tmp_path):
    def client(watched=None, **options):
        app = Starlette()
        mount_viewer(app, tiny_pack("rail", tmp_path, live=True), EpisodeOptions(**options), watch=watched)
        return TestClient(app)

    return client


def move(socket, tool, plan):
    socket.send_json({"tool": tool, "plan": json.dumps(plan)})
    return socket.receive_json()


@pytest.mark.parametrize("api", ["/api", "/viewer/api"])
def test_there_is_no_optimum_free_check_or_other_peoples_plan(visit, api):
    client = visit()
    for path in ("plan/rail/optimum/tiny", "plan/rail/search/tiny", "watch", "live/1", "board/index.json"):
        assert client.get(f"{api}/{path}").status_code == 404
    for name in ("check", "repair", "explain"):
        assert client.post(f"{api}/{name}/rail/tiny", content="[]").status_code == 404
    for path in ("site.json", "tasks/rail", "task/rail/tiny"):
        answer = client.get(f"{api}/{path}")
        assert answer.status_code == 200
        assert not [
            word for word in ("optim", "reference", "floor", "08:21\\", "verdict") if word in answer.text
        ]
        assert client.post(f"{api}/{path}").status_code == 405


def test_an_unknown_task_is_named(visit):
    answer = visit().get("/api/task/rail/huge")
    assert (answer.status_code, answer.json()) == (
        404,
        {"error": "Unknown task 'huge'. Choose from: tiny, news."},
    )


@pytest.mark.parametrize("style", ["tools", "arena"])
def test_a_person_gets_a_verdict_only_for_a_check_that_is_charged(visit, style):
    with visit(max_checks=1, style=style).websocket_connect(PLAY) as socket:
        assert socket.receive_json()["judged"] is None
        checked = move(socket, "check_plan", BEST_HOLD)["judged"]
        assert (checked["verdict"]["cost"], checked["reward"], checked["optimal_cost"]) == (40, None, None)
        assert move(socket, "check_plan", OTHER_HOLD)["judged"] is None
        end = move(socket, "submit_plan", BEST_HOLD)
        assert (end["done"], end["judged"]["reward"]) == (True, 1.0)
        assert socket.receive()["type"] == "websocket.close"


def test_a_person_is_paid_by_the_servers_reward(visit):
    with visit(reward="dense").websocket_connect(PLAY) as socket:
        socket.receive_json()
        paid = move(socket, "submit_plan", OTHER_HOLD)["judged"]["reward"]
    assert paid == pytest.approx(0.2 + 0.8 / (1 + 2 * (42 - 40) / (40 - 28 + 100)))


def test_a_socket_that_is_closed_says_why(visit, monkeypatch):
    def reason(socket):
        with pytest.raises(WebSocketDisconnect) as closed:
            socket.receive_json()
        return closed.value.reason

    monkeypatch.setattr(play, "MOST_PLAYERS", 1)
    client = visit()
    with client.websocket_connect("/viewer/play/rail/" + "é" * 200) as socket:
        assert reason(socket).startswith("Unknown task")
    with client.websocket_connect(PLAY) as socket:
        socket.receive_json()
        with client.websocket_connect(PLAY) as second:
            assert reason(second).startswith("Too many people")
        socket.send_bytes(b"\xff")
        assert reason(socket).startswith("That is not a move")


def test_an_episode_is_resumed_by_its_token_with_the_checks_that_it_has_left(visit):
    watched = Watch()
    client = visit(watched, max_checks=2)
    with client.websocket_connect(PLAY) as socket:
        assert socket.receive_json()["token"] is None
        token = move(socket, "check_plan", OTHER_HOLD)["token"]
    with client.websocket_connect(f"{PLAY}?resume={token}") as socket:
        resumed = socket.receive_json()
        assert (resumed["checks_left"], resumed["stages"][0]["judged"]["verdict"]["cost"]) == (1, 42)
        assert move(socket, "submit_plan", BEST_HOLD)["hindsight"] is None
    assert [(row.state, row.calls) for row in watched.rows()] == [("submitted", 2)]
    with client.websocket_connect(f"{PLAY}?resume=another") as socket, pytest.raises(WebSocketDisconnect):
        socket.receive_json()


def test_a_reload_whose_old_socket_closes_last_is_not_watched_as_abandoned(visit):
    watched = Watch()
    client = visit(watched)
    with ExitStack() as later:
        with client.websocket_connect(PLAY) as old:
            old.receive_json()
            token = move(old, "check_plan", OTHER_HOLD)["token"]
            later.enter_context(client.websocket_connect(f"{PLAY}?resume={token}")).receive_json()
        assert [row.state for row in watched.rows()] == ["playing"]
    assert [row.state for row in watched.rows()] == ["abandoned"]


def watching(task, calls, **options):
    """A watch on one episode, stepped as a server steps it."""
    watched, episode = Watch(), Episode(task, **options)
    watched.start(episode)
    for call in calls:
        episode.call(*call)
        watched.note(episode)
        episode.forget()
    return watched


@pytest.mark.parametrize("style", ["tools", "arena"])
def test_watching_shows_each_call_once(visit, style):
    calls = [("check_plan", plan) for plan in ([], "\ud800", [{"train": b"1"}], OTHER_HOLD)]
    calls += [("shunt", None), ("submit_plan", OTHER_HOLD), ("check_plan", [])]
    client = visit(watching(tiny_task("rail"), calls, style=style, max_checks=2))
    page = client.get("/api/watch/1").json()
    assert (page["row"]["state"], round(page["row"]["reward"], 3)) == ("submitted", 0.972)
    assert [turn["verdict"] and turn["verdict"]["cost"] for turn in page["turns"]] == [28, *[None] * 4, 42]


@pytest.mark.parametrize(
    "plan",
    [BEST_HOLD, [*BEST_HOLD, "junk"], json.dumps(BEST_HOLD) + ",", json.dumps(BEST_HOLD) + " " * 40_000],
    ids=["plain", "junk", "comma", "long"],
)
def test_watching_never_shows_an_optimal_plan(visit, plan):
    watched = watching(tiny_task("rail"), [("check_plan", plan), ("submit_plan", plan)], detail="full")
    answer = visit(watched).get("/api/watch/1")
    assert [(turn["plan"], turn["verdict"]) for turn in answer.json()["turns"]] == [(None, None)] * 2
    assert "08:21" not in answer.text


def test_watching_never_shows_a_token(visit):
    calls = [("check_plan", [{"train": "replan-token-s3cret"}]), ("replan-token-s3cret", None)]
    answer = visit(watching(tiny_task("rail"), calls)).get("/api/watch/1")
    assert len(answer.json()["turns"]) == 2
    assert "s3cret" not in answer.text


def test_a_training_port_tells_news_as_it_comes_and_never_hindsights_plan(visit):
    client = visit()
    with client.websocket_connect("/viewer/play/rail/news") as socket:
        before = [
            socket.receive_text(),
            *(client.get(f"/api/{it}").text for it in ("tasks/rail/live", "task/rail/news")),
        ]
        assert not [text for text in before if "later still" in text or '"ready":495' in text]
        stages = move(socket, "submit_plan", FIRST_HOLD)["stages"]
        assert [stage["news"] for stage in stages] == [None, "Set T2 is later still."]
        assert stages[0]["judged"]["optimal_cost"] is None
        end = move(socket, "submit_plan", OTHER_HOLD)
    assert (end["done"], end["judged"]["optimal_cost"], end["hindsight"]) == (True, 40, None)


@pytest.mark.parametrize(
    "last", [("check_plan", BEST_HOLD), ("submit_plan", []), ("submit_plan", FIRST_HOLD)]
)
def test_watching_shows_nothing_of_later_news(last):
    task = live_task("rail")
    more = News(at=490, text="More.", known=task.whole.public)
    other = Task(
        task.world, task.public, Reference(optimal_cost=9, optimal_plan=[], floor_cost=0), [*task.news, more]
    )
    calls = [("check_plan", []), ("check_plan", FIRST_HOLD), last]
    if last[1] == FIRST_HOLD:
        calls.append(("check_plan", BEST_HOLD))  # in the last stage of one, and not of the other
    pages = [msgspec.to_builtins(watching(it, calls).page("1")) for it in (task, other)]
    for page in pages:
        del page["row"]["started"]
    assert pages[0] == pages[1]
    assert "08:21" not in json.dumps([turn["plan"] for turn in pages[0]["turns"]])


@pytest.mark.parametrize(("last", "withheld"), [(OTHER_HOLD, False), (BEST_HOLD, True)])
def test_a_live_days_plans_are_shown_at_its_end_unless_it_was_optimal(last, withheld):
    page = watching(live_task("rail"), [("submit_plan", FIRST_HOLD), ("submit_plan", last)]).page("1")
    assert [(turn.stage, turn.withheld) for turn in page.turns] == [(0, withheld), (1, withheld)]
    assert (page.stages[1].past is msgspec.UNSET) == withheld


def test_a_live_day_in_play_shows_its_news_but_no_legal_plan_and_no_past():
    task = live_task("port")
    page = watching(task, [("submit_plan", BEST_BERTHS)]).page("1")
    assert [(turn.withheld, turn.plan, turn.verdict) for turn in page.turns] == [(True, None, None)]
    assert (page.news, page.stages) == (["Ship 1 is later still."], [task.public, task.whole.public])


@pytest.mark.parametrize(("plan", "shown"), [(OTHER_HOLD, True), (BEST_HOLD, False)])
def test_a_program_is_watched_only_after_the_end_and_never_if_it_found_the_optimum(plan, shown):
    def sandbox(program):
        return Outcome(output=str(plan), end="done", seconds=0.1, plan=json.dumps(plan), plans_at=())

    watched, episode = Watch(), Episode(tiny_task("rail"), code=True, sandbox=sandbox)
    watched.start(episode)
    pages = []
    for call in (lambda: episode.run_python(f"propose({plan})"), episode.finish):
        call()
        watched.note(episode)
        pages.append(msgspec.json.encode(watched.page("1").turns).decode())
    assert ["train'" in page for page in pages] == [False, shown]


def test_only_the_latest_episodes_are_kept(visit):
    watched, task = Watch(), tiny_task("rail")
    episodes = [Episode(task) for _ in range(1000)]
    for episode in episodes:
        watched.start(episode)
    for episode in episodes[:500]:
        episode.finish()
        watched.note(episode)
    watched.leave(episodes[-1])
    client = visit(watched)
    rows = client.get("/api/watch").json()
    assert len(rows) == watch.MOST_PLAYING - 1 + watch.MOST_ENDED
    assert [(row["id"], row["state"]) for row in rows[:2]] == [("1000", "abandoned"), ("999", "playing")]
    assert client.get("/api/watch/1").status_code == 404

import dataclasses
import json
import re
import socket
from itertools import product
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from replan import Episode, ReplanError
from replan.cli import app
from replan.cli.verify import command as verify
from replan.client.session import served_ids
from replan.episode.options import EpisodeOptions
from replan.serve.app import create_app
from replan.serve.run import run
from replan.serve.settings import Settings, settings_from_variables
from replan.tasks.ids import generated_id
from replan.tasks.task_line import encode_task
from tests.refusals import refused
from tests.serve.wire import action, get, post

GIVEN = {
    **{"pack": "p.gz", "split": "eval", "tasks": "t.txt", "host": "::1", "port": "9", "map": "m.json"},
    **{
        "reward": "dense",
        "style": "arena",
        "detail": "full",
        "wording": "mixed",
        "max-checks": "1",
        "max-calls": "2",
        "code": "true",
        "code-seconds": "3",
    },
    **{
        "max-sessions": "3",
        "max-resumable": "4",
        "workers": "9",
        "max-proofs": "8",
        "idle-timeout": "5",
        "ping-interval": "0",
        "ping-timeout": "6",
        "drain-timeout": "7",
        "root-path": "/a",
    },
}


def from_flags(*flags):
    return app.parse_args(["serve", *flags], exit_on_error=False, print_error=False)[1].arguments["settings"]


def test_the_defaults_fit_training():
    settings = from_flags("rail")
    assert (settings.host, settings.max_sessions, settings.watch) == ("127.0.0.1", 1024, False)
    assert settings.episode_options() == EpisodeOptions()


def test_each_setting_is_a_flag_and_a_variable(monkeypatch):
    flagged = from_flags("port", "--arena", "--watch", "--no-web", *(f"--{k}={v}" for k, v in GIVEN.items()))
    for changed, default in ((flagged, Settings("rail")), (flagged.options, EpisodeOptions())):
        assert all(getattr(changed, f.name) != getattr(default, f.name) for f in dataclasses.fields(default))
    for name, value in (GIVEN | {"world": "port", "arena": "1", "watch": "true", "web": "false"}).items():
        monkeypatch.setenv(f"REPLAN_{name.upper().replace('-', '_')}", value)
    assert from_flags() == settings_from_variables(None) == flagged
    assert (from_flags("rail", "--port", "1").port, settings_from_variables("rail").world) == (1, "rail")


def test_the_original_servers_variables_yield_to_ours(monkeypatch):
    for name, value in {
        "MAX_CONCURRENT_ENVS": "5",
        "RAIL_MAX_CHECKS": "3",
        "RAIL_MAX_TOOL_CALLS": "7",
    }.items():
        monkeypatch.setenv(name, value)
    assert from_flags("rail").max_sessions == 5
    assert from_flags("rail").episode_options() == EpisodeOptions(max_checks=3, max_calls=7)
    assert from_flags("port").episode_options() == EpisodeOptions()
    assert from_flags("rail", "--max-checks", "0").episode_options().checks == 0
    monkeypatch.setenv("REPLAN_MAX_SESSIONS", "6")
    assert from_flags("rail").max_sessions == 6


def test_the_help_names_each_variable_once(capsys):
    app.help_print(["serve"])
    named = re.findall(r"\b[A-Z]+_[A-Z_]+", capsys.readouterr().out)
    assert {"REPLAN_MAX_SESSIONS", "MAX_CONCURRENT_ENVS", "REPLAN_PORT"} <= set(named)
    assert len(named) == len(set(named))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RAIL_MAX_CHECKS", "ten"),
        ("MAX_CONCURRENT_ENVS", "0"),
        ("RAIL_MAX_TOOL_CALLS", "9" * 5000),
        ("REPLAN_WORKERS", "100000"),
        ("REPLAN_PORT", "70000"),
        ("REPLAN_ROOT_PATH", "rail"),
        ("REPLAN_IDLE_TIMEOUT", "nan"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ReplanError, match=name):
        settings_from_variables("rail").episode_options()


def test_a_port_in_use_is_one_clear_error():
    async def nothing(scope, receive, send): ...

    with socket.create_server(("127.0.0.1", 0)) as taken, refused("cannot_listen"):
        run(nothing, *taken.getsockname(), announce=print)


def test_a_split_and_a_list_with_nothing_in_common_are_refused(rail, tmp_path):
    listed = Path(tmp_path, "tasks.txt")
    listed.write_text(rail.ids("train")[0])
    with refused("unknown_name", "eval"):
        Settings("rail", tasks=listed, split=("eval",)).served_pack()


def test_a_pack_with_an_invalid_task_is_neither_served_nor_verified(port, tmp_path):
    rows = [json.loads(encode_task(port.pick(index=index))) for index in range(2)]
    rows[1]["ships"] = "many"
    path = tmp_path / "tasks.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    for use in (lambda: create_app(Settings("port", pack=path)), lambda: verify("port", pack=path)):
        with pytest.raises(ReplanError, match=f"{rows[1]['task_id']} is not a valid port task"):
            use()


@pytest.mark.parametrize("name", ["tight", "arena"])
def test_split_and_tasks_restrict_every_route(request, port, name):
    server = request.getfixturevalue(name)
    served = port.ids("eval") if name == "tight" else port.ids("train")[:3]
    hidden = port[port.ids("train")[3]]
    assert served_ids(server.url) == served
    assert post(server, "/reset", {}).json()["metadata"]["task_id"] in served
    assert post(server, "/reset", {"task_id": hidden.id}).status_code == 400
    assert post(server, "/reset", {"split": "train", "index": 3}).status_code == 400
    assert post(server, "/berth_planning/task", {"split": "train", "index": 3}).status_code == 400
    for other in (
        {"level": 0},
        {"task_id": generated_id(port.world, 0, 1)},
        {"split": "unseen"},
        {"live": True},
    ):
        assert post(server, "/reset", other).status_code == 400
    assert hidden.id not in post(server, "/BERTH_PLANNING/tasks", {"split": "train"}).text
    assert get(server, f"/api/task/port/{served[0]}").status_code == 200
    assert get(server, f"/api/task/port/{hidden.id}").status_code == 404
    assert len(get(server, "/api/tasks/port").json()) == len(served)


def test_other_splits_are_served_only_to_those_who_ask(port):
    client = TestClient(create_app(Settings("port")))
    others = client.get("/healthz").json()["other_splits"]
    assert {"hard", "live"} <= set(others) == set(port.splits) - set(port.counts)
    assert [split["name"] for split in client.get("/berth_planning/splits").json()] == list(port.counts)
    for split in others:
        wanted = port.ids(split)[1]
        assert Settings("port", split=(split,)).valid_pack().ids() == port.ids(split)
        listed = client.post("/berth_planning/task", json={"split": split, "index": 1}).json()["task"]
        assert (listed["task_id"], {"news", "reference"} & set(listed)) == (wanted, set())
        for wish in ({"split": split, "index": 1}, {"task_id": wanted}):
            assert client.post("/reset", json=wish).json()["metadata"]["task_id"] == wanted
    assert client.post("/reset", json={"live": True}).status_code == 400
    assert not Settings("port", split=("train",)).valid_pack().offers(port.ids("live")[0])


@pytest.mark.parametrize("style", ["tools", "arena"])
def test_a_wording_and_a_reward_are_the_servers_or_the_resets(port, style):
    task, options = port.pick(index=1), EpisodeOptions(style=style, wording="mixed", reward="optimal")
    greedy, best = port.world.policies["greedy"](task.public), task.reference.optimal_plan
    with TestClient(create_app(Settings("port", options=options))).websocket_connect("/ws") as socket:
        for wish, plan in product([{}, {"wording": "default", "reward": "dense"}], [greedy, best]):
            local = Episode(task, **dataclasses.asdict(options) | wish)
            socket.send_json({"type": "reset", "data": {"task_id": task.id, **wish}})
            first = socket.receive_json()["data"]
            if style == "tools":
                assert first["metadata"].get("wording", "default") == local.wording
            assert local.situation in (first["observation"].get("output") or first["metadata"]["situation"])
            socket.send_json({"type": "step", "data": action("submit_plan", plan=plan), "tool_call": True})
            paid = socket.receive_json()["data"]["reward"]
            assert (paid, paid > 0) == (local.submit(plan).reward, bool(wish) or plan is best)


def test_the_held_out_wording_is_served_only_with_held_out_tasks():
    held_out = EpisodeOptions(wording="held-out")
    for splits in ((), ("train",), ("eval", "starter")):
        with refused("held_out"):
            create_app(Settings("port", split=splits, options=held_out))
    with refused("unknown_name"):
        create_app(Settings("port", options=EpisodeOptions(wording="verse")))
    testing = TestClient(create_app(Settings("port", split=("eval",), options=held_out)))
    assert testing.post("/reset").json()["metadata"]["wording"] == "held-out"
    client = TestClient(create_app(Settings("port")))
    wishes = [{}, {"level": 9}, {"split": "eval", "wording": ["table"]}, {"split": "eval"}, {"split": "live"}]
    answers = [client.post("/reset", json={"wording": "held-out"} | wish).status_code for wish in wishes]
    assert answers == [400, 400, 400, 200, 200]

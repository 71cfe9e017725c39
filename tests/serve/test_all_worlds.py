"""`replan serve all`."""

import json

import httpx
import pytest
from openenv.cli._validation import validate_running_environment
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient
from starlette.testclient import TestClient

import replan
from replan.cli.verify import command as verify
from replan.client.session import LostEpisodeError, RemoteEpisode, served_ids, server_info, world_url
from replan.serve.app import create_app
from replan.serve.settings import Settings
from replan.tasks.task_list import write_task_list
from replan.worlds import WORLDS
from tests.refusals import refused
from tests.serve.wire import action, get, post
from tests.servers import serving, wait_until


@pytest.fixture(scope="module")
def server():
    with serving("all", "--workers", 1, web=True) as server:
        yield server


@pytest.mark.parametrize("world", WORLDS)
def test_each_world_is_a_whole_server_under_its_name(server, world):
    url, pack = f"{server.url}/{world}", replan.load_pack(world)
    task = pack.pick(split="eval", index=0)
    local, best = replan.Episode(task), task.reference.optimal_plan
    assert (world_url(server.url, world), world_url(url, world), server_info(url).world) == (url, url, world)
    assert served_ids(url, "eval") == pack.ids("eval")
    with MCPToolClient(url).sync() as client:
        assert client.reset(task_id=task.id).metadata["viewer_url"].startswith(f"/{world}/viewer/#/")
        assert client.call_tool("check_plan", plan=best) == local.check(best).text
    with GenericEnvClient(url).sync() as client:
        client.reset(task_id=task.id)
        assert client.step(action("submit_plan", plan=best)).reward == 1
    assert str(httpx.get(url, follow_redirects=True).raise_for_status().url) == f"{url}/web/"
    assert f"{url}/viewer/\n" in server.log()


def test_the_root_has_the_status_and_says_where_to_play(server, port):
    assert get(server, "/health").json() == {"status": "healthy"}
    assert list(get(server, "/healthz").json()["worlds"]) == list(WORLDS)
    assert get(server, "/list_environments").json() == [world.env_name for world in WORLDS.values()]
    count = httpx.post(
        f"{server.url}/berth_planning/num_tasks", json={"split": "eval"}, follow_redirects=True
    )
    assert count.json() == {"num_tasks": port.counts["eval"]}
    assert server.metric("replan_max_sessions") == 1024 * len(WORLDS)
    assert "/rail, /port" in post(server, "/reset", {}).text
    with pytest.raises(LostEpisodeError, match="/rail, /port"):
        RemoteEpisode(server.url, port.ids()[0])
    with refused("other_server"):
        world_url(server.url, "airport")


def test_a_token_belongs_to_one_world(server):
    token = post(server, "/port/reset", {"resumable": True}).json()["metadata"]["episode_token"]
    step = {"action": action("submit_plan", plan=[], episode_token=token)}
    assert [post(server, f"/{world}/step", step).status_code for world in ("rail", "port")] == [409, 200]


def test_each_world_serves_the_splits_that_it_has(tmp_path):
    def served(*splits):
        return {it.world: it.split for it in Settings("all", split=splits).of_each_world()}

    live = [world for world in WORLDS if "live" in replan.load_pack(world).splits]
    assert served("live") == dict.fromkeys(live, ("live",))
    assert served("live", "eval")["network"] == ("eval",)
    with refused("unknown_name"):
        served("eval", "evil")
    with refused("one_world"):
        Settings("all", pack=tmp_path).of_each_world()


@pytest.mark.slow
def test_a_proxys_prefix_comes_before_the_world():
    client = TestClient(create_app(Settings("all")), headers={"X-Forwarded-Prefix": "/envs"})
    assert client.post("/port/reset").json()["metadata"]["viewer_url"].startswith("/envs/port/viewer/")
    assert client.get("/port", follow_redirects=False).headers["location"] == "/envs/port/"


@pytest.mark.slow
def test_validate_verify_and_eval_find_a_world(server, port, tmp_path, capsys):
    report = validate_running_environment(f"{server.url}/port", timeout_s=120)
    assert [criterion["passed"] for criterion in report["criteria"]] == [True] * 6
    write_task_list(tmp_path / "tasks.txt", port.ids()[:1])
    verify("port", url=server.url, tasks=tmp_path / "tasks.txt", json=True)
    assert json.loads(capsys.readouterr().out)["ok"]
    started = server.metric("replan_episodes_started_total")
    replan.run_eval("port", model="greedy", url=server.url, limit=2, out=tmp_path / "run")
    assert server.metric("replan_episodes_started_total") == started + 2


@pytest.mark.slow
def test_every_world_reclaims_and_drains():
    with serving("all", "--idle-timeout", 1, "--drain-timeout", 3600) as server:
        for world in WORLDS:
            post(server, f"/{world}/mcp", {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/create"})
        wait_until(lambda: server.metric("replan_sessions_reclaimed_total") == len(WORLDS), "every slot")
    with serving("all", "--drain-timeout", 3600) as server:
        task = replan.load_pack("network").pick(index=0)
        with RemoteEpisode(f"{server.url}/network", task.id) as episode:
            server.process.terminate()
            wait_until(lambda: get(server, "/healthz").status_code == 503, "the server to stop")
            assert post(server, "/rail/reset", {}).status_code == 503
            assert episode.submit(task.reference.optimal_plan).reward == 1
        assert server.process.wait(120) == 0

"""Every route takes a DISPLIB solution as a plan, and none gives a model a task that no prompt holds."""

import gzip
import json
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import replan
from replan.client.session import RemoteEpisode
from replan.episode.options import EpisodeOptions
from replan.integrations.trl import environment_factory, task_rows
from replan.integrations.verl import compute_score
from replan.viewer import study_app
from tests.command_line import cli  # noqa: F401
from tests.evaluate.stand_in import calling, standing_in
from tests.network.corridors import convoy, imported
from tests.refusals import refused
from tests.serve.wire import new_session, post, rpc, wire
from tests.servers import serving
from tests.tokens import count_tokens

SHORT, LONG, HUGE = (3, 2), (26, 100), (130, 200)
SOLUTION = convoy(*SHORT)
SPACIOUS = json.dumps(SOLUTION, indent=20_000)  # longer than any published solution


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("corridors"), "train", short=SHORT, long=LONG)


@pytest.fixture(scope="module")
def task(pack):
    return replan.load_pack(pack)["short"]


def test_grade_takes_it_in_every_wrapping(task):
    text = json.dumps(SOLUTION)
    plans = [SOLUTION, {"events": SOLUTION["events"]}, SOLUTION | {"objective_value": 1}, {"plan": SOLUTION}]
    plans += [text, f"```json\n{text}\n```", SPACIOUS]
    assert len(SPACIOUS) > 3_000_000
    assert [replan.grade(task, plan).cost for plan in plans] == [30] * len(plans)
    assert replan.repair(task, SPACIOUS).cost == 30


def test_the_limits_are_each_worlds_own(task):
    port = replan.load_pack("port").pick(seed=0)
    assert "not an object" in replan.grade(port, SOLUTION).problems[0]
    assert "at most 262144 characters" in replan.grade(port, SPACIOUS).problems[0]
    assert "at most 6000000 characters" in replan.grade(task, SPACIOUS * 2).problems[0]
    assert len(replan.grade(task, {"events": [{}] * 100_000}).problems) == 1


def test_a_legal_plan_is_written_as_one(task, pack, cli):  # noqa: F811
    assert replan.as_events(task, task.reference.optimal_plan)["objective_value"] == 60
    with refused("illegal_plan"):
        replan.as_events(task, [])
    port = replan.load_pack("port").pick(seed=0)
    with refused("no_events"):
        replan.as_events(port, port.reference.optimal_plan)
    cli("check", "short", "--pack", pack, "--policy", "optimum", "--events", "known.json")
    cli("solve", "short", "--pack", pack, "--events", "solved.json")
    written = [Path(name).read_text() for name in ("known.json", "solved.json")]
    assert [(json.loads(it)["objective_value"], replan.grade(task, it).cost) for it in written] == [
        (60, 60),
        (30, 30),
    ]


def test_check_reads_a_large_or_gzipped_file(pack, cli):  # noqa: F811
    Path("plain.json").write_text(SPACIOUS)
    Path("packed.json.gz").write_bytes(gzip.compress(SPACIOUS.encode(), 1))
    for name in ("plain.json", "packed.json.gz"):
        assert cli("check", "short", name, "--pack", pack, "--json").json["cost"] == 30


@pytest.mark.parametrize("reply", ["{}", "Here it is: {}", "<think>[{{}}]</think>So:\n```json\n{}\n```"])
def test_a_single_reply(pack, reply):
    assert compute_score("replan/network", reply.format(SPACIOUS), "short", pack=pack) == 1


def test_trl(pack):
    environment = environment_factory("network", pack)()
    for plan in (SOLUTION, SPACIOUS):
        environment.reset(task_id="short")
        environment.submit_plan(plan=plan)
        assert environment.get_reward() == 1
    with refused("too_long", "26 trains and 2,652 operations"):
        environment.reset(task_id="long")
    with refused("too_long"):
        task_rows("network", packs={"network": pack})
    assert [row["task_id"] for row in task_rows("network/small", packs={"network": pack})] == ["short"]


def test_trl_and_exports_offer_a_long_task_with_code(pack, cli):  # noqa: F811
    [row] = task_rows("network/large", packs={"network": pack}, code=True)
    environment = environment_factory("network", pack, code=True)()
    assert (environment.reset(**row), "26 trains, with" in environment.reset(task_id="long")) == (None, True)
    flags = ["export", "network", "--pack", pack, "--tier", "large", "--code"]
    for output in ("--prompts", "--episodes"):
        cli(*flags, output, "rows.jsonl")
        assert "26 trains, with" in Path("rows.jsonl").read_text()
    assert "too long for a prompt" in cli(*flags, "--sft", "sft.jsonl").error


def test_a_long_task_is_refused_without_code_and_summed_up_with_it(pack):
    long = replan.load_pack(pack)["long"]
    with refused("too_long", "26 trains and 2,652 operations"):
        replan.Episode(long)
    episode = replan.Episode(long, code=True)
    assert count_tokens(episode.prompt) < 4_000
    episode.run_python(f"propose({convoy(*LONG)!r})")
    assert episode.submit("proposed").reward == 1


def test_eval_gives_a_long_task_to_a_policy_and_to_no_model(pack, cli):  # noqa: F811
    with standing_in() as model:
        asked = ["eval", "network", "--pack", pack, *model.flags()]
        assert "too long for a prompt" in cli(*asked).error
        assert not model.requests
        model.script = [calling("submit_plan", SPACIOUS)]
        assert cli(*asked, "--tier", "small", "--json").json["mean_reward"] == 1
    assert replan.run_eval("network", "optimum", pack=pack).summary().mean_reward == 1


@pytest.mark.parametrize("flag", ["--prompts", "--sft"])
def test_no_export_holds_a_long_task(pack, cli, flag):  # noqa: F811
    assert "too long for a prompt" in cli("export", "network", "--pack", pack, flag, "rows.jsonl").error
    assert not Path("rows.jsonl").exists()


def test_an_export_claims_no_licence_and_no_proof(pack, cli):  # noqa: F811
    cli("export", "network", "--pack", pack, "--tier", "small", "--sft", "rows.jsonl")
    row = json.loads(Path("rows.jsonl").read_text())
    assert ("no licence" in row["licence"], "MIT" in row["licence"]) == (True, False)
    assert "best known" in row["messages"][-2]["content"]


def test_a_level_is_fresh_though_the_shipped_pack_has_its_tier():
    shipped = replan.load_pack("network")
    fresh, starter = (task_rows(part, 1)[0]["task_id"] for part in ("network/level-0", "network/starter"))
    assert (shipped.needs_proof(fresh), shipped[starter].split) == (True, "starter")
    assert shipped.pick(tier="level-0").split == "starter"


def test_the_viewer(pack):
    client = TestClient(study_app([replan.load_pack(pack)]))
    assert client.post("/api/check/network/short", content=SPACIOUS).json()["reward"] == 1
    assert "26 trains, with" in client.get("/api/task/network/long").json()["prompt"]
    with client.websocket_connect("/play/network/short") as socket:
        socket.receive_json()
        socket.send_json({"tool": "submit_plan", "plan": SPACIOUS})
        assert socket.receive_json()["judged"].items() >= {"reward": 1, "bound": 0}.items()


@pytest.mark.slow
def test_mcp_on_stdio(pack):
    from replan.integrations.mcp import McpSession

    session = McpSession(replan.load_pack(pack), EpisodeOptions())
    for choice in {"tier": "large"}, {"task_id": "long"}:
        with refused("too_long"):
            session.call("start_episode", choice)
    session = McpSession(replan.load_pack(pack), EpisodeOptions(code=True))
    assert "26 trains, with" in session.call("start_episode", {"task_id": "long"}).text
    assert session.call("submit_plan", {"plan": convoy(*LONG)}).reward == 1
    session.call("start_episode", {"tier": "small"})
    assert session.call("submit_plan", {"plan": SPACIOUS}).reward == 1


@pytest.mark.slow
def test_inspect(pack, tmp_path, monkeypatch):
    from inspect_ai import eval as evaluate
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    output = ModelOutput.for_tool_call(
        "mockllm/model", "submit_plan", {"plan": json.dumps(SOLUTION, indent=2000)}
    )
    output.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=[output], memoize=False)
    options = {"model": model, "log_dir": str(tmp_path), "log_realtime": False, "display": "none"}
    with refused("too_long"):
        evaluate("replan/network", task_args={"pack": str(pack)}, **options)
    [log] = evaluate("replan/network", task_args={"pack": str(pack), "tier": "small"}, **options)
    score = log.samples[0].scores["episode_reward"]
    assert (score.value, score.metadata["grade"]["record"]) == (1, True)


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("huge"), huge=HUGE)


@pytest.mark.slow
def test_the_tools_style_over_a_socket_http_and_mcp(huge):
    solution = convoy(*HUGE)
    assert len(json.dumps(solution)) > 1 << 20
    with serving("network", "--pack", huge) as server, wire(server) as socket:
        for choice in {"split": "eval"}, {"task_id": "huge"}:
            assert "too long for a prompt" in str(socket.raw(json.dumps({"type": "reset", "data": choice})))
    with serving("network", "--pack", huge, "--code") as server:
        with RemoteEpisode(server.url, "huge") as episode:
            assert "130 trains, with" in episode.situation
            assert episode.submit(json.dumps(solution, indent=4)).reward == 1

        def arguments():
            first = post(server, "/reset", {"task_id": "huge", "resumable": True}).json()
            return {"plan": solution, "episode_token": first["observation"]["metadata"]["episode_token"]}

        action = {"type": "call_tool", "tool_name": "submit_plan", "arguments": arguments()}
        assert post(server, "/step", {"action": action}).json()["reward"] == 1
        called = rpc(
            server, "tools/call", session_id=new_session(server), name="submit_plan", arguments=arguments()
        )
        assert called["result"]["reward"] == 1


@pytest.mark.slow
def test_the_arena_style_and_verify(tmp_path, cli):  # noqa: F811
    pack = imported(tmp_path, alone=(1, 2), long=LONG)  # a lone train needs no plan
    with serving("network", "--pack", pack, "--arena", "--code") as server:
        with RemoteEpisode(server.url, "long") as episode:
            reply = json.dumps({"tool": "submit_plan", "plan": convoy(*LONG)}, indent=50)
            assert (len(reply) > 1 << 20, episode.reply(reply).reward) == (True, 1)
        report = cli("verify", "network", "--pack", pack, "--url", server.url, "--json").json
    assert (report["ok"], report["tasks"], report["best_known"]) == (True, 2, 1)

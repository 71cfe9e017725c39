"""`replan eval --url`, against real server processes."""

import json
import socket
import threading
from contextlib import closing, suppress

import pytest

import replan
from replan.evaluate.run.folder import RunFolder
from replan.tasks.pack_file import write_pack
from tests.evaluate.stand_in import Fail, Say, calling
from tests.servers import serving, wait_until


@pytest.fixture(scope="module")
def server():
    with serving("port", "--max-checks", 4, "--reward", "dense") as server:
        yield server


def transcripts(folder):
    return [(log.reward, [reply.calls for reply in log.replies]) for log in RunFolder(folder).episodes()]


def test_an_episode_on_a_server_is_the_one_in_process(cli, stand_in, server, task, tmp_path):
    plan = task.world.policies["greedy"](task.public)
    moves = [Say("No call."), Say(calls=[("dance", {}), ("get_situation", {})]), calling("check_plan", "[")]
    moves += [calling("submit_plan", plan, cut_off=True), Fail(400, "tool_use_failed")]
    moves += [Say(calls=[("submit_plan<|channel|>commentary", '{"orders": []}')])]
    moves += [calling("check_plan", plan), calling("submit_plan", plan)]
    stand_in.script = lambda sent: moves[sent.turn]
    flags = [
        "eval",
        "port",
        *stand_in.flags(),
        "--task",
        task.id,
        "--rollouts",
        3,
        "--detail",
        "full",
        "--wording",
        "prose",
    ]
    before = server.metric("replan_sessions")

    assert cli(*flags, "--url", server.url, "--out", tmp_path / "there").status == 0
    assert cli(*flags, "--max-checks", 4, "--reward", "dense", "--out", tmp_path / "here").status == 0
    assert transcripts(tmp_path / "there") == transcripts(tmp_path / "here")
    assert transcripts(tmp_path / "there")[0][0] == replan.grade(task, plan, "dense").reward
    assert len(cli("board", tmp_path / "there", tmp_path / "here", "--json").json["leagues"]) == 1
    wait_until(lambda: server.metric("replan_sessions") <= before, "the sessions to be freed")


@pytest.mark.slow
def test_a_generated_live_task_is_played_on_the_server_too(cli, server, out):
    flags = ["--model", "replanner", "--level", 1, "--live", "--count", 1, "--out", out, "--json"]
    summary = cli("eval", "port", *flags, "--url", server.url).json
    assert (summary["reward"], summary["mean_reward"]) == ("dense", summary["replanner_reward"])


@pytest.mark.slow
def test_an_arena_server_offers_its_style_and_its_tasks(cli, stand_in, starters, tmp_path, out):
    listed, task = tmp_path / "signal.txt", starters[1]
    listed.write_text(f"{task.id}\n")
    stand_in.script = [
        Say("?"),
        Say(json.dumps({"tool": "submit_plan", "plan": task.reference.optimal_plan})),
    ]
    with serving("port", "--arena", "--tasks", listed) as server:
        ran = cli("eval", "port", *stand_in.flags(), "--url", server.url, "--out", out, "--json")
        usual = cli("eval", "port", "--model", "empty", "--url", server.url, "--style", "tools")
    assert (ran.json["mean_reward"], RunFolder(out).header.tasks) == (1.0, [task.id])
    assert "style is arena" in usual.error  # a default that is spelt out is asked for


def test_a_server_of_another_game_is_refused(cli, server, starters, tmp_path, out):
    write_pack(tmp_path / "few.jsonl.gz", starters[0].world, starters[:2])
    flags = ["--model", "optimum", "--url", server.url, "--out", out]
    assert "plays port" in cli("eval", "rail", *flags).error
    assert "another pack" in cli("eval", "port", *flags, "--pack", tmp_path / "few.jsonl.gz").error
    assert "max_checks is 4" in cli("eval", "port", *flags, "--max-checks", 5).error


@pytest.mark.parametrize(
    ("method", "value", "words"), [("gap_k", 7, "grades"), ("rules_text", "Other rules.", "another prompt")]
)
def test_a_server_of_another_version_stops_the_run(cli, server, task, out, monkeypatch, method, value, words):
    monkeypatch.setattr(type(task.world), method, lambda *_: value)
    ran = cli("eval", "port", "--model", "greedy", "--task", task.id, "--url", server.url, "--out", out)
    assert words in ran.error
    assert not list(RunFolder(out).episodes())


class Wire:
    """A connection to the server that a test can cut."""

    def __init__(self, server):
        self._target = ("127.0.0.1", int(server.url.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends, self.down = [], False
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, for_good=False):
        self.down = for_good
        while self._ends:
            with self._ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self.down:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.mark.slow
@pytest.mark.parametrize("for_good", [False, True])
def test_a_lost_session_is_caught_up_or_else_an_error(play, stand_in, server, task, out, for_good):
    def script(sent):
        if sent.turn == 1:
            wire.cut(for_good)
        return calling("check_plan" if sent.turn < 2 else "submit_plan", task.reference.optimal_plan)

    with closing(Wire(server)) as wire:
        summary = play(script, "--url", wire.url, "--retries", 1).json
    if for_good:
        assert (summary["mean_reward"], summary["errors"]) == (None, 1)
    else:
        [(reward, [_, [second], _])] = transcripts(out)
        assert (reward, json.loads(second.answer)["checks_left"], len(stand_in.requests)) == (1.0, 2, 3)

"""The taskset under verifiers itself, against a stand-in endpoint. `.ci/formats` runs these."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from dataclasses import fields
from pathlib import Path

import verifiers.v1 as vf

import replan
from replan.episode.options import EpisodeOptions
from replan.integrations.verifiers import ReplanConfig
from replan.tasks.pack_file import write_pack
from tests.evaluate.stand_in import Fail, Raw, Say, _openai, calling, standing_in
from tests.refusals import refused
from tests.reward.test_dead_ends import LINGERING, ON_TIME, trap

EXAMPLE = Path(__file__).parents[2] / "examples/verifiers.toml"
PORT = replan.load_pack("port")
STARTER = {"world": "port", "split": "starter"}
TASK = PORT.pick(split="starter", index=0)
BEST = TASK.reference.optimal_plan


def whole(move, request):
    """verifiers wants the fields of a completion that our own reader does without."""
    if not isinstance(move, Say):
        return move
    body = _openai(move, request)
    body["choices"][0]["index"] = 0
    body["usage"]["total_tokens"] = sum(body["usage"].values())
    return Raw(body | {"id": "1", "created": 0, "model": "stand-in", "object": "chat.completion"})


def environment(agent=None, **taskset):
    config = {"taskset": {"id": "replan-verifiers", **taskset}, "agent": agent or {}}
    return vf.load_environment(vf.resolve_env_config(config))


def play(env, *moves):
    """The first task's episode, and the requests that the model got."""
    moves = list(moves)

    async def run(url):
        client = vf.EvalClientConfig(base_url=f"{url}/v1", api_key_var="NO_KEY")
        # As a trainer's worker gets it: from its data alone.
        first = next(iter(env.taskset))
        task = type(first)(first.data_type().model_validate_json(first.data.model_dump_json()))
        async with env.serving():
            return await env.run_episode(task, vf.ModelContext(model="stand-in", client=client))

    with standing_in() as model:
        model.script = lambda request: whole(moves.pop(0), request)
        return asyncio.run(run(model.url)), model.requests


def trace_of(played):
    assert played.ok, (played.errors, [trace.errors for trace in played.traces])
    [trace] = played.traces
    return trace


def test_it_takes_every_option_of_an_episode():
    defaults = vars(EpisodeOptions(reward="repaired"))
    assert {it.name: getattr(ReplanConfig(), it.name) for it in fields(EpisodeOptions)} == defaults


def test_a_model_meets_the_same_episode_as_in_process(tmp_path):
    options = {"wording": "table", "max_checks": 2, "reward": "dense"}
    (tmp_path / "system.txt").write_text("Be brief.")
    env = environment(**STARTER, **options, system_prompt=tmp_path / "system.txt")
    checks = Say(calls=[("check_plan", {"plan": []}), ("get_situation", {})], thought="Hm.")
    played, requests = play(env, Say("Let me see."), checks, calling("submit_plan", BEST[1:]))
    episode, trace = replan.Episode(TASK, **options), trace_of(played)
    steps = [episode.reply("Let me see."), episode.check([]), episode.get_situation()]
    heard = [it["content"] for it in requests[-1].messages if it["role"] != "assistant"]
    assert heard == ["Be brief.", episode.prompt, *(step.text for step in steps)]
    assert requests[0].body["tools"] == replan.tools("port")
    assert 0 < trace.reward == episode.submit(BEST[1:]).reward < 1
    assert trace.metrics == {"submitted": 1, "legal": 0, "checks_used": 1}
    assert trace.num_branches == 1, "a trainer gets one sequence"


def test_malformed_and_cut_off_calls_cost_calls_and_lose_no_rollout():
    slips = [Say(calls=[("check_plan", '{"plan": [')]), Say(calls=[("book a table", {})]), Say()]
    played, _ = play(environment(**STARTER, max_calls=4), *slips, calling("submit_plan", BEST, cut_off=True))
    trace = trace_of(played)
    assert (trace.reward, trace.info["replan"]["end_reason"]) == (0, "tool_call_limit")


def test_the_arena_style_has_no_tools():
    played, [request] = play(
        environment(**STARTER, style="arena"), Say(json.dumps({"tool": "submit_plan", "plan": BEST}))
    )
    assert (trace_of(played).reward, "tools" in request.body) == (1, False)


def test_a_spent_limit_scores_0_and_a_providers_fault_is_no_score():
    check, full = calling("check_plan", BEST), Fail(400, "This model's maximum context length is 99 tokens.")
    assert (
        trace_of(play(environment({"max_turns": 1}, **STARTER), check)[0]).rewards["episode_reward"].score
        == 0
    )
    assert trace_of(play(environment(**STARTER), check, full)[0]).rewards["episode_reward"].score == 0
    played, _ = play(environment(**STARTER), check, Fail(401))
    assert (played.ok, played.traces[0].rewards) == (False, {})


def test_a_live_task_is_played_to_its_end():
    episode, moves = replan.Episode(PORT.pick(split="live", index=0), reward="repaired"), []
    while not episode.done:
        moves.append(calling("submit_plan", plan := replan.policy(episode, "replanner")))
        episode.submit(plan)
    played, _ = play(environment(world="port", split="live"), *moves)
    assert trace_of(played).reward == episode.reward > 0


def test_a_dead_end_is_not_scored_or_played_again(tmp_path):
    write_pack(tmp_path / "own", trap().world, [trap()])
    env = environment(pack=tmp_path / "own", split=trap().split)
    played, _ = play(env, calling("submit_plan", LINGERING), calling("submit_plan", ON_TIME))
    assert (played.ok, env.complete(played)) == (False, True)
    assert played.traces[0].rewards == {"episode_reward": None}


def test_a_program_runs_off_the_event_loop(monkeypatch):
    threads, step = [], replan.Episode.step
    monkeypatch.setattr(
        replan.Episode,
        "step",
        lambda *given, **more: threads.append(threading.get_ident()) or step(*given, **more),
    )
    program = Say(calls=[("run_python", {"code": f"propose({BEST})"})])
    played, _ = play(
        environment(**STARTER, code=True, code_seconds=1), program, calling("submit_plan", "proposed")
    )
    assert trace_of(played).reward == 1
    assert len(threads) == 2
    assert threading.get_ident() not in threads


def test_held_out_tasks_come_only_by_name_and_no_other_harness_plays(tmp_path):
    assert next(iter(environment(world="port").taskset)).data.id == PORT.ids("train")[0]
    (tmp_path / "ids.txt").write_text(held_out := PORT.ids("eval")[0])
    listed = {"world": "port", "tasks": tmp_path / "ids.txt"}
    assert [task.data.id for task in environment(**listed, split="eval").taskset] == [held_out]
    for taskset in (listed, STARTER | {"wording": "held-out"}):
        with refused("held_out"):
            list(environment(**taskset).taskset)
    with refused("clashing_options"):
        environment({"harness": {"id": "bash"}})


def test_the_example_runs_under_vf_eval(tmp_path):
    pack = replan.load_pack("rail")
    task = pack.pick(split="eval", index=0)
    with standing_in() as model:
        model.script = lambda request: whole(calling("submit_plan", task.reference.optimal_plan), request)
        command = [Path(sys.executable).with_name("vf-eval"), "@", EXAMPLE, "--model", "stand-in", "-n", "1"]
        command += ["--client.base-url", f"{model.url}/v1", "--no-rich"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)}, capture_output=True
        )
    assert done.returncode == 0, done.stderr.decode()
    [stored] = tmp_path.glob("outputs/*/traces.jsonl")
    traces = [trace for line in stored.read_text().splitlines() for trace in json.loads(line)["traces"]]
    assert [trace["rewards"]["episode_reward"]["score"] for trace in traces] == [1, 1]
    assert "optimal" not in json.dumps([trace["task"] | trace["info"] for trace in traces])

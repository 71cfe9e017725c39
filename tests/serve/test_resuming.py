import json
from concurrent.futures import ThreadPoolExecutor

from tests.serve.wire import action, post, text_of, wire


def new_token(server, **wish):
    return post(server, "/reset", {"resumable": True, **wish}).json()["metadata"]["episode_token"]


def step(server, token, tool, plan=None):
    return post(server, "/step", {"action": action(tool, plan=plan, episode_token=token)})


def test_an_episode_is_played_over_plain_http_and_a_repeated_submit_repeats_the_grade(tools, task, best):
    token = new_token(tools, task_id=task.id)
    assert json.loads(text_of(step(tools, token, "check_plan", best).json()))["checks_left"] == 9
    first, again = (step(tools, token, "submit_plan", plan).json() for plan in (best, []))
    assert (first["reward"], again["reward"], again["done"]) == (1.0, 0.0, True)
    assert again["metadata"] == first["metadata"]


def test_submits_that_race_are_paid_once(tools, task, best):
    token = new_token(tools, task_id=task.id)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: step(tools, token, "submit_plan", best).json(), range(8)))
    assert sorted(reply["reward"] for reply in replies) == [0.0] * 7 + [1.0]


def test_a_new_socket_continues_after_a_drop(tools, task, best):
    with wire(tools) as client:
        token = client.reset(task_id=task.id, resumable=True)["metadata"]["episode_token"]
        client.call("check_plan", plan=[])
        client.socket.close_socket()
    with wire(tools) as client:
        client.call("check_plan", plan=[], episode_token=token)
        assert client.state()["checks_used"] == 2
        assert client.call("submit_plan", plan=best)["reward"] == 1.0


def test_a_token_never_costs_a_session_its_own_episode(tools, task, best):
    with wire(tools) as client:
        client.reset(task_id=task.id)
        assert client.call("submit_plan", plan=[], episode_token=new_token(tools))["done"]
        for wrong in ("guess", "", 7, ["x"]):
            assert "Call reset" in client.call("submit_plan", plan=[], episode_token=wrong)["message"]
        assert client.call("submit_plan", plan=best, episode_token=None)["reward"] == 1.0


def test_tokens_are_opt_in_unrelated_to_the_reset_and_outside_the_tool_schemas(tools):
    one, other = (new_token(tools, seed=1, episode_id="same") for _ in range(2))
    assert one != other
    assert step(tools, "same", "get_situation").status_code == 409
    with wire(tools) as client:
        assert "token" not in json.dumps(
            [list(client.reset()["metadata"]), client.ask("step", {"type": "list_tools"})]
        )


def test_a_full_store_refuses_a_new_episode_rather_than_lose_a_live_one(tight):
    one, other = new_token(tight), new_token(tight)
    refused = post(tight, "/reset", {"resumable": True})
    assert refused.status_code == 429
    assert "limit of 2" in refused.text
    assert step(tight, other, "submit_plan", []).json()["done"]
    third = new_token(tight)
    assert step(tight, other, "submit_plan", []).status_code == 409
    assert [step(tight, token, "submit_plan", []).status_code for token in (one, third)] == [200, 200]
    assert tight.metric("replan_resumable_episodes") == 2


def test_the_token_may_be_in_arguments_that_are_text_or_beside_the_action(tools, task, best):
    token = new_token(tools, task_id=task.id)
    inside = {"tool_name": "check_plan", "arguments": json.dumps({"plan": [], "episode_token": token})}
    assert json.loads(text_of(post(tools, "/step", {"action": inside}).json()))["calls_left"] == 23
    beside = post(tools, "/step", {"action": "No call.", "episode_token": token})
    assert json.loads(text_of(beside.json()))["calls_left"] == 22

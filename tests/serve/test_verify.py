import json

import msgspec
import pytest

from replan import Task
from replan.cli.verify import command
from replan.client.session import server_info
from replan.tasks.pack_file import write_pack
from replan.tasks.task_list import write_task_list
from tests.refusals import refused
from tests.serve.wire import get, post, wire


@pytest.fixture
def listing(tmp_path):
    def first_three(pack, split="train"):
        write_task_list(tmp_path / "tasks.txt", pack.ids(split)[:3])
        return tmp_path / "tasks.txt"

    return first_three


@pytest.mark.parametrize(
    ("server", "world", "split", "style"),
    [
        ("tools", "rail", "train", "tools"),
        ("tight", "port", "eval", "tools"),
        ("arena", "port", "train", "arena"),
    ],
)
def test_both_worlds_pass_in_both_styles(request, capsys, listing, server, world, split, style):
    url = request.getfixturevalue(server).url
    command(world, url=url, tasks=listing(request.getfixturevalue(world), split), json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["style"], report["tasks"]) == (True, style, 3)
    assert [outcome["passed"] for outcome in report["outcomes"]] == [3] * (8 if style == "arena" else 7)


@pytest.mark.slow
@pytest.mark.parametrize(("reward", "wording"), [("optimal", "held-out"), ("repaired", "mixed")])
def test_it_starts_a_server_with_the_options_that_are_asked_for(capsys, listing, rail, reward, wording):
    options = {"arena": True, "reward": reward, "wording": wording}
    for split in ("eval", "live"):
        command("rail", split=(split,), tasks=listing(rail, split), json=True, **options)
        report = json.loads(capsys.readouterr().out)
        assert (report["ok"], report["style"], report["reward"], report["tasks"]) == (
            True,
            "arena",
            reward,
            3,
        )


@pytest.mark.slow
def test_it_starts_a_server_with_the_code_seconds_that_are_asked_for(capsys, listing, port):
    command("port", tasks=listing(port), code=True, code_seconds=2, json=True)  # which it then requires
    assert json.loads(capsys.readouterr().out)["ok"]


def test_it_fails_when_the_server_does_not_pay_the_optimum(capsys, arena, port, tmp_path):
    spoiled, *sound = (port[task_id] for task_id in port.ids("train")[:3])
    reference = msgspec.structs.replace(spoiled.reference, optimal_plan=spoiled.reference.optimal_plan[1:])
    write_pack(tmp_path / "pack.gz", port.world, [Task(port.world, spoiled.public, reference), *sound])
    with refused("missed", "3 "):
        command("port", url=arena.url, pack=tmp_path / "pack.gz")
    assert f"{spoiled.id}, optimum as a JSON string: It paid 0.1" in capsys.readouterr().out


def test_it_names_a_server_that_is_not_the_one_meant(tools, arena, port, tmp_path):
    write_pack(tmp_path / "one.gz", port.world, [port.pick(index=0)])
    for world, options, code in [
        ("port", {"url": tools.url}, "other_server"),
        ("rail", {"url": tools.url, "arena": True}, "other_server"),
        ("rail", {"url": tools.url, "wording": "mixed"}, "other_server"),
        ("rail", {"url": tools.url, "code_seconds": 2}, "other_server"),
        ("port", {"url": arena.url, "split": ("eval",)}, "no_tasks"),
        ("port", {"url": arena.url, "pack": tmp_path / "one.gz"}, "other_server"),
        ("rail", {"url": f"{tools.url}/nothing"}, "no_server"),
        ("rail", {"url": "localhost"}, "bad_url"),
    ]:
        with refused(code):
            command(world, **options)
    assert server_info(arena.ws_url).options.reward == "dense"


def test_no_route_gives_out_a_reference_or_a_token_even_after_verify(tools, rail, listing, task, best):
    command("rail", url=tools.url, tasks=listing(rail))
    with wire(tools) as client:
        first = client.reset(task_id=task.id, resumable=True)
        token = first["metadata"].pop("episode_token")
        del first["observation"]
        client.call("check_plan", plan=[{"note": token}], episode_token=token)
        client.call(token)
        client.call("check_plan", plan=[*best, {}])
        client.call("check_plan", plan=best)
        during = [first, client.state(), post(tools, "/rail_ops/task", {"split": "train", "index": 0}).json()]
        paths = [
            "/state",
            "/healthz",
            "/metrics",
            "/metadata",
            "/api/site.json",
            "/api/tasks/rail",
            "/api/watch",
        ]
        paths += [
            f"/api/task/rail/{task.id}",
            *(f"/api/watch/{row['id']}" for row in get(tools, "/api/watch").json()[:25]),
        ]
        pages = [get(tools, path).raise_for_status().text for path in paths]
    everything = "".join([*pages, json.dumps(during), tools.log()])
    assert "note" in everything, "The watched episode is not shown at all."
    squeezed = everything.replace("\\", "").replace(" ", "")
    assert json.dumps(best, separators=(",", ":"))[1:-1].replace(" ", "") not in squeezed
    for secret in ("optimal_plan", "optimal_cost", "floor_cost", token[-20:]):
        assert secret not in everything
    for path in (f"/api/plan/rail/optimum/{task.id}", f"/api/tasks/{task.id}/reference"):
        assert get(tools, path).status_code == 404


def test_nobody_is_watched_by_default(tight):
    assert get(tight, "/api/watch").status_code == 404

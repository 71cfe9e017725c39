import json
from functools import partial

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import replan
from replan.integrations.gymnasium import ReplanEnv
from replan.tasks.pack_file import write_pack
from tests.refusals import refused
from tests.reward.test_dead_ends import LINGERING, trap

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def reply(tool, **arguments):
    return json.dumps({"tool": tool, **arguments}, ensure_ascii=False)


@pytest.mark.parametrize("world", ["rail", "port", "network"])
def test_gymnasiums_checker_finds_nothing(world):
    check_env(gymnasium.make(f"replan.integrations.gymnasium:replan/{world}-v0").unwrapped)


def test_it_plays_the_arena_episode_of_the_seeds_task():
    env = gymnasium.make("replan/rail-v0", max_checks=2, wording="prose")
    task = replan.load_pack("rail").pick(seed=7)
    episode = replan.Episode(task, style="arena", reward="repaired", max_checks=2, wording="prose")
    prompt, info = env.reset(seed=7)
    assert (prompt, info["task_id"]) == (episode.prompt, task.id)
    best = task.reference.optimal_plan
    for action in ("Hm… 列車", reply("check_plan", plan=[]), reply("submit_plan", plan=best)):
        text, reward, terminated, truncated, info = env.step(action)
        assert (replan.Step(text, reward, terminated), truncated) == (episode.reply(action), False)
        assert action in env.action_space
        assert text in env.observation_space
    assert (reward, info["end_reason"], info["legal"]) == (1, "submitted", True)
    assert env.step(action)[1:3] == (0, True), "it pays once"


def test_resets_go_on_to_other_training_tasks_and_take_options():
    env, pack = ReplanEnv("port"), replan.load_pack("port")
    drawn = [env.reset(seed=1)[1]["task_id"], *(env.reset()[1]["task_id"] for _ in range(4))]
    assert len(set(drawn) & set(pack.ids("train"))) == 5
    assert env.reset(seed=1, options={"split": "eval", "index": 3})[1]["task_id"] == pack.ids("eval")[3]
    with refused("unknown_name"):
        env.reset(options={"task": drawn[0]})


def test_the_last_call_terminates():
    env = ReplanEnv("port", max_calls=1)
    env.reset(seed=0)
    assert env.step("")[1:4] == (0, True, False)


def test_a_live_task_goes_on_until_its_last_submit():
    env, steps = ReplanEnv("port", split="live"), []
    env.reset(options={"index": 0})
    while not env.episode.done:
        steps.append(env.step(reply("submit_plan", plan=replan.policy(env.episode, "replanner")))[1:4])
    assert steps == [*[(0, False, False)] * len(env.episode.task.news), (env.episode.reward, True, False)]
    assert env.episode.reward > 0


def test_a_dead_end_truncates(tmp_path):
    write_pack(tmp_path / "own", trap().world, [trap()])
    env = ReplanEnv("rail", pack=tmp_path / "own", split=trap().split)
    env.reset()
    env.step(reply("submit_plan", plan=LINGERING))
    assert env.step(reply("finish"))[1:4] == (0, False, True)


@pytest.mark.slow
def test_a_program_proposes_the_plan():
    env = ReplanEnv("port", split="starter", code=True, code_seconds=1)
    env.reset(seed=0)
    text, *_ = env.step(
        reply("run_python", code=f"print('船'); propose({env.episode.task.reference.optimal_plan})")
    )
    assert "船" in text
    assert env.step(reply("submit_plan", plan="proposed"))[1:3] == (1, True)


def test_a_vector_of_them_steps_together():
    envs = gymnasium.make_vec("replan/port-v0", 2, "sync", split="starter")
    prompts, _ = envs.reset(seed=0)
    _, _, terminated, _, info = envs.step((reply("finish"), reply("check_plan", plan=[])))
    assert (len(set(prompts)), list(terminated), list(info["end_reason"])) == (
        2,
        [True, False],
        ["finished", ""],
    )


@pytest.mark.parametrize(
    ("keywords", "code"),
    [
        ({"style": "tools"}, "no_style"),
        ({"max_check": 3}, "unknown_name"),
        ({"tier": "calm seas"}, "unknown_name"),
        ({"wording": "verse"}, "unknown_name"),
        ({"live": True}, "held_out"),
    ],
)
def test_a_mistake_is_refused_at_once(keywords, code):
    with refused(code):
        ReplanEnv("port", **keywords)


def test_held_out_tasks_and_words_come_only_by_name(tmp_path):
    (tmp_path / "ids.txt").write_text(task_id := replan.load_pack("port").ids("eval")[0])
    listed = partial(ReplanEnv, "port", tasks=tmp_path / "ids.txt")
    with refused("held_out"):
        listed()
    with refused("held_out"):
        ReplanEnv("port", wording="held-out").reset()
    assert listed(split="eval", wording="held-out").reset()[1]["task_id"] == task_id

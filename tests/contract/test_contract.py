"""What every world must do. It runs on each one in the registry, so REPLAN_WORLDS adds yours."""

import copy
import json
import subprocess
import sys
from contextlib import suppress
from itertools import islice, product
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import replan
from replan.core.drawer import DroppedError
from replan.core.grading import REWARDS
from replan.core.task import Reference
from replan.worlds import WORLDS

NAMES = list(dict.fromkeys([*WORLDS, "clinic"]))
SEEDS = (0, 1, 7, 2**70)

JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.just(10**400),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module", params=NAMES)
def pack(request):
    return replan.load_pack(request.param)


@pytest.fixture(scope="module")
def tasks(pack):
    """Three tasks from each split."""
    return [pack.pick(split=split, seed=seed) for split, seed in product(pack.counts, range(3))]


def slipped(random, task):
    """The optimal plan with one entry dropped, nudged, or short of a key."""
    plan = copy.deepcopy(task.reference.optimal_plan)
    entry = plan.pop(random.randrange(len(plan)))
    numbers = [key for key, value in entry.items() if type(value) is int]
    move = random.choice(["drop", "nudge", "nudge", "thin"])
    if move == "nudge" and numbers:
        entry[random.choice(numbers)] += random.choice([-2, -1, 1, 2])
    elif move == "thin":
        del entry[random.choice(list(entry))]
    return plan if move == "drop" else [*plan, entry]


def test_the_same_seed_gives_the_same_task_and_prompt_in_another_process(pack):
    script = (
        "import json, replan\n"
        f"tasks = [replan.load_pack({pack.world.name!r}).pick(seed=seed) for seed in {SEEDS}]\n"
        "print(json.dumps({task.id: replan.Episode(task).prompt for task in tasks}))"
    )
    there = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert there == {task.id: replan.Episode(task).prompt for task in (pack.pick(seed=s) for s in SEEDS)}
    assert len(there) > 1


def test_the_drawer_gives_the_packs_task_for_its_id(pack, tasks):
    drawer = pack.world.drawer(None, None)
    for task in tasks:
        assert drawer.draw(task.id) == task.public


def test_candidates_have_distinct_ids_and_are_drawn_into_their_split(pack):
    drawer, seen = pack.world.drawer(None, None), []
    for split in pack.counts:
        streams = [drawer.candidates(split, stratum) for stratum in drawer.strata(split)]
        ids = [*drawer.fixed(split), *(task_id for stream in streams for task_id in islice(stream, 4))]
        seen += ids
        drawn = []
        for task_id in ids:
            with suppress(DroppedError):
                task = drawer.draw(task_id)
                drawn.append(task)
                assert (task.task_id, task.split) == (task_id, split)
        assert drawn
    assert len(seen) == len(set(seen))


@pytest.mark.parametrize("reward", REWARDS)
def test_the_reference_scores_1_as_a_list_and_as_text(tasks, reward):
    for task in tasks:
        for plan in (task.reference.optimal_plan, json.dumps(task.reference.optimal_plan)):
            step = replan.Episode(task, reward=reward).submit(plan)
            assert (step.reward, step.done) == (1.0, True)


def test_no_plan_beats_the_reference_and_any_legal_plan_beats_any_illegal_one(pack, tasks):
    random, legal = Random(0), []
    for task in tasks[::2]:
        plans = [policy(task.public) for policy in pack.world.policies.values()]
        for plan, reward in product([*plans, *(slipped(random, task) for _ in range(20))], REWARDS):
            graded = replan.grade(task, plan, reward)
            legal.append(graded.legal)
            if graded.legal:
                assert graded.cost >= task.reference.optimal_cost
                assert 0.2 <= graded.reward <= 1.0
                assert (graded.reward == 1.0) == (graded.cost == task.reference.optimal_cost)
            else:
                assert 0.0 <= graded.reward < 0.2
    assert set(legal) == {True, False}


def test_the_floor_is_below_the_reference(pack, tasks):
    for task in tasks:
        assert pack.world.floor(task.public) == task.reference.floor_cost <= task.reference.optimal_cost


def test_the_solver_finds_the_optimum_without_the_reference(pack):
    task = pack.pick(split=list(pack.counts)[-1], index=0)
    best = replan.solve(replan.Task(pack.world, task.public), seconds=600)
    assert (best.proven, best.cost) == (True, task.reference.optimal_cost)


def test_the_example_plan_is_readable_and_is_not_the_answer(pack, tasks):
    for task in tasks:
        graded = replan.grade(task, pack.world.example_plan(task.public))
        assert not graded.problems
        assert graded.reward < 1.0


@settings(max_examples=30)
@given(junk=JUNK, data=st.data())
def test_junk_never_raises_and_never_passes(pack, tasks, junk, data):
    task = tasks[-1]
    best = task.reference.optimal_plan
    key = data.draw(st.sampled_from(list(pack.world.entry_schema["properties"])))
    for style in ("tools", "arena"):
        episode = replan.Episode(task, style=style)
        for plan in (junk, json.dumps(junk), [best[0] | {key: junk}, *best[1:]]):
            assert episode.check(plan).reward == 0.0
        assert episode.submit([*best, junk]).reward < 0.2
    assert replan.grade(task, junk).reward < 0.2


@pytest.mark.parametrize("style", ["tools", "arena"])
@pytest.mark.parametrize("detail", ["compact", "full"])
def test_nothing_that_an_agent_sees_before_it_submits_depends_on_the_reference(pack, tasks, style, detail):
    def seen(task, plans):
        episode = replan.Episode(task, style=style, detail=detail)
        checks = [episode.check(plan).text for plan in plans]
        return [episode.prompt, episode.get_situation().text, *checks, repr(task)]

    other = Reference(optimal_cost=987654, floor_cost=876543, optimal_plan=[{"secret": "plan"}])
    for task in tasks[::3]:
        plans = [], task.reference.optimal_plan[1:], task.reference.optimal_plan
        assert seen(task, plans) == seen(replan.Task(pack.world, task.public, other), plans)
        assert b"optimal" not in msgspec.json.encode(task.public)


def test_a_final_grade_does_not_give_the_optimal_plan(pack, tasks):
    task = tasks[0]
    marked = msgspec.structs.replace(task.reference, optimal_plan=[{"secret": "plan"}])
    for plan in ("junk", [], task.reference.optimal_plan):
        episode = replan.Episode(replan.Task(pack.world, task.public, marked))
        assert "secret" not in episode.submit(plan).text + json.dumps(episode.grade_fields())

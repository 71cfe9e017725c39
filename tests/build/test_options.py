"""Other seeds, chosen tiers, excluded packs, levels, live tasks and test sets."""

import shlex
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import islice

import pytest
from msgspec import structs

import replan
from replan.cli import app
from replan.core.drawer import DroppedError
from replan.episode.policies import replanner_reward
from replan.tasks.build import Recipe, build
from replan.tasks.build.candidates import EXCLUDED, EXCLUDED_PROBLEM
from replan.tasks.build.overlap import problem_digest
from replan.tasks.build.supply import open_supply
from replan.tasks.cache import proof_sources
from replan.tasks.pack_file import write_pack
from replan.worlds import WORLDS
from replan.worlds.rail.tasks.record import DATA
from tests.refusals import refused

STARTER = Recipe("port", train=0, eval=0, starter=4, seconds=2)


@pytest.fixture
def built(tmp_path):
    def built(recipe, name="pack.gz"):
        build(recipe, tmp_path / name, workers=1)
        return replan.load_pack(tmp_path / name)

    return built


def problems(pack):
    return {problem_digest(task.whole.public) for task in pack}


def run(command, out):
    app([*shlex.split(command)[1:], "--out", str(out), "--workers", "1"], result_action="return_value")


@pytest.mark.slow
def test_seed_0_gives_the_shipped_tasks_and_each_other_seed_new_ones(built):
    shipped = replan.load_pack("port")
    packs = [built(replace(STARTER, seed=seed), f"{seed}.gz") for seed in range(3)]
    assert packs[0].ids() == shipped.ids("starter")[:4]
    assert not any(task_id in shipped for pack in packs[1:] for task_id in pack.ids())
    assert len(set().union(*map(problems, packs))) == 12
    assert {task.public.week_start_utc for task in packs[1]} != {
        task.public.week_start_utc for task in packs[2]
    }


def test_another_seed_keeps_eval_apart_from_training():
    supply = open_supply(Recipe("rail", seed=5))
    for split in "train", "eval":
        ids = [lot.id for lot in islice(supply.lots(split, "loop"), 50)]
        weeks = {date.fromisoformat(task_id[5:15]).isocalendar().week for task_id in ids}
        assert {week in (4, 7, 11, 17, 22, 25) for week in weeks} == {split == "eval"}


def test_a_tier_narrows_every_split_and_leaves_out_those_without_it(built):
    pack = built(Recipe("watched", train=5, eval=2, tiers=("busy",)))
    assert (pack.counts, pack.tiers(), pack.manifest.build["warnings"]) == (
        {"train": 5, "eval": 2},
        ["busy"],
        [],
    )


def test_a_tier_covers_each_quay_and_may_be_the_real_one():
    assert sorted(open_supply(Recipe("port", tiers=("storm",))).strata("train")) == ["24B-storm", "36A-storm"]
    real = open_supply(Recipe("rail", tiers=("real",)))
    assert (real.strata("train"), len(real.fixed("train"))) == ([], 4)


def test_an_excluded_pack_shares_no_id_or_problem_however_many_tasks_it_has(built, tmp_path, monkeypatch):
    recipe = Recipe("watched", train=30, eval=0, starter=0, tiers=("busy",))
    first = built(recipe, "first.gz")
    monkeypatch.setattr("replan.tasks.build.shortlist.PATIENCE", 25)
    second = built(replace(recipe, train=5, exclude=(str(tmp_path / "first.gz"),)))
    assert problems(first).isdisjoint(problems(second))
    assert second.manifest.build["dropped"][EXCLUDED] == 30
    assert "--exclude first.gz " in second.manifest.command


def test_a_task_is_excluded_under_another_id_too(built, tmp_path):
    recipe = Recipe("watched", train=3, eval=0, starter=0, tiers=("busy",))
    first = built(recipe, "first.gz")
    renamed = [
        replan.Task(it.world, structs.replace(it.public, task_id=f"{it.id}x"), it.reference) for it in first
    ]
    write_pack(tmp_path / "renamed.gz", first.world, renamed)
    second = built(replace(recipe, exclude=(str(tmp_path / "renamed.gz"),)))
    assert problems(first).isdisjoint(problems(second))
    assert second.manifest.build["dropped"][EXCLUDED_PROBLEM] == 3


def drafts(recipe, split, each):
    supply = open_supply(recipe)
    lots = [lot for stratum in supply.strata(split) for lot in islice(supply.lots(split, stratum), each)]
    for lot in [*supply.fixed(split), *lots]:
        with suppress(DroppedError):
            yield lot.draft()


@pytest.mark.parametrize("live", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("copied", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_rail_trains_on_no_week_of_the_shipped_eval_whichever_are_held_out(copied, live):
    recipe = Recipe("rail", held_out=(3,), live=live, record=DATA if copied else None)
    weeks = {
        split: {date.fromisoformat(task.day).isocalendar().week for task in drafts(recipe, split, 15)}
        for split in recipe.splits
    }
    trained = weeks["train"] | weeks["starter"]
    assert (weeks["eval"], trained & {3, 4, 7, 11, 17, 22, 25}, len(trained) > 7) == ({3}, set(), True)


@pytest.mark.slow
def test_port_trains_on_no_call_of_either_eval_not_even_as_an_unscheduled_one():
    def calls(tasks):
        return {ship.call for task in tasks for ship in task.ships}

    recipe, shipped = Recipe("port", held_out=(20, 21, 22)), replan.load_pack("port")
    own = calls(drafts(recipe, "eval", 3))
    trained = calls([*drafts(recipe, "train", 10), *drafts(recipe, "starter", 40)])
    assert (bool(own), len(trained) > 300) == (True, True)
    assert trained.isdisjoint(own | calls(shipped[task_id].public for task_id in shipped.ids("eval")))


@pytest.mark.parametrize("live", [False, True])
def test_levels_take_turns_and_hold_the_tasks_that_their_ids_rebuild(built, tmp_path, live):
    pack = built(Recipe("rail", train=4, levels=(1, 0), seed=2, live=live))
    wanted = [replan.generate("rail", level, 2_000_000 + n, live) for n in range(2) for level in range(2)]
    assert [(task.public, task.news) for task in pack] == [(task.public, task.news) for task in wanted]
    assert not any(task.held_out for task in pack)
    run(pack.manifest.command, tmp_path / "again.gz")
    assert (tmp_path / "again.gz").read_bytes() == (tmp_path / "pack.gz").read_bytes()


def test_live_tasks_tell_nothing_by_name_and_come_back_from_the_journal(built, tmp_path):
    recipe = Recipe("rail", train=0, starter=3, eval=0, live=True)
    pack, first = built(recipe), (tmp_path / "pack.gz").read_bytes()
    assert pack.ids() == sorted(pack.ids())
    for task in pack:
        assert (task.id[:10], task.split, task.tier, task.live) == ("rail-live-", "starter", "live", True)
        assert replanner_reward(task) > 0.2
    proofs = []
    build(recipe, tmp_path / "pack.gz", workers=1, progress=lambda status: proofs.append(status.proofs))
    assert (max(proofs), (tmp_path / "pack.gz").read_bytes()) == (0, first)


def test_a_journal_is_stale_once_shared_code_changes():
    sources = proof_sources(WORLDS["port"])
    assert {"core", "grading", "episode", "tasks", "kit", "solve"} <= {it.parent.name for it in sources}
    assert {"cpsat.py", "pipeline.py", "proof.py"} <= {it.name for it in sources}


@pytest.mark.parametrize(
    ("options", "code", "named"),
    [
        ("watched --train -1", "out_of_range", "--train"),
        ("watched --eval 1000000000", "out_of_range", "--eval"),
        ("watched --train 0 --eval 0 --starter 0", "no_tasks", None),
        ("watched --held-out 4,54", "out_of_range", "54"),
        ("watched --held-out 9-7", "wrong_type", "9-7"),
        ("watched --held-out may", "wrong_type", "may"),
        ("watched --seconds nan", "out_of_range", "nan"),
        ("watched --seed -1", "out_of_range", "--seed"),
        ("watched --workers 0", "out_of_range", "--workers"),
        ("watched --workers 1000000", "out_of_range", "--workers"),
        ("watched --out .", "not_a_file", None),
        ("port --tier gale", "unknown_name", "gale.*busy"),
        ("rail --exclude port", "other_world", "port"),
        ("rail --level 8-10", "out_of_range", "10"),
        (f"rail --level 0 --seed {2**64}", "out_of_range", "seed"),
        ("rail --level easy", "wrong_type", "--level"),
        ("rail --level 1 --eval 5", "clashing_options", "--eval"),
        ("rail --hard 5 --train 5", "clashing_options", "--train"),
        ("rail --hard 0", "no_tasks", None),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(options, code, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with refused(code, named):
        app(["build", *options.split()])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "lacking"),
    [("--level 1", "levels"), ("--hard 1", "levels"), ("--live", "live"), ("--exclude no.gz", "no.gz")],
)
def test_what_is_lacking_is_named_before_anything_is_written(options, lacking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(replan.ReplanError, match=lacking):
        app(["build", "watched", *options.split()])
    assert list(tmp_path.iterdir()) == []

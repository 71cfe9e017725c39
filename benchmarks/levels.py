"""How hard each level is, how long its tasks take to make, and whether the second checker agrees on them.

python -m benchmarks.levels WORLD [--levels 0 1 ...] [--seeds 200] [--live]
python -m benchmarks.levels WORLD --times [--levels 0 1 ...] [--seeds 200] [--live] [--keep FILE]
python -m benchmarks.levels WORLD --splits eval unseen hard [--seeds 200]
python -m benchmarks.levels WORLD --distinct [--live] [--seeds 1500]

`--keep` adds each task's time and digest to FILE as it is made, and makes none that is there already.
"""

import time
from pathlib import Path
from random import Random
from statistics import fmean, median, stdev
from typing import Annotated

import cyclopts

import replan
from replan.episode.policies import played
from replan.tasks.ids import generated_id
from replan.tasks.pipeline import rebuild
from replan.worlds import WORLDS
from tests.generate import cheap, pins
from tests.generate.checkers import cross_check, problem
from tests.tokens import count_tokens

SEVERAL = cyclopts.Parameter(consume_multiple=True)
POLICIES = "follow-prompt", "follow-checks", "greedy"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def mean(values):
    """With its standard error."""
    return f"{fmean(values):.3f} ± {stdev(values) / len(values) ** 0.5:.3f}"


def policy_means(tasks):
    return [f"{fmean(played(task, name, 'repaired').reward for task in tasks):.2f}" for name in POLICIES]


def hardness(tasks):
    """Under `repaired`. The lazy plan is the one with the best mean."""
    lazy = cheap.lazy_policies(tasks[0].world.name)
    means = map(fmean, zip(*(cheap.rewards(task, lazy.values()) for task in tasks), strict=True))
    searched = [replan.grade(task, replan.policy(task, "search"), "repaired").reward for task in tasks]
    for task in tasks:
        cross_check(task, Random(task.id), slips=2)
    return (
        *policy_means(tasks),
        "{:.2f} ({})".format(*max(zip(means, lazy, strict=True))),
        f"{fmean(map(cheap.near_miss, tasks)):.2f}",
        mean(searched),
        max(count_tokens(replan.Episode(task).prompt) for task in tasks),
    )


def live_figures(tasks):
    episodes = [played(task, "replanner", "repaired") for task in tasks]
    first = [(task.whole, episode.history[0].plan) for task, episode in zip(tasks, episodes, strict=True)]
    return (
        f"{fmean(len(task.news) + 1 for task in tasks):.1f}",
        *policy_means(tasks),
        mean([episode.reward for episode in episodes]),
        f"{fmean(episode.grade.legal for episode in episodes):.0%}",
        f"{fmean(replan.grade(*pair).legal for pair in first):.0%}",
    )


def seconds_to_make(world, task_id, keep):
    for line in keep.read_text().splitlines() if keep and keep.exists() else ():
        if line.startswith(f"{task_id} "):
            return float(line.split()[1])
    began = time.process_time()
    task = rebuild(WORLDS[world], task_id)
    seconds = time.process_time() - began
    if keep:
        with keep.open("a") as file:
            print(task_id, f"{seconds:.3f}", pins.of_task(task), file=file)
    return seconds


def time_levels(world, levels, seeds, live, keep):
    replan.generate(world, 0, 0)  # the imports are not timed
    row("Level", "Seeds", "Median s", "Worst s", "Its seed")
    for level in levels:
        ids = (generated_id(WORLDS[world], level, seed, live) for seed in range(seeds))
        seconds = [seconds_to_make(world, task_id, keep) for task_id in ids]
        row(level, seeds, f"{median(seconds):.3f}", f"{max(seconds):.2f}", seconds.index(max(seconds)))


def problems(world, level, seeds, live, test=False):
    ids = (generated_id(WORLDS[world], level, seed, live, test) for seed in range(seeds))
    return [problem(rebuild(WORLDS[world], task_id).public) for task_id in ids]


def different(world, level, seeds, live):
    """How many training seeds are different problems, and how many test tasks are among them."""
    training, tests = set(problems(world, level, seeds, live)), problems(world, level, 200, live, test=True)
    return f"{len(training)} of {seeds}", f"{sum(it in training for it in tests)} of {len(tests)}"


def main(
    world: str,
    *,
    levels: Annotated[tuple[int, ...], SEVERAL] = tuple(range(10)),
    seeds: int = 200,
    splits: Annotated[tuple[str, ...], SEVERAL] = (),
    live: bool = False,
    distinct: bool = False,
    times: bool = False,
    keep: Path | None = None,
):
    columns = *POLICIES, "Lazy", "Near miss", "search", "Most tokens"
    if distinct:
        for level in levels:
            row(level, *different(world, level, seeds, live))
    elif times:
        time_levels(world, levels, seeds, live, keep)
    elif splits:
        row("Split", "Tasks", *columns)
        pack = replan.load_pack(world)
        for split in splits:
            tasks = [pack[task_id] for task_id in pack.ids(split)[:seeds]]
            row(split, len(tasks), *hardness(tasks))
    else:
        yardstick = "Stages", *POLICIES, "Replanner", "It ends legally", "Its first plan stays legal"
        row("Level", "Seeds", *(yardstick if live else columns))
        for level in levels:
            tasks = [replan.generate(world, level, seed, live) for seed in range(seeds)]
            row(level, seeds, *(live_figures(tasks) if live else hardness(tasks)))


if __name__ == "__main__":
    cyclopts.run(main)

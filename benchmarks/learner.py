"""Which way each reward pulls a small policy-gradient learner.

    python -m benchmarks.learner WORLD --rewards dense repaired

The policy is one table of logits for each choice in a task's plan, and starts uniform. Each step samples a
group of plans, lets them slip as a model's do, and moves the logits by the group's normalised advantages.
The most likely plan is graded at the end. It cannot reason, so it does not show what a model will reach.
"""

import json
import random
import sys
import time
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import Annotated

import cyclopts
import numpy as np

import replan
from replan.grading.slips import off_by_one
from replan.worlds.rail.model.clock import clock
from replan.worlds.rail.model.simulator import simulate

# One setting, for every reward and world.
STEPS = 600
GROUP = 8
RATE = 0.2  # Adam's
ENTROPY = 0.2  # the weight of the bonus for keeping choices open, which falls to 0 over the steps
FLOOR = 1e-4  # added to a group's standard deviation, as TRL does, so that tiny rewards teach nothing
SLIP = 0.05  # the chance that an entry has a number off by one

WAITS = (0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 24, 30, 36, 48, 60, 72, 96, 144, 200, 300, 450, 600)
HOLDS = (*range(16), 17, 19, 21, 24, 27, 30, 35, 40)


class PortChoices:
    """For each ship: how long it waits after arriving, its section and its cranes."""

    def __init__(self, task):
        self.ships = task.ships
        self.tables = []
        for ship in task.ships:
            sections = range(task.first_section, task.last_section - ship.sections + 2)
            self.tables += [WAITS, sections, range(ship.min_cranes, ship.max_cranes + 1)]

    def plan(self, values):
        return [
            {"ship": ship.id, "berth_hour": ship.arrival + wait, "section": section, "cranes": cranes}
            for ship, wait, section, cranes in zip(self.ships, *(values[i::3] for i in range(3)), strict=True)
        ]


class RailChoices:
    """For each train: where it is held, if at all, for how long, and where its set turns back."""

    def __init__(self, task):
        points = {point.code: point for point in task.network.points}
        runs = {run.id: run for run in task.runs}
        self.runs = [runs[train] for unit in task.units for train in unit.runs]
        returns = {out: runs[back] for unit in task.units for out, back in pairwise(unit.runs)}
        self.leaves = {  # when nothing is ordered
            (journey.train, task.network.points[point].code): minute
            for journey in simulate(task, {}).journeys
            for point, minute in zip(journey.points, journey.dep, strict=True)
        }
        self.tables = []
        for run in self.runs:
            stations = [code for code in run.route[run.fixed_to : -1] if points[code].kind != "junction"]
            way_back = returns[run.id].route[1:-1] if run.id in returns else ()
            turns = [code for code in stations if points[code].turn and code in way_back]
            self.tables += [[None, *stations], HOLDS, [None, *turns]]

    def plan(self, values):
        entries, turned = [], None
        for run, at, minutes, to in zip(self.runs, *(values[i::3] for i in range(3)), strict=True):
            ahead = run.route[run.route.index(turned) if turned else 0 :]
            to = to if to in ahead[1:] else None
            held = minutes and at in ahead[: ahead.index(to) if to else None]
            orders = {
                "from": turned,
                "to": to,
                "hold": held and {at: clock(self.leaves[run.id, at] + minutes)},
            }
            if given := {key: value for key, value in orders.items() if value}:
                entries.append({"train": run.id, **given})
            turned = to
        return entries


CHOICES = {"port": PortChoices, "rail": RailChoices}


class Adam:
    def __init__(self):
        self.mean = self.square = self.steps = 0

    def step(self, gradient):
        self.steps += 1
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient**2
        scale = np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8
        return RATE * self.mean / (1 - 0.9**self.steps) / scale


def learn(task, reward, seed=0):
    """The most likely plan after training on one task."""
    choices = CHOICES[task.world.name](task.public)
    sizes = np.array([len(table) for table in choices.tables])
    values = np.arange(sizes.max())
    logits = np.where(values < sizes[:, None], 0.0, -1e9)
    numbers, dice, adam = np.random.default_rng(seed), random.Random(seed), Adam()
    paid = cache(lambda text: replan.grade(task, text, reward).reward)

    def plan(picks):
        return choices.plan([table[pick] for table, pick in zip(choices.tables, picks, strict=True)])

    def slip(entry):
        return (dice.random() < SLIP and off_by_one(entry, task.world.subject_key, dice)) or entry

    for step in range(STEPS):
        logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        chances = np.exp(logs)
        group = (logs + numbers.gumbel(size=(GROUP, *logs.shape))).argmax(axis=2)
        rewards = np.array([paid(json.dumps([slip(entry) for entry in plan(picks)])) for picks in group])
        advantages = (rewards - rewards.mean()) / (rewards.std() + FLOOR)
        gradient = np.einsum("g,gtv->tv", advantages, (group[..., None] == values) - chances) / GROUP
        entropy = -chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
        logits += adam.step(gradient + ENTROPY * (1 - step / STEPS) * entropy)
    return plan(logits.argmax(axis=1))


def main(
    world: str,
    rewards: Annotated[list[str], cyclopts.Parameter(consume_multiple=True)] = ("dense", "repaired"),
    tasks: int = 20,
    skip: int = 0,
    level: int | None = None,
):
    """Train on each of the first starter tasks, or the first seeds of a level, under each reward."""
    pack = replan.load_pack(world)
    chosen = [
        pack.pick(split="starter", index=i) if level is None else replan.generate(world, level, i)
        for i in range(skip, skip + tasks)
    ]
    for reward in rewards:
        began, grades = time.process_time(), []
        for task in chosen:
            grades.append(replan.grade(task, learn(task, reward)))
            print(f"{task.id}: legal {grades[-1].legal}, {grades[-1].reward:.3f}", file=sys.stderr)
        print(
            f"{world}, trained on {reward}: {sum(grade.legal for grade in grades)} of {len(grades)} legal, "
            f"mean standard reward {fmean(grade.reward for grade in grades):.3f} "
            f"({time.process_time() - began:.0f} s)",
            flush=True,
        )


if __name__ == "__main__":
    cyclopts.run(main)

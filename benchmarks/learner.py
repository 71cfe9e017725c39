"""Which way each reward pulls a small policy-gradient learner.

    python -m benchmarks.learner WORLD --rewards dense repaired

The policy is one table of logits for each choice in a task's plan, and starts uniform. Each step samples a
group of plans, lets them slip as a model's do, and moves the logits by the group's normalised advantages.
The most likely plan is graded at the end. It cannot reason, so it does not show what a model will reach.
"""

import json
import random
import time
from functools import cache
from statistics import fmean
from typing import Annotated

import cyclopts
import numpy as np

import replan
from replan.core.slips import off_by_one
from replan.worlds.rail.clock import clock

# One setting, for every reward and both worlds.
STEPS = 500
GROUP = 8
RATE = 0.2  # Adam's
ENTROPY = 0.08  # the weight of the usual bonus for keeping choices open
SLIP = 0.05  # the chance that an entry has a number off by one

WAITS = (
    0,
    1,
    2,
    3,
    4,
    6,
    8,
    10,
    12,
    15,
    18,
    21,
    24,
    30,
    36,
    48,
    60,
    72,
    96,
    144,
    200,
    300,
    450,
    600,
)  # hours
HOLDS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 50, 60, 80, 100)  # minutes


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
    """For each train: the station where it is held, or none, and for how long past its timetable."""

    def __init__(self, task):
        junctions = {point.code for point in task.network.points if point.kind == "junction"}
        self.runs = task.runs
        self.tables = []
        for run in task.runs:
            ahead = range(run.fixed_to, len(run.route) - 1)
            self.tables += [[None, *(i for i in ahead if run.route[i] not in junctions)], HOLDS]

    def plan(self, values):
        return [
            {"train": run.id, "hold": {run.route[at]: clock(run.dep[at] + minutes)}}
            for run, at, minutes in zip(self.runs, values[::2], values[1::2], strict=True)
            if at is not None and minutes
        ]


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
        return off_by_one(entry, task.world.subject_key, dice) if dice.random() < SLIP else entry

    for _ in range(STEPS):
        logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        chances = np.exp(logs)
        group = (logs + numbers.gumbel(size=(GROUP, *logs.shape))).argmax(axis=2)
        rewards = np.array([paid(json.dumps([slip(entry) for entry in plan(picks)])) for picks in group])
        advantages = (rewards - rewards.mean()) / (rewards.std() + 1e-8)
        gradient = np.einsum("g,gtv->tv", advantages, (group[..., None] == values) - chances) / GROUP
        entropy = -chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
        logits += adam.step(gradient + ENTROPY * entropy)
    return plan(logits.argmax(axis=1))


def main(
    world: str,
    rewards: Annotated[list[str], cyclopts.Parameter(consume_multiple=True)] = ("dense", "repaired"),
    tasks: int = 20,
    skip: int = 0,
):
    """Train on each of the first starter tasks, under each reward."""
    pack = replan.load_pack(world)
    chosen = [pack[task_id] for task_id in pack.ids("starter")[skip : skip + tasks]]
    for reward in rewards:
        began = time.process_time()
        grades = [replan.grade(task, learn(task, reward)) for task in chosen]
        print(
            f"{world}, trained on {reward}: {sum(grade.legal for grade in grades)} of {len(grades)} legal, "
            f"mean standard reward {fmean(grade.reward for grade in grades):.3f} "
            f"({time.process_time() - began:.0f} s)",
            flush=True,
        )


if __name__ == "__main__":
    cyclopts.run(main)

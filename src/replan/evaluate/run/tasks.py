"""A run's own pack. Runs are passed around, so it holds no reference plan of a held-out task."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.core.verdict import Verdict
from replan.episode.policies import REPLANNER, played
from replan.evaluate.run.log import Header
from replan.grading.grade import simulate
from replan.grading.rewards import REWARDS
from replan.tasks.ahead import each_proven
from replan.tasks.cache import with_commits
from replan.tasks.loading import load_pack
from replan.tasks.pack import Pack, source_checksum
from replan.tasks.pack_file import read_pack, without_answers, write_pack
from replan.worlds import WORLDS

TASKS = "tasks.jsonl.gz"


class Yardsticks(msgspec.Struct, omit_defaults=True):
    """What a report needs of a task's reference plans. The manifest has it in their place."""

    terms: dict[str, int]  # of the optimum's cost
    replanner: dict[str, float] = {}  # what it earns under each reward, on a live task


def cost_by_term(verdict: Verdict) -> Counter[str]:
    terms: Counter[str] = Counter()
    for item in verdict.items:
        terms[item.term] += item.amount
    return terms


def yardsticks(pack: Pack, task: Task) -> Yardsticks:
    with suppress(KeyError, TypeError, msgspec.ValidationError):
        return msgspec.convert(pack.manifest.build["yardsticks"][task.id], Yardsticks)
    task = with_commits(task)
    terms = cost_by_term(simulate(task.whole, task.reference.optimal_plan))
    episodes = {name: played(task, REPLANNER, name) for name in REWARDS if task.live}
    return Yardsticks(dict(terms), {name: it.reward for name, it in episodes.items() if not it.dead_end})


def answered(task: Task, *sources: Pack) -> Task:
    """The task with its reference plans, from one of these packs or the shipped one if its run lacks them."""

    def copies() -> Iterator[Task]:
        yield task
        yield from (pack[task.id] for pack in sources if pack.offers(task.id))
        if (shipped := load_pack(task.world.name)).offers(task.id):
            yield shipped[task.id]

    for copy in copies():
        best = simulate(copy.whole, copy.reference.optimal_plan)
        if copy.public == task.public and best.legal and best.cost == task.costs.optimal_cost:
            return copy
    raise ReplanError(
        f"{task.id} is stored without its optimal plan. Give its first pack as --pack.", "held_out"
    )


def read_tasks(folder: Path, header: Header) -> Pack:
    """If the file is lost or damaged, the ids rebuild shipped and generated tasks."""
    try:
        return read_pack(folder / TASKS, WORLDS, older_rules=True)
    except (ReplanError, OSError):
        with suppress(ReplanError):
            source = load_pack(header.world).source_of(header.tasks)
            same_rules = source.world.rules_version == header.rules_version
            if same_rules and source_checksum(source) == header.pack_checksum:
                return source.subset(header.tasks)
        raise


def readable(path: Path) -> Pack | None:
    with suppress(ReplanError, OSError):
        return read_pack(path, WORLDS)
    return None


def gather(pack: Pack, kept: Pack | None) -> list[tuple[Pack, Task]]:
    """Each task of `pack`, and the pack that it is from. Those that `kept` lacks may need a proof."""
    sources = {it: kept if kept and it in kept else pack for it in pack.ids()}
    unproven = [(pack.world, it) for it, source in sources.items() if source.needs_proof(it)]
    proven = {task.id: task for task in each_proven(unproven, commits=True)}
    return [(source, proven.get(it) or source.parse(it)) for it, source in sources.items()]


def write_tasks(folder: Path, pack: Pack, gathered: Iterable[tuple[Pack, Task]]) -> None:
    tasks, withheld = [], {}
    for source, task in gathered:
        if task.held_out:
            withheld[task.id] = yardsticks(source, task)
        tasks.append(without_answers(task) if task.held_out else with_commits(task))
    build = {"cut_from": source_checksum(pack), "yardsticks": withheld}
    write_pack(folder / TASKS, pack.world, tasks, sources=pack.manifest.sources, build=build)

"""Players of the suite, ranked among the results that ship."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from statistics import fmean

from msgspec import Struct
from msgspec.structs import asdict

from replan.evaluate.analysis.intervals import Interval, interval
from replan.evaluate.analysis.result import Result, TaskResult, shipped_results
from replan.evaluate.analysis.summary import mean
from replan.evaluate.run.log import brief
from replan.evaluate.suite.parts import suite_name

_NOTED = ("style", "detail", "max_checks", "max_calls")  # options that may differ within a table


class Standing(Struct, frozen=True, kw_only=True):
    rank: int  # equal means share one
    name: str
    kind: str
    shipped: bool
    mean_reward: float
    interval: Interval | None
    by_part: dict[str, float]
    legal: float | None


class Standings(Struct, frozen=True, kw_only=True):
    """Players with the same reward, code seconds and sandbox, on tasks that they have all played."""

    suite: str
    tasks: int
    reward: str
    rows: list[Standing]  # the best first
    notes: list[str]  # how some of them played


def standings(runs: Sequence[Result], files: Sequence[Result]) -> list[Standings]:
    """A table for each set of tasks that one of the user's shares with a file, or with what ships."""
    own, tables = [*runs, *files], []
    shipped = shipped_results() if own else []
    for game in dict.fromkeys(map(_game, own)):
        players = [it for it in (*own, *shipped) if _game(it) == game]
        for ids in sorted(dict.fromkeys(map(_ids, players)), key=len, reverse=True):
            members = [it for it in players if ids <= _ids(it) and _rewards(it, ids)]
            if any(_among(it, own) for it in members) and not all(_among(it, runs) for it in members):
                tables.append(ranked(members, ids, own))
    return tables


def ranked(results: Sequence[Result], ids: Set[str], own: Sequence[Result] = ()) -> Standings:
    means = [fmean(_rewards(result, ids).values()) for result in results]
    rows = [
        Standing(
            rank=1 + sum(other > score + 1e-9 for other in means),
            name=result.name,
            kind=result.kind,
            shipped=not _among(result, own),
            mean_reward=score,
            interval=interval(list(gathered(result, ids, lambda task: task.group).values())),
            by_part={it: fmean(each) for it, each in gathered(result, ids, lambda task: task.part).items()},
            legal=mean(task.legal for task in result.tasks if task.id in ids),
        )
        for result, score in zip(results, means, strict=True)
    ]
    options = results[0].options
    return Standings(
        suite=suite_name(len(ids), code=options.code),
        tasks=len(ids),
        reward=options.reward,
        rows=sorted(rows, key=lambda row: row.rank),
        notes=list(_notes(results, ids)),
    )


def gathered(result: Result, ids: Set[str], key: Callable[[TaskResult], str]) -> dict[str, list[float]]:
    """The rewards of these tasks, but for dead ends."""
    rewards = defaultdict(list)
    for task, reward in _rewards(result, ids).items():
        rewards[key(task)].append(reward)
    return rewards


def _rewards(result: Result, ids: Set[str]) -> dict[TaskResult, float]:
    return {task: task.reward for task in result.tasks if task.id in ids and task.reward is not None}


def _game(result: Result) -> object:
    code = (result.options.code, result.options.code_seconds, result.sandbox)
    return result.pack_checksum, result.rules_version, result.options.reward, code


def _ids(result: Result) -> frozenset[str]:
    return frozenset(task.id for task in result.tasks)


def _among(result: Result, results: Sequence[Result]) -> bool:
    return any(result is other for other in results)


def _notes(results: Sequence[Result], ids: Set[str]) -> Iterator[str]:
    """Each player's sampling, the options in which it differs from most, and its dead ends."""
    each = [
        {name: getattr(it.options, name) for name in _NOTED} | {"prompt_version": it.prompt_version}
        for it in results
    ]
    usual = max(each, key=each.count)
    for result, played in zip(results, each, strict=True):
        settings = {name: value for name, value in played.items() if value != usual[name]}
        settings |= {
            name: value for name, value in asdict(result.sampling).items() if value not in (None, {})
        }
        if dead_ends := len(ids) - len(_rewards(result, ids)):
            settings["dead ends"] = dead_ends
        if settings:
            said = (f"{name.replace('_', ' ')} {brief(value)}" for name, value in settings.items())
            yield f"{result.name}: {', '.join(said)}."

"""Summaries, boards and comparisons in words and tables, for a terminal or as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from replan.evaluate.board import Board, Comparison, League, Row
from replan.evaluate.bootstrap import Interval
from replan.evaluate.calibration import Calibration
from replan.evaluate.scores import Summary

_MOST_FAILURES = 10


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # how many columns, from the left, are not figures


Block = str | Table


def as_text(blocks: Iterable[Block]) -> str:
    """One line a row however narrow the terminal is, as no figure may be cut short."""
    parts = (_printable(block) if isinstance(block, str) else f"\n{_columns(block)}\n" for block in blocks)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(parts)).strip("\n")


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        _escaped(block) if isinstance(block, str) else _pipes(block) for block in blocks if block
    )


def summary_blocks(summary: Summary) -> Iterator[Block]:
    yield f"{summary.model} on {summary.world}. Tasks: {summary.tasks}. Episodes: {summary.episodes}."
    yield Table(_heads(summary.by_tier), [_figures(summary, summary.by_tier)], words=0)
    yield f"Endings: {_endings(summary)}."
    if summary.calibration:
        yield from _calibration(summary.calibration)
    if not summary.complete:
        yield f"Incomplete: {_missing(summary)}."
    for failure in summary.failures[:_MOST_FAILURES]:
        yield f"Error in {failure.task_id}, rollout {failure.rollout}: {failure.error}"


def board_blocks(board: Board) -> Iterator[Block]:
    for number, league in enumerate(board.leagues):
        if number:
            yield ""
        tiers = sorted({task.tier for task in league.tasks})
        yield _title(league)
        rows = [[str(row.rank or "-"), _name(row), *_figures(row.summary, tiers)] for row in league.rows]
        yield Table(["#", "Run", *_heads(tiers)], rows, words=2)
        yield from (note for row in league.rows for note in _notes(row))
        if league.old_rules:
            yield "The rules have changed since these runs. Their plans are graded under today's."
        if league.comparisons:
            yield _comparisons(league.comparisons)
    if len({league.world for league in board.leagues}) < len(board.leagues):
        yield "Runs are ranked together only if they have the same pack, tasks, prompt and episode options."


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    rows = [
        [pair.task_id, f"{pair.first:.3f}", f"{pair.second:.3f}", f"{pair.first - pair.second:+.3f}"]
        for pair in comparison.tasks
    ]
    yield Table(["Task", comparison.first, comparison.second, "Difference"], rows)
    yield _comparisons([comparison])


def _title(league: League) -> str:
    options, splits = league.options, " and ".join(dict.fromkeys(task.split for task in league.tasks))
    return (
        f"{league.world}, {len(league.tasks)} {splits} tasks of pack {league.pack_checksum[:8]}, "
        f"rules {league.rules_version}, prompt {league.prompt_version}: {options.reward} reward, "
        f"{options.style} style, {options.detail} detail, {options.checks} checks, {options.calls} calls."
    )


def _name(row: Row) -> str:
    return row.name if row.summary.complete else f"{row.name} (incomplete)"


def _heads(tiers: Iterable[str]) -> list[str]:
    return ["Reward", "95% interval", *tiers, "Legal", "Optimal", "Unsubmitted", "Tokens in", "Tokens out"]


def _figures(summary: Summary, tiers: Iterable[str]) -> list[str]:
    return [
        _figure(summary.mean_reward, ".3f"),
        _interval(summary.interval, ".3f"),
        *(_figure(summary.by_tier.get(tier), ".3f") for tier in tiers),
        *(_figure(share, ".0%") for share in (summary.legal, summary.optimal, summary.unsubmitted)),
        *(_figure(tokens or None, ",.0f") for tokens in (summary.input_tokens, summary.output_tokens)),
    ]


def _notes(row: Row) -> Iterator[str]:
    summary = row.summary
    if summary.unsubmitted or summary.cut_off_replies or summary.malformed_calls:
        yield f"{row.name}: {_endings(summary)}."
    if not summary.complete:
        yield f"{row.name} is not ranked: {_missing(summary)}."
    if summary.regraded:
        yield f"{row.name}: the logged reward differs from the plan's in {summary.regraded} episodes."


def _endings(summary: Summary) -> str:
    endings = ", ".join(f"{end.replace('_', ' ')} {count}" for end, count in summary.endings.items())
    return (
        f"{endings or 'none'}; replies cut off {summary.cut_off_replies}, "
        f"malformed calls {summary.malformed_calls}"
    )


def _missing(summary: Summary) -> str:
    return f"errors {summary.errors}, not played {summary.unplayed}"


def _calibration(calibration: Calibration) -> Iterator[Block]:
    rows = [
        [task.task_id, *(f"{value:.3f}" for value in (task.mean, task.std, task.low, task.high))]
        for task in calibration.tasks
    ]
    yield Table(["Task", "Mean", "Std", "Lowest", "Highest"], rows)
    tied = _figure(calibration.tied, ".0%")
    yield f"Groups that tie: {tied}. Tasks with a signal: {len(calibration.signal)}."


def _comparisons(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [
            pair.first,
            pair.second,
            f"{pair.difference:+.3f}",
            _interval(pair.interval, "+.3f"),
            *(str(count) for count in (pair.wins, pair.ties, pair.losses)),
        ]
        for pair in comparisons
    ]
    return Table(
        ["Run", "Against", "Difference", "Paired 95% interval", "Wins", "Ties", "Losses"], rows, words=2
    )


def _figure(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def _interval(interval: Interval | None, spec: str) -> str:
    return f"{interval.low:{spec}} to {interval.high:{spec}}" if interval else "-"


def _columns(table: Table) -> str:
    lines = [[_printable(cell) for cell in line] for line in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < table.words else space + cell

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(line)) for line in lines)


def _pipes(table: Table) -> str:
    head, *rows = ([_escaped(cell) for cell in line] for line in (table.header, *table.rows))
    rule = ["---" if column < table.words else "--:" for column in range(len(head))]
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, rule, *rows))


def _printable(text: str) -> str:
    """Names and errors come from elsewhere, and must not steer a terminal or break a row."""
    return "".join(char if char.isprintable() else " " for char in text)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!]|^#(?=.)", r"\\\g<0>", _printable(text))

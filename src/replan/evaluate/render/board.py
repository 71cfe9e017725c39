"""Summaries, boards and comparisons in words and tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from replan.evaluate.analysis.board import Board, BoardRow, League
from replan.evaluate.analysis.calibration import Calibration
from replan.evaluate.analysis.comparison import Comparison, Pair
from replan.evaluate.analysis.standings import Standings
from replan.evaluate.analysis.summary import Summary
from replan.evaluate.render.blocks import Block, Figures, between, figure
from replan.evaluate.suite.parts import ALL

_REPLANNER = "Replanner: what the optimum for what is known at each stage earns. 1 may need hindsight."
_MOST_FAILURES = 10
_MOST_CALIBRATED = 200


def optimal_head(*summaries: Summary) -> str:
    return "Optimal or best known" if any(it.best_known for it in summaries) else "Optimal"


def headline_blocks(summary: Summary) -> Iterator[Block]:
    yield (
        f"{summary.name} on {summary.suite or summary.world}, {summary.reward} reward. "
        f"Tasks: {summary.tasks}. Episodes: {summary.episodes}."
    )
    live = summary.replanner_reward is not None
    if summary.suite:
        yield from _parts(summary)
    else:
        heads = _heads(summary.by_tier, live, optimal_head(summary))
        yield Figures(heads, [_figures(summary, summary.by_tier, live)], words=0)
        yield from [_REPLANNER] * live
    if budgets := summary.by_budget:
        heads = ["Code seconds", *(f"{it.seconds:g}" for it in budgets)]
        yield Figures(heads, [["Reward", *(figure(it.mean_reward) for it in budgets)]])
    yield from filter(None, [summary.references])
    yield f"Endings: {_endings(summary)}."
    yield from (f"Warning: {warning}" for warning in summary.warnings)
    if not summary.complete:
        yield f"Incomplete: {_missing(summary)}."


def summary_blocks(summary: Summary) -> Iterator[Block]:
    yield from headline_blocks(summary)
    if summary.calibration:
        yield from _calibration(summary.calibration)
    alike = defaultdict(list)
    for failure in summary.failures:
        alike[failure.error].append(failure)
    for first, *others in islice(alike.values(), _MOST_FAILURES):
        more = f", and {len(others):,} more" * bool(others)
        yield f"Error in {first.task_id}, rollout {first.rollout}{more}: {first.error}"


def board_blocks(board: Board) -> Iterator[Block]:
    for number, league in enumerate(board.leagues):
        if number:
            yield ""
        tiers = sorted({task.tier for task in league.tasks})
        live = any(row.summary.replanner_reward is not None for row in league.rows)
        yield _title(league)
        rows = [[str(r.rank or "-"), _name(r), *_figures(r.summary, tiers, live)] for r in league.rows]
        optimal = optimal_head(*(row.summary for row in league.rows))
        yield Figures(["#", "Run", *_heads(tiers, live, optimal)], rows, words=2)
        yield from [_REPLANNER] * live
        yield from (note for row in league.rows for note in _notes(row))
        yield from league.differences
        if league.old_rules:
            yield "The rules have changed since these runs. Their plans are graded under today's."
        if league.comparisons:
            yield comparison_figures(league.comparisons)
    for table in board.standings:
        yield ""
        yield f"On the {table.tasks} tasks of the {table.suite}, with the {table.reward} reward:"
        yield standings_figures(table)
        yield from table.notes
    yield from board.differences


def standings_figures(table: Standings) -> Figures:
    parts = list(dict.fromkeys(part for row in table.rows for part in row.by_part))
    rows = [
        [
            str(row.rank),
            row.name + " (yours)" * (not row.shipped),
            row.kind,
            figure(row.mean_reward),
            between(row.interval),
            *(figure(row.by_part.get(part), ".2f") for part in parts),
            figure(row.legal, ".0%"),
        ]
        for row in table.rows
    ]
    return Figures(["#", "Player", "Kind", "Score", "95% interval", *parts, "Legal"], rows, words=3)


def pair_figures(comparison: Comparison, pairs: Sequence[Pair]) -> Figures:
    rows = [[it.task_id, figure(it.first), figure(it.second), f"{it.first - it.second:+.3f}"] for it in pairs]
    return Figures(["Task", comparison.first, comparison.second, "Difference"], rows)


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    yield pair_figures(comparison, comparison.tasks)
    yield comparison_figures([comparison])
    yield from comparison.differences


def comparison_figures(comparisons: Sequence[Comparison]) -> Figures:
    rows = [
        [
            pair.first,
            pair.second,
            f"{pair.difference:+.3f}",
            between(pair.interval, "+.3f"),
            figure(max(pair.p_value, 0.001)),
            *(str(count) for count in (pair.wins, pair.ties, pair.losses)),
        ]
        for pair in comparisons
    ]
    heads = ["Run", "Against", "Difference", "Paired 95% interval", "p", "Wins", "Ties", "Losses"]
    return Figures(heads, rows, words=2)


def _parts(summary: Summary) -> Iterator[Block]:
    rows = [
        [
            it.part,
            it.world,
            str(it.tasks),
            figure(it.mean_reward),
            between(it.interval),
            *(figure(share, ".0%") for share in (it.legal, it.optimal)),
            *(figure(tokens or None, ",") for tokens in (it.input_tokens, it.output_tokens)),
        ]
        for it in summary.parts
    ]
    heads = [
        "Part",
        "World",
        "Tasks",
        "Reward",
        "95% interval",
        "Legal",
        optimal_head(summary),
        "Tokens in",
        "Tokens out",
    ]
    yield Figures(heads, rows, words=2)
    yield f"Score: {figure(summary.mean_reward)} (95% interval {between(summary.interval)})."
    spent = f"{summary.total_input_tokens:,} in, {summary.total_output_tokens:,} out"
    yield f"Tokens spent: {spent if summary.total_input_tokens else 'none were counted'}."


def _title(league: League) -> str:
    options = league.options
    code = f", {options.code_seconds:g} code seconds" * options.code
    tasks = f"{league.world}, {len(league.tasks)} {league.label} tasks of pack {league.pack_checksum[:8]}"
    return (
        f"{league.label.capitalize() if league.world == ALL else tasks}, "
        f"rules {league.rules_version}, prompt {' and '.join(map(str, league.prompt_versions))}: "
        f"{options.reward} reward, {options.style} style, {options.detail} detail, "
        f"{options.wording} wording, {options.checks} checks, {options.calls} calls{code}."
    )


def _name(row: BoardRow) -> str:
    return row.name + " (mixed)" * row.summary.mixed + " (incomplete)" * (not row.summary.complete)


def _heads(tiers: Iterable[str], live: bool, optimal: str) -> list[str]:
    shares = ["Legal", optimal, "Unsubmitted"]
    return ["Reward", "95% interval", *["Replanner"] * live, *tiers, *shares, "Tokens in", "Tokens out"]


def _figures(summary: Summary, tiers: Iterable[str], live: bool) -> list[str]:
    return [
        figure(summary.mean_reward),
        between(summary.interval),
        *[figure(summary.replanner_reward)] * live,
        *(figure(summary.by_tier.get(tier)) for tier in tiers),
        *(figure(share, ".0%") for share in (summary.legal, summary.optimal, summary.unsubmitted)),
        *(figure(tokens or None, ",.0f") for tokens in (summary.input_tokens, summary.output_tokens)),
    ]


def _notes(row: BoardRow) -> Iterator[str]:
    summary = row.summary
    if summary.unsubmitted or summary.cut_off_replies or summary.malformed_calls:
        yield f"{row.name}: {_endings(summary)}."
    if summary.references:
        yield f"{row.name}: {summary.references}"
    if not summary.complete:
        yield f"{row.name} is not ranked: {_missing(summary)}."
    yield from (f"{row.name}: {warning}" for warning in summary.warnings)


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
        [task.task_id, *map(figure, (task.mean, task.std, task.low, task.high))]
        for task in calibration.tasks[:_MOST_CALIBRATED]
    ]
    yield Figures(["Task", "Mean", "Std", "Lowest", "Highest"], rows)
    if len(rows) < len(calibration.tasks):
        yield f"And {len(calibration.tasks) - len(rows)} more tasks, which --json lists."
    tied = figure(calibration.tied, ".0%")
    yield f"Groups that tie: {tied}. Tasks with a signal: {sum(not it.tied for it in calibration.tasks)}."

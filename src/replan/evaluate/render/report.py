"""A report in words and tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from replan.evaluate.analysis.effort import CheckUse, TokenUse
from replan.evaluate.analysis.graded import GradedRun
from replan.evaluate.analysis.losses import LossKind
from replan.evaluate.analysis.passes import Tries
from replan.evaluate.analysis.report import Changes, Loss, Reports, RunReport, Slice, WordingRow
from replan.evaluate.analysis.summary import counted
from replan.evaluate.render.blocks import Block, Figures, between, figure
from replan.evaluate.render.board import comparison_figures, headline_blocks, optimal_head, pair_figures

KINDS: dict[LossKind, str] = {
    "unsubmitted": "Never submitted",
    "malformed": "Malformed",
    "illegal": "Illegal",
    "costly": "Legal but costly",
}


def report_blocks(report: Reports, runs: Sequence[GradedRun]) -> Iterator[Block]:
    for run, about in zip(runs, report.runs, strict=True):
        yield from brief_blocks(about, run)
        if about.summary.episodes:
            optimal = optimal_head(about.summary)
            yield from _slices(about.slices, optimal)
            yield from _checks(about.checks, run)
            yield from _tokens(about.tokens) if about.tokens else ()
            yield from _tries(about.tries, optimal)
        yield ""
    if report.wordings:
        yield from _wordings(report.wordings, optimal_head(*(it.summary for it in report.runs)))
    if report.changes:
        yield from _changes(report.changes)
    if report.not_compared:
        yield report.not_compared


def brief_blocks(report: RunReport, run: GradedRun) -> Iterator[Block]:
    """The summary, and where the reward went."""
    yield from headline_blocks(report.summary)
    if report.losses:
        yield ""
        yield f"Where the reward went ({figure(sum(loss.lost for loss in report.losses))} was lost):"
        rows = [_loss(loss, run) for loss in report.losses]
        yield Figures(["Kind", "Cause", "Example", "Lost", "Share", "Episodes"], rows, words=3)


def _loss(loss: Loss, run: GradedRun) -> list[str]:
    example = str(run.path(loss.example.task_id, loss.example.rollout))
    amounts = [figure(loss.lost), figure(loss.share, ".0%"), f"{loss.episodes:,}"]
    return [KINDS[loss.kind], loss.words, example, *amounts]


def _slices(slices: Sequence[Slice], optimal: str) -> Iterator[Block]:
    for facet, members in groupby(slices, lambda part: part.facet):
        yield f"By {facet}, with the reward lost to each kind:"
        heads = [facet.capitalize(), "Largest cause", "Tasks", "Reward", "Legal", optimal, *KINDS.values()]
        yield Figures(heads, [_slice(part) for part in members], words=2)


def _slice(part: Slice) -> list[str]:
    return [
        part.words,
        part.losses[0].words if part.losses else "-",
        f"{part.tasks:,}",
        figure(part.mean_reward),
        *(figure(share, ".0%") for share in (part.legal, part.optimal)),
        *(figure(sum(loss.lost for loss in part.losses if loss.kind == kind)) for kind in KINDS),
    ]


def _checks(use: CheckUse, run: GradedRun) -> Iterator[Block]:
    if not use.checks:
        yield "No episode used a check."
        return
    yield f"Checks: {use.checks:.1f} an episode. Mean reward with a check: {figure(use.reward_checked)}."
    if use.unchecked:
        yield f"Without one: {figure(use.reward_unchecked)}, in {counted(use.unchecked, 'episode')}."
    yield f"Drafts against the one before: better {use.better:,}, the same {use.same:,}, worse {use.worse:,}."
    for then, episodes, example in (
        ("a worse plan", use.passed_over, use.passed_over_example),
        ("nothing", use.left_unsubmitted, use.left_unsubmitted_example),
    ):
        such_as = f", such as {run.path(example.task_id, example.rollout)}" if example else ""
        yield f"Saw a legal draft and submitted {then}: {counted(episodes, 'episode')}{such_as}."


def _tokens(use: TokenUse) -> Iterator[Block]:
    yield ""
    yield (
        f"Tokens in an episode: a median of {use.median_input:,.0f} in and {use.median_output:,.0f} out, and "
        f"at most {use.most_input:,} in and {use.most_output:,} out."
    )
    if use.correlation is not None:
        yield f"Correlation of tokens out and reward: {use.correlation:+.2f}."
    rows = [[f"{b.least:,} to {b.most:,}", f"{b.episodes:,}", figure(b.mean_reward)] for b in use.bands]
    yield Figures(["Tokens out", "Episodes", "Reward"], rows)


def _tries(tries: Sequence[Tries], optimal: str) -> Iterator[Block]:
    names = ("pass@k legal", f"pass@k {optimal.lower()}", "Best of k")
    heads = [head for name in names for head in (name, "95% interval")]
    rows = [
        [
            str(row.k),
            *(c for e in (row.legal, row.optimal, row.best) for c in (figure(e.mean), between(e.interval))),
        ]
        for row in tries
    ]
    yield Figures(["k", *heads], rows, words=0)


def _wordings(wordings: Sequence[WordingRow], optimal: str) -> Iterator[Block]:
    yield "Wordings side by side:"
    rows = [
        [
            it.run,
            it.wording,
            f"{it.tasks:,}",
            figure(it.mean_reward),
            between(it.interval),
            figure(it.legal, ".0%"),
            figure(it.optimal, ".0%"),
        ]
        for it in wordings
    ]
    yield Figures(["Run", "Wording", "Tasks", "Reward", "95% interval", "Legal", optimal], rows, words=2)


def _changes(changes: Changes) -> Iterator[Block]:
    both = changes.comparison
    yield comparison_figures([both])
    yield from both.differences
    for name, pairs in ((both.first, changes.first_ahead), (both.second, changes.second_ahead)):
        yield f"Where {name} is furthest ahead:" if pairs else f"{name} is ahead on no task."
        yield pair_figures(both, pairs) if pairs else ""

"""`replan board` and `replan report`, which read the runs that `replan eval` wrote."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from replan.cli.common import Flag, JsonFlag, err, print_json, say, tell
from replan.core.errors import ReplanError
from replan.evaluate.analysis.comparison import compare as compare_runs
from replan.evaluate.analysis.graded import open_runs
from replan.evaluate.analysis.report import reports
from replan.evaluate.analysis.result import result_of, write_result
from replan.evaluate.render.blocks import Block, as_markdown, as_text
from replan.evaluate.render.board import board_blocks, comparison_blocks
from replan.evaluate.render.pages import Pages
from replan.evaluate.render.report import report_blocks
from replan.files.rows import rows_writer
from replan.grading.rewards import RewardName

Regrade = Annotated[
    RewardName | None, Parameter(help="Grade the plans under this reward, instead of each run's own.")
]
MarkdownFlag = Annotated[bool, Parameter(negative="", help="Print Markdown.")]
Band = Annotated[
    tuple[float, float] | None,
    Parameter(negative="", help="List the training tasks with a mean from LOW to HIGH in RUN/band.txt."),
]


def board(
    *runs: Path,
    compare: Flag = False,
    reward: Regrade = None,
    markdown: MarkdownFlag = False,
    site: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Rank evaluation runs, grading their logged plans afresh.

    Parameters
    ----------
    runs
        Folders that replan eval wrote, or files from report --result. Those of the suite are also ranked
        among the results that ship.
    compare
        Set two runs side by side, task by task: the first less the second. Their limits may differ.
    site
        Also write the board and its transcripts as a static site in this folder.
    """
    render = _renderer(markdown, json)
    pages = Pages(runs, reward)
    if compare and len(pages.runs) != 2:
        raise ReplanError(f"--compare takes two different runs, not {len(pages.runs)}.")
    comparison = compare_runs(pages.runs[0], pages.runs[1]) if compare else None
    if site:
        with err.status("Writing the site"):
            pages.write_site(site)
        tell(f"Wrote {site}. Any web server can serve it.")
    if json:
        print_json(comparison or pages.board)
    else:
        blocks = comparison_blocks(comparison) if comparison else board_blocks(pages.board)
        say(render(blocks))


def report(
    *runs: Path,
    reward: Regrade = None,
    rows: Path | None = None,
    result: Path | None = None,
    band: Band = None,
    markdown: MarkdownFlag = False,
    json: JsonFlag = False,
) -> None:
    """Say where a run's reward went. With two runs, also which tasks changed most.

    Parameters
    ----------
    runs
        Folders that replan eval wrote.
    rows
        Also write one row for each episode to this .csv, .jsonl or .parquet file.
    result
        Also write a suite's scores, task by task and without any plan, to this JSON file.
    """
    render = _renderer(markdown, json)
    write_rows = rows_writer(rows, (".csv", ".jsonl", ".parquet")) if rows else None
    opened = open_runs(runs, reward)
    found = reports(opened)
    notes = [run.write_band(band) for run in opened] if band else []
    if result:
        if len(opened) > 1:
            raise ReplanError("--result takes one run.", "clashing_options")
        write_result(result, result_of(opened[0]))
        notes.append(f"Wrote the result to {result}.")
    if write_rows:
        write_rows(chain.from_iterable(run.iter_rows() for run in opened))
        notes.append(f"Wrote the rows to {rows}.")
    if json:
        print_json(found)
    else:
        say(render(report_blocks(found, opened)))
    for note in notes:
        tell(as_text([note]))


def _renderer(markdown: bool, json: bool) -> Callable[[Iterable[Block]], str]:
    if markdown and json:
        raise ReplanError("Choose either --markdown or --json.", "clashing_options")
    return as_markdown if markdown else as_text

"""`replan board`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from replan.cli.common import JsonFlag, err, print_json
from replan.core.errors import ReplanError
from replan.evaluate import board
from replan.evaluate.pages import Pages
from replan.evaluate.report import as_markdown, as_text, board_blocks, comparison_blocks

Flag = Annotated[bool, Parameter(negative="")]


def command(
    *runs: Path,
    compare: Flag = False,
    markdown: Flag = False,
    site: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Rank evaluation runs, grading their logged plans afresh.

    Parameters
    ----------
    runs
        Folders that replan eval wrote.
    compare
        Set two runs side by side, task by task. Their prompts and limits may differ.
    markdown
        Print Markdown.
    site
        Also write the board, with every transcript and plan, as a static site in this folder.
    """
    if not runs:
        raise ReplanError("Name at least one run: a folder that replan eval wrote.")
    if markdown and json:
        raise ReplanError("Choose either --markdown or --json.")
    pages = Pages(runs)
    if compare and len(pages.runs) != 2:
        raise ReplanError(f"--compare takes two different runs, not {len(pages.runs)}.")
    comparison = board.compare(*pages.runs) if compare else None
    if site:
        with err.status("Writing the site"):
            pages.write_site(site)
        err.print(f"Wrote {site}. Any web server can serve it.", soft_wrap=True)
    if json:
        print_json(comparison or pages.board)
    else:
        blocks = comparison_blocks(comparison) if comparison else board_blocks(pages.board)
        print((as_markdown if markdown else as_text)(blocks))

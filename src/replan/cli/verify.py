"""`replan verify`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.progress import Progress
from rich.table import Table

from replan.cli.common import Flag, JsonFlag, PackPath, WorldName, err, out, print_json
from replan.client.session import world_url
from replan.client.verify import Report, ids_to_verify, needs_code, own_server, require_game, verify
from replan.core.errors import ReplanError
from replan.grading.rewards import RewardName
from replan.serve.settings import Settings
from replan.tasks.selection import Selection, offered

_MISSES_SHOWN = 5


def command(
    world: WorldName,
    *,
    url: str | None = None,
    arena: Flag = False,
    reward: RewardName | None = None,
    wording: str | None = None,
    code: Flag = False,
    code_seconds: float | None = None,
    pack: PackPath = None,
    split: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    tasks: Path | None = None,
    json: JsonFlag = False,
) -> None:
    """Replay every task against a server, and check its rewards.

    Parameters
    ----------
    url
        A running server. Without it, one is started.
    arena
        Start the server in the arena style, or require that of the one at --url.
    reward
        Start the server with this reward, or require it of the one at --url.
    wording
        Likewise, this wording.
    code
        Likewise, code play. Tasks that are too long for a prompt get it anyway.
    code_seconds
        Likewise, so many code seconds.
    split
        Replay only this split, as unseen, hard, live and large need. May be given more than once.
    tasks
        Replay only the tasks whose ids this file lists, one a line.
    """
    whole = Settings(world, pack=pack).valid_pack()
    wanted = offered(Selection(tasks=tasks).for_testing(whole) if tasks else whole, split)
    code = code or (not url and needs_code(wanted))
    given = {"style": "arena" if arena else None, "reward": reward, "wording": wording, "code": code or None}
    options = {name: it for name, it in (given | {"code_seconds": code_seconds}).items() if it is not None}
    flags = [*options.items(), ("pack", pack), *(("split", it) for it in split)]
    arguments = [world, *(f"--{name.replace('_', '-')}={it}" for name, it in flags if it is not None)]
    with nullcontext(world_url(url, world)) if url else own_server(arguments) as address:
        require_game(address, world, options)
        task_ids = ids_to_verify(address, whole, wanted)
        if not task_ids:
            raise ReplanError(f"{address} serves none of these tasks.", "no_tasks")
        with Progress(console=err, transient=True, disable=not err.is_terminal) as progress:
            bar = progress.add_task("Replaying", total=len(task_ids))
            report = verify(address, whole, task_ids, lambda: progress.advance(bar))
    if json:
        print_json(report)
    else:
        _print(report, len({*whole.ids(), *task_ids}))
    if not report.ok:
        raise ReplanError(
            f"{sum(len(outcome.misses) for outcome in report.outcomes)} episodes missed.", "missed"
        )


def _print(report: Report, pack_size: int) -> None:
    out.print(
        f"{report.world}, {report.style} style, {report.reward} reward: {report.tasks} of {pack_size} tasks"
    )
    if report.best_known:
        out.print(f"In {report.best_known} of them the best known plan stands in for the optimum.")
    table = Table("Play", "Must pay", "Lowest", "Highest", "Passed", "Missed")
    for outcome in report.outcomes:
        paid = ("-" if reward is None else f"{reward:.4f}" for reward in (outcome.lowest, outcome.highest))
        table.add_row(outcome.probe, outcome.expected, *paid, str(outcome.passed), str(len(outcome.misses)))
    out.print(table)
    for outcome in report.outcomes:
        for miss in outcome.misses[:_MISSES_SHOWN]:
            out.print(f"{miss.task_id}, {outcome.probe}: {miss.why}", soft_wrap=True)

"""`replan show`."""

from pathlib import Path

from replan.cli.common import JsonFlag, PackPath, err, print_json
from replan.cli.task_input import PlanPath, PolicyName, TaskId, chosen_plan, find_task
from replan.core.episode import Episode
from replan.core.errors import ReplanError
from replan.core.files import replacing
from replan.core.grading import simulate
from replan.core.options import Style
from replan.core.world import Detail


def command(
    task: TaskId,
    *,
    style: Style = "tools",
    detail: Detail = "compact",
    svg: Path | None = None,
    plan: PlanPath = None,
    policy: PolicyName = None,
    pack: PackPath = None,
    json: JsonFlag = False,
) -> None:
    """Print a task's prompt as the agent gets it, or draw a plan.

    Parameters
    ----------
    style
        The style of episode that the prompt is for.
    detail
        compact, or full for explicit tables.
    svg
        Draw the plan to this file, or the task as it stands if no plan is given.
    """
    found = find_task(task, pack)
    entries = chosen_plan(found, plan, policy)
    about = {"task_id": found.id, "world": found.world.name, "split": found.split, "tier": found.tier}
    if svg is not None:
        verdict = simulate(found, entries or [])
        with replacing(svg) as draft:
            draft.write_text(found.world.chart(found.public, verdict), encoding="utf-8")
        for problem in verdict.problems:
            err.print(f"Left out: {problem}", soft_wrap=True)
        fields, text = {"svg": str(svg), "legal": verdict.legal}, f"Wrote {svg}."
    elif entries is not None:
        raise ReplanError("To draw a plan, add --svg FILE. To grade it, use replan check.")
    else:
        text = Episode(found, style=style, detail=detail).prompt
        fields = {"prompt": text, "task": found.public}
    if json:
        print_json(about | fields)
    else:
        print(text)

"""`replan show`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from replan.cli.common import Flag, JsonFlag, OptionsButReward, PackPath, print_json, say, tell
from replan.cli.task_input import Hindsight, PlanPath, PolicyName, chosen_plan, find_task
from replan.core.errors import ReplanError
from replan.episode.episode import Episode
from replan.files.writing import write_whole
from replan.grading.grade import simulate
from replan.tasks.pipeline import generate
from replan.worlds import WORLDS


def command(
    task: str,
    *,
    level: int | None = None,
    seed: int = 0,
    live: Flag = False,
    svg: Path | None = None,
    plan: PlanPath = None,
    policy: PolicyName = None,
    hindsight: Hindsight = False,
    pack: PackPath = None,
    json: JsonFlag = False,
    options: Annotated[OptionsButReward, Parameter(name="*", group="Episode")] = OptionsButReward(),  # noqa: B008
) -> None:
    """Print a task's prompt as the agent gets it, or draw a plan.

    Parameters
    ----------
    task
        A task's id, as listed by replan tasks WORLD. With --level, a world's name.
    level
        Generate a task of this level, from 0 to 9.
    seed
        Which task of the level.
    live
        Generate a live task, whose news arrives during play.
    svg
        Draw the plan to this file, or the task as it stands if no plan is given.
    """
    if level is None and (seed or live):
        raise ReplanError("--seed and --live go with --level, as in: replan show rail --level 0 --seed 7.")
    found = find_task(task, pack) if level is None else generate(WORLDS[task], level, seed, live)
    found = found.whole if hindsight else found
    entries = chosen_plan(found, plan, policy)
    about = {"task_id": found.id, "world": found.world.name, "split": found.split, "tier": found.tier}
    if svg is not None:
        found = found if entries is None else found.whole
        verdict = simulate(found, entries or [])
        write_whole(svg, found.world.chart(found.public, verdict).encode())
        for problem in verdict.problems:
            tell(f"Left out: {problem}")
        fields, text = {"svg": str(svg), "legal": verdict.legal}, f"Wrote {svg}."
    elif entries is not None:
        raise ReplanError("To draw a plan, add --svg FILE. To grade it, use replan check.")
    else:
        text = Episode(found, **vars(options)).prompt
        fields = {"prompt": text, "task": found.public}
    if json:
        print_json(about | fields)
        return
    if level is not None:
        tell(f"This is {found.id}.")
    say(text)

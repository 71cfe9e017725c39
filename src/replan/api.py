"""The public functions that take a world by its name, or that only give a part of the core a plain form."""

from typing import Any

from replan.core.errors import ReplanError, require_type
from replan.core.generation import Level
from replan.core.plans import Plan
from replan.core.task import Task, WholePlan, judged_on, require_task
from replan.core.world import World
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.policies import baseline_names, baseline_plan, stage_plan
from replan.episode.tools import PlanForm, function_tools
from replan.grading.grade import simulate
from replan.tasks import ids, pipeline
from replan.worlds import WORLDS


def generate(world: str, level: int, seed: int, live: bool = False) -> Task:
    """Invent a task and prove its optimum. It needs the solve extra.

    The same world, level and seed give the same task on any machine. With `live`, news arrives during play.

    Examples
    --------
    >>> task = replan.generate("port", 0, 7)
    >>> task.id, task.tier
    ('port-g2-level-0-seed-7', 'level-0')
    """
    return pipeline.generate(_world(world), level, seed, live)


def levels(world: str) -> list[Level]:
    """The levels that `generate` takes, from the easiest. Each has a `number` and a `description`.

    Examples
    --------
    >>> [level.number for level in replan.levels("rail")]
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    """
    return ids.levels(_world(world))


def policies(world: str | Task) -> list[str]:
    """The names that `policy` takes, for a world or a task.

    Examples
    --------
    >>> "greedy" in replan.policies("rail")
    True
    """
    return baseline_names(_world(world))


def policy(task: Task | Episode, name: str) -> Plan:
    """A built-in policy's plan for a task, or for the stage that an episode has reached.

    A live task's plan is made in hindsight. Its episode's is not, and there `replanner` replaces `optimum`.

    Examples
    --------
    >>> task = replan.load_pack("port").pick(seed=0)
    >>> replan.grade(task, replan.policy(task, "greedy")).legal
    True
    """
    require_type(name, str, "name", 'a policy\'s name, such as "greedy"')
    if isinstance(task, Episode):
        return stage_plan(task, name)
    require_task(task)
    plan = baseline_plan(task, name)
    return WholePlan(plan) if task.live else plan


def tools(world: str | Task, form: PlanForm = "plain", *, code: bool = False) -> list[dict[str, Any]]:
    """The tools' schemas, as chat templates and OpenAI-compatible endpoints take them.

    `form` is how they ask for the plan: as a "plain" list, which is what training and `eval` show, as a
    "list" with the schema of an entry, as JSON "text" for strict modes, or as "either" of those two.
    With `code`, they are those of `Episode(task, code=True)`.

    Examples
    --------
    >>> [tool["function"]["name"] for tool in replan.tools("rail")]
    ['check_plan', 'get_situation', 'submit_plan']
    """
    return function_tools(_world(world), form, EpisodeOptions(code=code))


def plot(task: Task, plan: object = ()) -> str:
    """A plan as an SVG chart, with its violations marked. Without one, the chart of doing nothing.

    Examples
    --------
    >>> task = replan.load_pack("rail").pick(seed=0)
    >>> replan.plot(task, replan.policy(task, "greedy"))[:4]
    '<svg'
    """
    require_task(task)
    task = task.whole if isinstance(plan, tuple) and not plan else judged_on(task, plan)
    return task.world.chart(task.public, simulate(task, plan))


def as_events(task: Task, plan: object) -> dict[str, Any]:
    """A legal network plan as a DISPLIB solution of the same cost, ready for JSON.

    Examples
    --------
    >>> task = replan.generate("network", 0, 7)
    >>> solution = replan.as_events(task, task.reference.optimal_plan)
    >>> list(solution), replan.grade(task, solution).reward
    (['objective_value', 'events'], 1.0)
    """
    task = judged_on(task, plan)
    verdict = simulate(task, plan)
    if not verdict.legal:
        raise ReplanError("Only a legal plan can be written as events. Repair it first.", "illegal_plan")
    return task.world.as_events(task.public, verdict)


def _world(world: object) -> World[Any, Any]:
    if isinstance(world, Task):
        return world.world
    require_type(world, str, "world", f"a world's name ({', '.join(WORLDS)})")
    return WORLDS[str(world)]

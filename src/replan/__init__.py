"""Environments in which a language model repairs a real schedule after a disruption.

The names exported here, the command line and the server's routes are the public interface.
"""

from replan._version import __version__
from replan.api import as_events, generate, levels, plot, policies, policy, tools
from replan.contract import check_world
from replan.core.errors import ReplanError
from replan.core.solving import Solution
from replan.core.task import Task
from replan.episode.episode import Episode, Step
from replan.evaluate.api import load_run, run_eval, run_program
from replan.grading.explain import Explanation, explain
from replan.grading.grade import Grade, grade
from replan.grading.repair import Repair, repair
from replan.grading.solve import solve
from replan.notebook import show_in_notebooks
from replan.tasks.curriculum import Curriculum
from replan.tasks.loading import load_pack
from replan.tasks.pack import Pack

__all__ = [
    "Curriculum",
    "Episode",
    "Explanation",
    "Grade",
    "Pack",
    "Repair",
    "ReplanError",
    "Solution",
    "Step",
    "Task",
    "__version__",
    "as_events",
    "check_world",
    "explain",
    "generate",
    "grade",
    "levels",
    "load_pack",
    "load_run",
    "plot",
    "policies",
    "policy",
    "repair",
    "run_eval",
    "run_program",
    "solve",
    "tools",
]


show_in_notebooks()

"""Environments in which a language model repairs a real schedule after a disruption.

The names exported here, the command line and the server's routes are the public interface.
"""

from replan._version import __version__
from replan.api import generate, levels, plot, policies, policy, tools
from replan.contract import check_world
from replan.core.episode import Episode, Step
from replan.core.errors import ReplanError
from replan.core.explaining import Explanation, explain
from replan.core.grading import Grade, grade
from replan.core.pack import Pack
from replan.core.repairing import Repair, repair
from replan.core.solving import Solution, solve
from replan.core.task import Task
from replan.curriculum import Curriculum
from replan.evaluate.graded import load_run
from replan.worlds import load_pack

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
    "solve",
    "tools",
]

"""Environments in which a language model repairs a real schedule after a disruption.

The names exported here, the command line and the server's routes are the public interface.
"""

from replan.core.episode import Episode, Step
from replan.core.errors import ReplanError
from replan.core.grading import Grade, grade
from replan.core.pack import Pack
from replan.core.solving import Solution, solve
from replan.core.task import Task
from replan.worlds import load_pack

__all__ = [
    "Episode",
    "Grade",
    "Pack",
    "ReplanError",
    "Solution",
    "Step",
    "Task",
    "grade",
    "load_pack",
    "solve",
]

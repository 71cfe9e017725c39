"""Training with TRL's `GRPOTrainer`, in process: an environment for each world, and datasets of tasks."""

from replan.integrations.trl.environment import ReplanEnvironment, environment_factory
from replan.integrations.trl.mixes import task_dataset, task_rows
from replan.integrations.trl.progress import curriculum_dataset, progress_reward

__all__ = [
    "ReplanEnvironment",
    "curriculum_dataset",
    "environment_factory",
    "progress_reward",
    "task_dataset",
    "task_rows",
]

"""Keeping held-out tasks out of the exports that are made for training."""

from replan.core.errors import ReplanError
from replan.core.pack import Pack
from replan.core.task import Task

_FOR_TRAINING = ("train", "starter")


def training_tasks(pack: Pack, ids: list[str]) -> list[Task]:
    tasks = [pack[task_id] for task_id in ids]
    for task in tasks:
        if task.split not in _FOR_TRAINING:
            raise ReplanError(
                f"{task.id} is in the {task.split} split, which is held out. This export is for training, "
                f"so it takes only {' and '.join(_FOR_TRAINING)} tasks."
            )
    return tasks

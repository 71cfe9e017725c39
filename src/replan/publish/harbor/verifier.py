"""What `test.sh` runs. No plan makes it fail, so a missing reward is never the agent's fault."""

from pathlib import Path
from typing import Any

from replan.core.plans import UnreadablePlanError
from replan.core.world import World
from replan.grading.grade import Grade, grade
from replan.grading.rewards import RewardName
from replan.publish.harbor.plan_file import read_plan_file
from replan.tasks.task_line import decode_task


def main(
    world: World[Any, Any], reward: RewardName, task_file: str, plan_file: str, reward_file: str
) -> None:
    task = decode_task(world, Path(task_file).read_bytes())
    try:
        result = grade(task, read_plan_file(Path(plan_file), world.plan_format), reward)
    except UnreadablePlanError as error:
        print(error)
        result = Grade()
    Path(reward_file).write_text(f"{result.reward}\n", encoding="utf-8")
    outcome = f"Legal, at a cost of {result.cost}" if result.legal else "Illegal"
    print(f"{outcome}. Reward {result.reward:.4f}.")

"""`replan check`."""

from replan.cli.common import JsonFlag, PackPath, print_json
from replan.cli.task_input import PlanPath, PolicyName, TaskId, chosen_plan, find_task
from replan.core.errors import ReplanError
from replan.core.grading import RewardName, grade
from replan.core.world import Detail


def command(
    task: TaskId,
    plan: PlanPath = None,
    *,
    policy: PolicyName = None,
    reward: RewardName = "standard",
    detail: Detail = "compact",
    pack: PackPath = None,
    json: JsonFlag = False,
) -> None:
    """Grade a plan: its rule breaks, its cost and its reward.

    Parameters
    ----------
    reward
        standard is the published formula. dense also ranks poor plans, for training.
    detail
        compact, or full for explicit tables.
    """
    found = find_task(task, pack)
    entries = chosen_plan(found, plan, policy)
    if entries is None:
        raise ReplanError("Give a plan file, - for standard input, or --policy.")
    graded, reference = grade(found, entries, reward), found.reference
    if json:
        print_json(
            {
                "task_id": found.id,
                "legal": graded.legal,
                "cost": graded.cost,
                "reward": graded.reward,
                "optimal_cost": reference.optimal_cost,
                "floor_cost": reference.floor_cost,
                "problems": graded.problems,
                "violations": graded.violations,
            }
        )
        return
    print(f"Legal. Cost {graded.cost}." if graded.legal else "Illegal.")
    for line in [*graded.problems, *found.world.check_lines(found.public, graded.verdict, detail)]:
        print(line)
    print(f"Reward {graded.reward:.4f}. Optimum {reference.optimal_cost}, floor {reference.floor_cost}.")

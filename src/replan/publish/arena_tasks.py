"""Which tasks go into an Arena submission, and whether an episode of each fits the Arena's context."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass

from replan.core.drawer import seeded
from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.episode.policies import SEARCH, baseline_names, baseline_plan
from replan.publish.submission import MAX_TASKS, MAX_TOKENS

# Pieces that are each at most about one token of Qwen's, which gives every digit its own.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}|\d|[\"':,{}\[\]]{1,2}|.", re.DOTALL)
_TURN_TOKENS = 30  # the chat template's markers, and the fields around an observation


@dataclass(frozen=True)
class ArenaChoice:
    tasks: list[Task]
    too_long: list[Task]  # passed over, since an episode might not fit


def choose(tasks: list[Task], options: EpisodeOptions, action_schema: object) -> ArenaChoice:
    """Up to 50 tasks that fit, from as many groups as there are and evenly over the tiers, which take turns.

    The Arena takes them in order and may stop early, so every prefix is spread too.
    """
    sizes = Counter(task.tier for task in tasks)
    groups = {task: task.world.group(task.public) for task in tasks}
    rarest: dict[str, int] = {}
    for task, group in groups.items():
        rarest[group] = min(sizes[task.tier], rarest.get(group, len(tasks)))
    by_group: Counter[str] = Counter()
    by_tier: Counter[str] = Counter()

    def urgency(task: Task) -> tuple[int, ...]:
        # The last term leaves the groups that hold a rare tier's tasks to that tier.
        return by_group[groups[task]], by_tier[task.tier], sizes[task.tier], -rarest[groups[task]]

    left = sorted(tasks, key=lambda task: seeded(task.id).random())
    choice = ArenaChoice([], [])
    while left and len(choice.tasks) < MAX_TASKS:
        task = min(left, key=urgency)
        left.remove(task)
        if _episode_tokens(task, options, action_schema) > MAX_TOKENS:
            choice.too_long.append(task)
            continue
        choice.tasks.append(task)
        by_group[groups[task]] += 1
        by_tier[task.tier] += 1
    if not choice.tasks:
        raise ReplanError(
            f"With {options.checks} checks, no task fits the Arena's {MAX_TOKENS} tokens. "
            "Lower --max-checks.",
            "unfit_for_arena",
        )
    return choice


def estimate_tokens(text: str) -> int:
    """A count that errs on the high side for these prompts, with no tokeniser to install."""
    return len(_PIECE.findall(text))


def longest_episode(task: Task, options: EpisodeOptions) -> list[str]:
    """The messages of an episode that uses every check and then submits, with the wordiest plan that we know.

    Observations are given as JSON strings, which is how the Arena is thought to show them.
    """
    # The search is slow, and its plan is like the optimum.
    plans = [baseline_plan(task, name) for name in baseline_names(task.world) if name != SEARCH]

    def play(plan: object, checks: int) -> list[str]:
        episode = Episode(task, **asdict(options))
        messages = [json.dumps(episode.prompt)]
        for tool in ["check_plan"] * checks + ["submit_plan"]:
            messages += [json.dumps({"tool": tool, "plan": plan}), json.dumps(episode.call(tool, plan).text)]
        return messages

    wordiest = max(plans, key=lambda plan: estimate_tokens("".join(play(plan, 1)[1:3])))
    return play(wordiest, min(options.checks, options.calls - 1))


def _episode_tokens(task: Task, options: EpisodeOptions, action_schema: object) -> int:
    messages = [json.dumps(action_schema), *longest_episode(task, options)]
    return sum(estimate_tokens(message) + _TURN_TOKENS for message in messages)

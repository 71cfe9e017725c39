"""The plans that can be asked for by name: policies, the search, shortcuts, the optimum, the replanner."""

from copy import deepcopy
from typing import Any

from replan.core.errors import ReplanError, unknown
from replan.core.plans import Plan, compact
from replan.core.solving import Limits
from replan.core.task import Task
from replan.core.world import World
from replan.episode.episode import Episode
from replan.episode.options import EpisodeOptions
from replan.grading.grade import stored_optimum
from replan.grading.rewards import RewardName
from replan.grading.solve import solve_within

OPTIMUM = "optimum"
REPLANNER = "replanner"
SEARCH = "search"
FOLLOW_PROMPT = "follow-prompt"
FOLLOW_CHECKS = "follow-checks"

STAGE_LIMITS = Limits(seconds=60, repeatable=True)
_MOST_FOLLOWED = 40  # checks in a stage, since two trains can give way to each other for ever


def baseline_names(world: World[Any, Any]) -> list[str]:
    search = [SEARCH] if world.has("search") else []
    shortcuts = [FOLLOW_PROMPT, FOLLOW_CHECKS] if world.has("follow") else []
    return [OPTIMUM, *world.policies, *search, *shortcuts]


def baseline_plan(task: Task, name: str, options: EpisodeOptions | None = None) -> Plan:
    """A plan for the whole task.

    `optimum` is the answer and `search` nearly so. Nothing that serves episodes may offer them.
    """
    if name not in baseline_names(task.world):
        raise unknown("policy", name, baseline_names(task.world))
    if name == OPTIMUM:
        return stored_optimum(task)
    if name == SEARCH and task.world.has("search"):
        return task.world.search(task.whole.public)
    if name == FOLLOW_PROMPT:
        return task.world.follow_prompt(task.whole.public)
    if name == FOLLOW_CHECKS:
        return _followed(task.whole, _usable_checks(options or EpisodeOptions()))[-1]
    return task.world.policies[name](task.whole.public)


def stage_plan(episode: Episode, name: str) -> Plan:
    """What a policy submits now, knowing only what the episode has told.

    `replanner` is the optimum for what is known. Where no plan is legal, it is empty.
    """
    if name == REPLANNER:
        return deepcopy(_replanned(episode))
    if name == OPTIMUM and episode.task.live:
        raise ReplanError(f"A live task's optimum needs hindsight, so it cannot be played. Use {REPLANNER}.")
    return baseline_plan(episode.known, name, episode.options)


def next_call(episode: Episode, name: str) -> tuple[str, Plan]:
    """The tool that a policy calls now, and its plan."""
    if name == FOLLOW_CHECKS and episode.task.world.has("follow"):
        used = episode.options.checks - episode.checks_left
        drafts = _followed(episode.known, used)
        if len(drafts) > used and episode.checks_left > 0 and episode.calls_left > 1:
            return "check_plan", drafts[-1]
        return "submit_plan", drafts[-1]
    return "submit_plan", stage_plan(episode, name)


def played(task: Task, name: str, reward: RewardName = "standard") -> Episode:
    """The episode in which a policy plays to the end."""
    episode = Episode(task, reward=reward, prompted=False)
    while not episode.done:
        episode.call(*next_call(episode, name))
    return episode


def replanner_reward(task: Task, reward: RewardName = "standard") -> float:
    """The yardstick of a live task, where hindsight's 1.0 may be out of anyone's reach."""
    return played(task, REPLANNER, reward).reward


def _usable_checks(options: EpisodeOptions) -> int:
    return min(options.checks, options.calls - 1)


def _followed(task: Task, checks: int) -> list[Plan]:
    """The drafts of `follow-checks`: one from the prompt, and one from each check that it can act on."""
    world, drafts = task.world, [task.world.follow_prompt(task.public)]
    while len(drafts) <= min(checks, _MOST_FOLLOWED):
        verdict = world.simulate(task.public, list(drafts[-1]))
        if verdict.legal or (draft := world.follow(task.public, drafts[-1], verdict)) == drafts[-1]:
            break
        drafts.append(draft)
    return drafts


def _replanned(episode: Episode) -> Plan:
    reference = episode.task.reference
    if not episode.task.live:
        return stored_optimum(episode.task)
    # A stored commit fits only the past that the stored ones before it made.
    commits = [turn.plan for turn in episode.history if turn.judged and turn.tool == "submit_plan"]
    if reference.replanner and commits == [compact(plan) for plan in reference.replanner[: episode.stage]]:
        return reference.replanner[episode.stage]
    return solve_within(episode.known, STAGE_LIMITS).plan or []

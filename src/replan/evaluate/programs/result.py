"""A program's scores in memory, for a search over programs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from replan.episode.options import EpisodeOptions
from replan.evaluate.analysis.scores import earned
from replan.evaluate.analysis.summary import mean
from replan.evaluate.programs.trial import Trial
from replan.grading.grade import Grade, Reward
from replan.tasks.pack import Pack


@dataclass(frozen=True, kw_only=True)
class TaskResult:
    task_id: str
    reward: float | None  # None at a dead end
    by_budget: dict[float, float | None]
    grade: Grade | None = field(repr=False)  # None if nothing was proposed
    output: str  # of every stage, with any traceback
    end: str  # how the program ended in its last stage
    seconds: float  # in all


@dataclass(frozen=True, kw_only=True)
class ProgramResult:
    mean_reward: float | None  # None if every task came to a dead end
    by_budget: dict[float, float | None]  # the mean reward, by code seconds
    tasks: list[TaskResult] = field(repr=False)


def try_program(
    code: str, tasks: Pack, options: EpisodeOptions, reward: Reward, concurrency: int
) -> ProgramResult:
    def tried(task_id: str) -> TaskResult:
        trial = Trial(tasks.parse(task_id), code, options, reward)
        episode = trial.play(trial.run)
        return TaskResult(
            task_id=task_id,
            reward=earned(episode),
            by_budget={budget: earned(other or episode) for budget, other in trial.at_budgets()},
            grade=episode.grade,
            output="\n".join(outcome.output for outcome in trial.outcomes),
            end=trial.outcomes[-1].end,
            seconds=sum(outcome.seconds for outcome in trial.outcomes),
        )

    with ThreadPoolExecutor(concurrency) as threads:  # a running program does not hold the GIL
        return _together(list(threads.map(tried, tasks.ids())))


def _together(tasks: Sequence[TaskResult]) -> ProgramResult:
    """As in a run's summary, a task that came to a dead end is in no mean."""
    scored = [task for task in tasks if task.reward is not None]
    return ProgramResult(
        mean_reward=mean(task.reward for task in scored),
        by_budget={budget: mean(task.by_budget[budget] for task in scored) for budget in tasks[0].by_budget},
        tasks=list(tasks),
    )

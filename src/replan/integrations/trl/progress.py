"""Following a run: figures beside the reward, and tasks whose level moves with it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from replan.core.errors import ReplanError, require_extra
from replan.core.task import Task
from replan.integrations._common import training_options
from replan.integrations.trl.environment import ReplanEnvironment
from replan.integrations.trl.mixes import task_row
from replan.tasks.ahead import Ahead, Wanted
from replan.tasks.ids import generated_id, level_of, levels
from replan.worlds import WORLDS

if TYPE_CHECKING:
    from replan.tasks.curriculum import Curriculum

_LEAST_AHEAD, _MOST_AHEAD = 32, 256  # rows
_MARGIN = 0.05  # of the draws, which one step's rewards may move to another level


class RolloutResult(NamedTuple):
    task_id: str
    world: str
    level: int | None
    reward: float
    mastery: float
    submitted: bool
    legal: bool


def curriculum_dataset(curricula: Mapping[str, Curriculum], *, live: bool = False, **options: Any) -> Any:
    """An endless `datasets.IterableDataset` in which the worlds take turns, each led by its curriculum.

    Give `progress_reward` the same curricula, and the trainer `max_steps` and `shuffle_dataset=False`: a
    shuffle would draw a thousand tasks before the first reward. `options` are those of `replan.Episode`.
    """
    require_extra("trl", "datasets")
    from datasets import IterableDataset

    settings = training_options(options, "TRL")
    if not isinstance(curricula, Mapping) or not curricula:
        raise ReplanError('curricula must be a dict by world, as in {"rail": replan.Curriculum("rail")}.')
    for name in curricula:
        levels(WORLDS[name])  # an unknown world is refused now, and not in the trainer

    def rows() -> Iterator[dict[str, Any]]:
        return (task_row(task, settings) for task in _drawn(curricula, live))

    return IterableDataset.from_generator(rows)


def _drawn(curricula: Mapping[str, Curriculum], live: bool) -> Iterator[Task]:
    """The curricula's tasks. A trainer draws a step's at once, so later steps' are proven meanwhile."""

    def wanted(world: str, draw: tuple[int, int]) -> Wanted:
        return WORLDS[world], generated_id(WORLDS[world], *draw, live)

    def upcoming(rows: int, margin: float = 0.0) -> list[Wanted]:
        count = math.ceil(min(rows, _MOST_AHEAD) / len(curricula))
        turns = itertools.zip_longest(*(it.upcoming(count, margin) for it in curricula.values()))
        draws = (pair for turn in turns for pair in zip(curricula, turn, strict=True))
        return [wanted(world, draw) for world, draw in draws if draw]

    heard, last_step, this_step = None, 0, 0  # a step's rows are those drawn with no reward in between
    with closing(Ahead()) as ahead:
        for world in itertools.cycle(curricula):
            records = [it.state()["records"] for it in curricula.values()]
            if records != heard:
                heard, last_step, this_step = records, this_step, 0
            this_step += 1
            step = max(last_step, this_step)
            now = wanted(world, curricula[world].next())
            yield ahead.take(now, upcoming(step, _MARGIN) + upcoming(max(2 * step, _LEAST_AHEAD)))


def progress_reward(curricula: Mapping[str, Curriculum] | None = None) -> Callable[..., list[float | None]]:
    """A reward function for `GRPOTrainer` that pays nothing, but sees what an environment cannot.

    It voids a call that was cut off, counts those that TRL answered itself, and in training tells the
    curricula the rewards. It logs `legal_share`, `submit_share`, `tied_groups` and the mean `level`.
    """

    def progress(
        environments: Sequence[ReplanEnvironment], log_metric: Callable[[str, float], None], **batch: Any
    ) -> list[float | None]:
        from accelerate.utils import gather_object

        trainer: Any = getattr(log_metric, "__self__", None)  # TRL hands over nothing else of itself
        if in_trainer := hasattr(trainer, "model"):  # which asks the environments for their rewards after us
            _recount(trainer, environments, batch)
        # Every process must see every rollout, or their curricula would part and split the groups.
        own = [_result(environment, curricula or {}) for environment in environments]
        if results := [result for result in gather_object(own) if result]:
            groups = [list(group) for _, group in itertools.groupby(results, lambda result: result.task_id)]
            for name, value in _figures(results, groups).items():
                log_metric(name, value)
            if curricula and (not in_trainer or trainer.model.training):
                _tell(curricula, groups)
        return [0.0 if result else None for result in own]

    return progress


def _recount(trainer: Any, environments: Sequence[ReplanEnvironment], batch: Mapping[str, Any]) -> None:
    words = trainer._tokenizer
    ends = [*getattr(trainer, "eos_token_ids", ()), words.eos_token_id, words.pad_token_id]  # not in TRL 1.9
    rollouts = zip(environments, batch["completions"], batch["completion_ids"], strict=True)
    for environment, messages, tokens in rollouts:
        environment._recount(messages, cut_off=tokens[-1] not in ends)


def _tell(curricula: Mapping[str, Curriculum], groups: list[list[RolloutResult]]) -> None:
    for group in groups:
        if group[0].world in curricula and group[0].level is not None:
            curricula[group[0].world].tell(group[0].level, [result.mastery for result in group])


def _result(environment: ReplanEnvironment, curricula: Mapping[str, Curriculum]) -> RolloutResult | None:
    if (reward := environment.get_reward()) is None:
        return None
    task, grade = environment.episode.task, environment.episode.grade
    return RolloutResult(
        task_id=task.id,
        world=task.world.name,
        level=level_of(task.tier),
        reward=reward,
        mastery=environment._mastery() if task.world.name in curricula else reward,
        submitted=grade is not None,
        legal=grade is not None and grade.legal,
    )


def _figures(results: list[RolloutResult], groups: list[list[RolloutResult]]) -> dict[str, float]:
    played = [result.level for result in results if result.level is not None]
    return {
        "legal_share": fmean(result.legal for result in results),
        "submit_share": fmean(result.submitted for result in results),
        "tied_groups": fmean(len({result.reward for result in group}) == 1 for group in groups),
        **({"level": fmean(played)} if played else {}),
    }

"""One session's environment. It carries actions to an `Episode` and back, and has no rules of its own."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from fastapi import HTTPException
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, EnvironmentMetadata, Observation, State

from replan._version import __version__
from replan.core.errors import ReplanError
from replan.core.task import Task
from replan.episode.episode import Episode, Step
from replan.serve.errors import status_of
from replan.serve.host import Host, Play
from replan.serve.protocol.messages import SentStep, take_step
from replan.serve.protocol.rubric import PlanRubric, plan_rubric
from replan.serve.resets import Reset, read_reset

_NO_EPISODE = (
    "This session has no episode: it was never reset, or it replaces one that was dropped or reclaimed. "
    "Plain HTTP keeps no session at all. Call reset to start again. In the tools style, reset with "
    "resumable=true and send its token as arguments.episode_token, to continue an episode on any route."
)
_NO_SUCH_TOKEN = (
    "No episode has this episode_token: it lay idle for too long, or it ended and made room for others, or "
    "it belongs to another replica or an earlier run of this server. Call reset to start again."
)


class EpisodeState(State):
    task_id: str | None = None
    split: str | None = None
    checks_used: int = 0
    tool_calls: int = 0
    done: bool = False
    reward: float | None = None
    grade: dict[str, Any] | None = None


class PlanEnvironment(Environment[Any, Observation, EpisodeState]):
    """A style adds the shapes of its actions and observations."""

    SUPPORTS_CONCURRENT_SESSIONS = True
    REQUIRES_SINGLE_THREAD_EXECUTOR = True  # or OpenEnv starts a thread for each session

    action_cls: ClassVar[type[Action]]
    observation_cls: ClassVar[type[Observation]]
    reset_observation_cls: ClassVar[type[Observation]]
    stand_in: ClassVar[dict[str, Any]]  # an action that OpenEnv accepts in place of any step
    rubric: PlanRubric

    def __init__(self, host: Host) -> None:
        super().__init__(rubric=plan_rubric(host.pack.world))
        self.host = host
        self.play: Play | None = None

    @abstractmethod
    def _deliver(self, sent: SentStep, episode: Episode) -> Step: ...

    @abstractmethod
    def _first_observation(self, play: Play) -> Observation: ...

    @abstractmethod
    def _observation(self, sent: SentStep, step: Step, metadata: dict[str, Any]) -> Observation: ...

    def reset(self, /, seed: object = None, episode_id: object = None, **given: Any) -> Observation:
        return asyncio.run(self.reset_async(seed, episode_id, **given))

    def step(self, /, action: Any, timeout_s: float | None = None, **_: Any) -> Observation:
        return asyncio.run(self.step_async(action))

    async def reset_async(
        self, /, seed: object = None, episode_id: object = None, **given: Any
    ) -> Observation:
        host, given = self.host, given | {"seed": seed, "episode_id": episode_id}
        with _as_http_error():
            reset = await host.shared.turns.do(lambda: read_reset(given, host.pack, host.options))
            task = await host.find_task(reset.task_id)  # others play on during a proof
            return await host.shared.turns.do(lambda: self._start(reset, task))

    async def step_async(self, /, action: Any, timeout_s: float | None = None, **_: Any) -> Observation:
        return await self.answer(take_step() or SentStep(dict(action)))

    async def answer(self, sent: SentStep) -> Observation:
        began = time.perf_counter()
        play = self._find(sent)

        def act(episode: Episode) -> Step:
            return episode.refuse(sent.refusal) if sent.refusal else self._deliver(sent, episode)

        with _as_http_error():
            step = await self.host.step(play, act)
        observation = self._observation(sent, step, _ending(play) if step.done else {})
        if step.done:
            self.rubric(sent.action, observation)
            observation.metadata["rubric"] = {name: r.last_score for name, r in self.rubric.named_rubrics()}
        self.host.metrics.step_seconds.observe(time.perf_counter() - began)
        return observation

    @property
    def state(self) -> EpisodeState:
        if self.play is None:
            return EpisodeState()
        episode = self.play.episode
        stage: dict[str, Any] = {"stage": episode.stage} if episode.task.live else {}
        return EpisodeState(
            episode_id=self.play.episode_id,
            step_count=self.play.steps,
            task_id=episode.task.id,
            split=episode.task.split,
            checks_used=episode.checks_used,
            tool_calls=episode.calls_used,
            done=episode.done,
            reward=episode.reward if episode.done else None,
            grade=episode.grade_fields(),
            **stage,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        world = self.host.pack.world
        return EnvironmentMetadata(name=world.env_name, description=world.title, version=__version__)

    def close(self) -> None:
        play, self.play = self.play, None
        if play:
            self.host.leave(play)

    def _start(self, reset: Reset, task: Task) -> Observation:
        play = self.host.start(task, reset)
        self.close()
        self.play = play
        self.rubric.reset()
        observation = self._first_observation(play)
        if reset.options.code:
            observation.metadata["code_seconds"] = reset.options.code_seconds
        if reset.unknown:
            observation.metadata["unknown_arguments"] = reset.unknown
        return observation

    def _find(self, sent: SentStep) -> Play:
        """The episode that a step is for. Having none is an error, never a reward of 0."""
        token = sent.token
        if token is None and self.play and not self.play.episode.done:
            token = self.play.token  # the host may have reclaimed it
        play = self.play if token is None else self.host.find(token)
        if play is None:
            self.host.metrics.lost_steps.inc()
            why = _NO_EPISODE if token is None else _NO_SUCH_TOKEN
            raise HTTPException(409, f"{sent.refusal} {why}" if sent.refusal else why)
        if self.play is None or self.play.token or self.play.episode.done:
            self.play = play  # the session follows a token, unless that would lose an episode of its own
        return play


@contextmanager
def _as_http_error() -> Iterator[None]:
    """The one kind of error whose reason OpenEnv shows on every route."""
    try:
        yield
    except ReplanError as error:
        raise HTTPException(status_of(error), str(error)) from None


def _ending(play: Play) -> dict[str, Any]:
    grade = play.episode.grade_fields()
    ending = {"episode_id": play.episode_id, "end_reason": play.episode.end_reason}
    return ending | {"grade": grade} if grade else ending

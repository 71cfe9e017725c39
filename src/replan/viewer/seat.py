"""A person's episode, and what the page is told of it."""

import secrets

from msgspec.structs import replace

from replan.episode.episode import Episode
from replan.grading.grade import simulate, stored_optimum
from replan.viewer.catalogue import prompt
from replan.viewer.judging import checked
from replan.viewer.models import Hindsight, Judged, Move, PlayedStage, SeatReport


class Seat:
    """It carries moves to an episode, and keeps the last judged plan of each stage."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.token = f"replan-token-{secrets.token_urlsafe(24)}"
        self.sockets = 0  # after a reload, the new one may open before the old one has closed
        self._stages = [self._stage(None)]

    def make(self, move: Move) -> Judged | None:
        """There is a verdict only if the episode charged a check for the move, or took it as a submit."""
        episode, calls = self.episode, self.episode.calls_used
        episode.step(move.tool, {"plan": move.plan})
        if episode.calls_used == calls or not (turn := episode.history[-1]).judged:
            return None
        judged = checked(episode.stages[turn.stage], turn.plan)
        if grade := episode.grade_fields():
            judged = replace(
                judged, reward=episode.reward, optimal_cost=grade["optimal_cost"], bound=grade.get("bound")
            )
        self._stages[-1] = replace(self._stages[-1], plan=move.plan, judged=judged)
        if episode.stage > turn.stage:
            self._stages.append(self._stage(episode.task.news[turn.stage].text))
        return judged

    def progress(self, judged: Judged | None, *, with_hindsight: bool) -> SeatReport:
        episode = self.episode
        looks_back = with_hindsight and episode.done and episode.task.live
        return SeatReport(
            checks_left=episode.checks_left,
            calls_left=episode.calls_left,
            done=episode.done,
            judged=judged,
            stages=self._stages,
            token=self.token if episode.calls_used else None,
            hindsight=self._hindsight() if looks_back else None,
        )

    def _stage(self, news: str | None) -> PlayedStage:
        known = self.episode.known
        return PlayedStage(
            news=news, task=known.public, prompt=prompt(self.episode.task, known, self.episode.wording)
        )

    def _hindsight(self) -> Hindsight:
        whole = self.episode.task.whole
        return Hindsight(task=whole.public, verdict=simulate(whole, stored_optimum(whole)))

"""An episode as one flat row."""

import math
from typing import Any

from replan.evaluate.analysis.scores import Score, TaskFacts
from replan.evaluate.run.log import SHORTENED, EpisodeLog, Header


def episode_row(header: Header, task: TaskFacts, log: EpisodeLog, score: Score | None) -> dict[str, Any]:
    """No value is None, so that a column has one type whichever rows a reader looks at first."""
    cause = max(score.causes, key=score.causes.__getitem__) if score and score.causes else None
    return {
        "run": header.title,
        "model": header.model,
        "world": task.world,
        "part": task.part,
        "task_id": log.task_id,
        "rollout": log.rollout,
        "split": task.split,
        "tier": task.tier,
        "level": _number(task.level),
        "size": task.size,
        "disruptions": ", ".join(task.disruptions),
        "end": log.end,
        "reward": _number(score.reward if score else None),
        "replanner_reward": _number(task.replanner_reward),
        "legal": bool(score and score.legal),
        "optimal": bool(score and score.optimal),
        "cost": _number(score.cost if score else None),
        "optimal_cost": task.optimal_cost,
        "reference": "proven" if task.proven else "best known",
        "bound": task.bound,
        "record": bool(score and score.record),
        "loss": cause.kind if cause else "",
        "cause": cause.name if cause else "",
        **_counts(log),
        "shortened": log.error == SHORTENED,
        "prompt_version": log.prompt_version,
        "wording": log.wording,
        "plan": (log.submission and log.submission.plan) or "",
        "text": log.replies[-1].text if log.replies else "",
        "error": log.error or "",
    }


def _counts(log: EpisodeLog) -> dict[str, float]:
    return {
        "stages": 1 + max((call.stage for call in log.calls), default=0),
        "replies": len(log.replies),
        "calls": len(log.calls),
        "checks": sum(bool(call.verdict) and call.tool == "check_plan" for call in log.calls),
        "refused_calls": sum(call.problem is not None for call in log.calls),
        "cut_off_replies": sum(reply.cut_off for reply in log.replies),
        "input_tokens": sum(reply.input_tokens for reply in log.replies),
        "output_tokens": sum(reply.output_tokens for reply in log.replies),
        "seconds": log.seconds,
    }


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)

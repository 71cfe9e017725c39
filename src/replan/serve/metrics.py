"""What a server reports to Prometheus."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from replan.episode.episode import EndReason

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """One server's metrics, in a registry of their own so that a process can hold two servers."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.sessions = Gauge("replan_sessions", "Open sessions.", registry=registry)
        self.max_sessions = Gauge("replan_max_sessions", "The limit on open sessions.", registry=registry)
        self.reclaimed = Counter("replan_sessions_reclaimed", "Sessions closed as idle.", registry=registry)
        self.resumable = Gauge("replan_resumable_episodes", "Resumable episodes kept.", registry=registry)
        self.started = Counter("replan_episodes_started", "Episodes started.", registry=registry)
        self.ended = Counter("replan_episodes", "Episodes, by how they ended.", ["end"], registry=registry)
        self.lost_steps = Counter("replan_lost_steps", "Steps that found no episode.", registry=registry)
        self.proofs = Counter("replan_proofs", "Generated tasks that were proven.", registry=registry)
        self.proofs_waiting = Gauge("replan_proofs_waiting", "Proofs queued or running.", registry=registry)
        self.programs = Counter("replan_programs", "Programs that were run.", registry=registry)
        self.programs_waiting = Gauge("replan_programs_waiting", "Programs not yet done.", registry=registry)
        self.workers_lost = Counter("replan_workers_lost", "Workers that died.", registry=registry)
        self.step_seconds = Histogram(
            "replan_step_seconds", "A step's time, its wait included.", buckets=_SECONDS, registry=registry
        )
        for end in (*get_args(EndReason), "abandoned"):
            self.ended.labels(end)

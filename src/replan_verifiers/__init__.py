"""The taskset `replan-verifiers`. verifiers finds one only as a top-level package."""

from replan.integrations.verifiers import ReplanEnv, ReplanHarness, ReplanTaskset

__all__ = ["ReplanEnv", "ReplanHarness", "ReplanTaskset"]

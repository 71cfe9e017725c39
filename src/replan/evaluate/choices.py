"""From what a user asks for to a run's tasks, player and header."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from msgspec import structs

from replan.core.baselines import baseline_names
from replan.core.drawer import seeded
from replan.core.errors import ReplanError, require_extra, shown
from replan.core.options import EpisodeOptions
from replan.core.pack import Pack
from replan.core.task_list import read_task_list
from replan.evaluate.endpoint import Endpoint, check_url, public_url, read_key
from replan.evaluate.log import RUN_FORMAT, Header, Provider, Sampling
from replan.evaluate.players import Player, Policy
from replan.evaluate.run import source_checksum

_HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ANTHROPIC_MAX_TOKENS = 16_384  # its API has no default


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which tasks are played.

    Attributes
    ----------
    split
        By default eval, or any split for tasks that are named.
    tier
        Only this tier.
    task
        Only the task with this id. May be repeated.
    tasks
        Only the tasks in this file, which has one id a line.
    limit
        At most this many tasks: a fixed sample, the same for every model.
    """

    split: str | None = None
    tier: str | None = None
    task: tuple[str, ...] = ()
    tasks: Path | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise ReplanError("--limit must be at least 1.")

    def of(self, pack: Pack) -> Pack:
        named = [*self.task, *(read_task_list(self.tasks) if self.tasks else ())]
        default = None if named or len(pack.counts) == 1 else "eval"
        ids = pack.ids(self.split or default, self.tier)
        if named:
            listed = pack.subset(named)
            ids = [task_id for task_id in ids if task_id in listed]
        if not ids:
            raise ReplanError("No task has that split, tier and id together.")
        return pack.subset(sorted(ids, key=lambda task_id: seeded(f"limit {task_id}").random())[: self.limit])


@dataclass(frozen=True, kw_only=True)
class Connection:
    """Where the model is.

    Attributes
    ----------
    provider
        The API that it speaks. By default openai, as vLLM, llama.cpp and most routers do.
    base_url
        By default OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or else the provider's own.
    api_key_env
        The variable that holds the key. By default OPENAI_API_KEY or ANTHROPIC_API_KEY.
    timeout
        Seconds to wait for one reply.
    retries
        How often to ask again after a rate limit, a time-out or a fault.
    """

    provider: Literal["openai", "anthropic"] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    timeout: float = 1800
    retries: int = 6

    def __post_init__(self) -> None:
        if not self.timeout > 0 or self.retries < 0:
            raise ReplanError("--timeout must be above 0, and --retries at least 0.")


@dataclass(frozen=True)
class Entrant:
    """A player, and what the log says of it."""

    player: Player
    model: str
    provider: Provider
    sampling: Sampling
    endpoint: str | None = None


def choose_entrant(model: str, pack: Pack, connection: Connection, sampling: Sampling) -> Entrant:
    policies = baseline_names(pack.world)
    if model in policies and not (connection.provider or connection.base_url):
        return Entrant(Policy(model), model, "policy", Sampling())
    provider = connection.provider or "openai"
    endpoint = _endpoint(provider, connection)
    if not endpoint.key and endpoint.url == _HOMES[provider]:
        raise ReplanError(
            f"{shown(model)} is no built-in policy ({', '.join(policies)}), and {provider.upper()}_API_KEY "
            "is not set. Set it, or name another endpoint with --base-url or --provider."
        )
    require_extra("eval", provider)
    player: Player
    if provider == "openai":
        from replan.evaluate.openai_chat import OpenAIPlayer

        player = OpenAIPlayer(model, endpoint, sampling)
    else:
        from replan.evaluate.anthropic_chat import AnthropicPlayer

        if sampling.seed is not None:
            raise ReplanError("Anthropic's API takes no seed.")
        sampling = structs.replace(sampling, max_tokens=sampling.max_tokens or _ANTHROPIC_MAX_TOKENS)
        player = AnthropicPlayer(model, endpoint, sampling)
    return Entrant(player, model, provider, sampling, public_url(endpoint.url))


def new_header(
    entrant: Entrant, pack: Pack, options: EpisodeOptions, rollouts: int, url: str | None
) -> Header:
    return Header(
        replan_run=RUN_FORMAT,
        world=pack.world.name,
        model=entrant.model,
        provider=entrant.provider,
        sampling=entrant.sampling,
        options=replace(options, max_checks=options.checks, max_calls=options.calls),
        pack_checksum=source_checksum(pack),
        rules_version=pack.world.rules_version,
        prompt_version=pack.world.prompt_version,
        package_version=version("replan"),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        endpoint=entrant.endpoint,
        server=public_url(url) if url else None,
        rollouts=rollouts,
        tasks=pack.ids(),
    )


def _endpoint(provider: str, connection: Connection) -> Endpoint:
    prefix = provider.upper()
    key = read_key(connection.api_key_env or f"{prefix}_API_KEY")
    if connection.api_key_env and not key:  # not repeated, in case it is the key itself
        raise ReplanError("--api-key-env takes the name of an environment variable, and this one is not set.")
    url = connection.base_url or os.environ.get(f"{prefix}_BASE_URL") or _HOMES[provider]
    return Endpoint(
        url=check_url(url, "--base-url"), key=key, timeout=connection.timeout, retries=connection.retries
    )

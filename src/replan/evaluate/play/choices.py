"""From what a user asks for to a run's player and header."""

import os
from dataclasses import replace
from datetime import UTC, datetime

from msgspec import structs

from replan._version import __version__
from replan.core.errors import ReplanError, shown
from replan.episode.options import EpisodeOptions
from replan.episode.policies import REPLANNER, baseline_names
from replan.evaluate.play.flags import Connection
from replan.evaluate.players import Player, PolicyPlayer
from replan.evaluate.providers.conversation import HostedModel
from replan.evaluate.providers.endpoint import Endpoint, check_url, public_url, read_key, signs_in
from replan.evaluate.providers.player import ModelPlayer
from replan.evaluate.run.log import RUN_FORMAT, Header, Sampling
from replan.evaluate.run.provenance import package_commit
from replan.sandbox import runtime
from replan.tasks.pack import Pack, source_checksum
from replan.worlds import WORLDS

_HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ANTHROPIC_MAX_TOKENS = 16_384  # its API has no default


def new_header(
    model: str, name: str | None, pack: Pack, options: EpisodeOptions, rollouts: int, url: str | None
) -> Header:
    """A policy's header, which `choose_player` completes for a model."""
    for option, text in (("--model", model), ("--name", model if name is None else name)):
        if not (isinstance(text, str) and text and text.isprintable()):
            raise ReplanError(f"{option} must be printable text, not {shown(text)}.", "wrong_type")
    world, live = pack.world, any(map(pack.is_live, pack.ids()))
    return Header(
        replan_run=RUN_FORMAT,
        world=world.name,
        model=model,
        name=name,
        provider="policy",
        sampling=Sampling(),
        options=replace(options, max_checks=options.checks, max_calls=options.calls),
        pack_checksum=source_checksum(pack),
        rules_version=world.rules_version,
        prompt_version=max(world.prompt_version, world.live().prompt_version if live else 0),
        package_version=__version__,
        package_commit=package_commit(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        server=public_url(url) if url else None,
        sandbox=runtime() if options.code else None,
        rollouts=rollouts,
        tasks=pack.ids(),
    )


def choose_player(header: Header, connection: Connection, sampling: Sampling) -> tuple[Player, Header]:
    model, policies = header.model, [*baseline_names(WORLDS[header.world]), REPLANNER]
    if model in policies and not (connection.provider or connection.base_url):
        return PolicyPlayer(model), header
    provider = connection.provider or "openai"
    maker = provider.partition("-")[0]  # whose SDK, key and address the API uses
    url, key = _address(maker, connection)
    if not (key or signs_in(maker)) and url == _HOMES[maker]:
        raise ReplanError(
            f"{shown(model)} is no built-in policy ({', '.join(policies)}), and {maker.upper()}"
            "_API_KEY is not set. Set it, or name another endpoint with --base-url or --provider.",
            "no_key",
        )
    if provider == "anthropic":
        if sampling.seed is not None:
            raise ReplanError("Anthropic's API takes no seed.", "clashing_options")
        sampling = structs.replace(sampling, max_tokens=sampling.max_tokens or _ANTHROPIC_MAX_TOKENS)
    endpoint = Endpoint(maker, url, key, timeout=connection.timeout, retries=connection.retries)
    player = ModelPlayer(HostedModel(model, endpoint, sampling), provider)
    return player, structs.replace(header, provider=provider, sampling=sampling, endpoint=public_url(url))


def _address(maker: str, connection: Connection) -> tuple[str, str]:
    """The endpoint's URL and key."""
    key = read_key(connection.api_key_env or f"{maker.upper()}_API_KEY")
    if connection.api_key_env and not key:  # not repeated, in case it is the key itself
        raise ReplanError("--api-key-env takes the name of an environment variable, and this one is not set.")
    url = connection.base_url or os.environ.get(f"{maker.upper()}_BASE_URL") or _HOMES[maker]
    return check_url(url), key
